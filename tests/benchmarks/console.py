"""Times the installed console through a pseudo-terminal, on a copy of a workspace.

python -m tests.benchmarks.console WORKSPACE
"""

import os
import random
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from tests.benchmarks.timing import latency, row, seconds
from tests.notices import fire, pods
from tests.tui.terminal import COMMAND, Terminal
from triagedesk import Desk
from triagedesk.core.readers.records import Record
from triagedesk.storage.messages import Message

SIZE = (200, 50)
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("painted")
Empty().run()
"""
SCREENS = {
    "help": ("?", "Everywhere"),
    "item": ("\r", "f find"),
    "type picker": ("c", "%"),
    "brief": ("b", "Objective"),
    "evidence": ("e", "Evidence"),
    "search": ("S", "Search"),
    "entities": ("E", "Graph"),
    "accuracy": ("%", "Accuracy"),
    "overview": ("O", "Open by type"),
    "digest": ("W", "since"),
    "trends": ("t", " to "),
    "failures": ("F", "Failures"),
    "rules": ("L", "rule"),
}


def first_paint(command, words):
    started = time.perf_counter()
    with Terminal(command, SIZE) as terminal:
        terminal.expect(words)
        return time.perf_counter() - started


def key_to_frame(terminal, keys, words):
    started = time.perf_counter()
    terminal.send(keys)
    terminal.expect(words, whole_frame=True)
    return time.perf_counter() - started


def repeatedly(terminal, key, words, gap, times):
    taken = []
    for _ in range(times):
        taken.append(key_to_frame(terminal, key, words))
        terminal.read_for(gap - taken[-1])
    return taken


def file_to_row(terminal, inbox, number):
    title = f"Latecomer {number} reports a fault"
    draft = inbox / f"late-{number}.txt.tmp"
    draft.write_text(f"{title}\n\nThe export stops halfway.\n")
    terminal.read_for(1)
    started = time.perf_counter()
    draft.rename(draft.with_suffix(""))
    terminal.expect(title, whole_frame=True)
    return time.perf_counter() - started


def cpu_seconds(terminal):
    stat = Path(f"/proc/{terminal.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")


def rest(terminal):
    """Waits for the console to finish loading. The worker goes on encoding."""
    used = -1
    while cpu_seconds(terminal) - used > 0.2:
        used = cpu_seconds(terminal)
        terminal.read_for(1)


def stock(terminal, workspace, rows):
    """A small tracker is mostly closed, so enough of it is reopened for the keys to come."""
    with closing(Desk.open(workspace)) as other:
        if (lacking := rows + 1 - other.items.count("is:inbox")) > 0:
            spare = other.items.ids("is:any -is:inbox", lacking)
            if len(spare) < lacking:
                raise SystemExit(f"timing the console takes a workspace of over {rows} items")
            other.decisions.reject(spare)  # since an accepted item cannot be reopened
            other.decisions.reopen(spare)
            rest(terminal)
    terminal.send("g")
    rest(terminal)


def keys(terminal, workspace):
    stock(terminal, workspace, 240)
    written = len(terminal.output)
    latency("Cursor key to frame, held", repeatedly(terminal, "j", "▌", 0.033, 200), 16)
    row("Written for a cursor key", (len(terminal.output) - written) / 200, " bytes")
    latency("Cursor key to frame, 0.4 s apart", repeatedly(terminal, "j", "▌", 0.4, 40), 16)
    for pace, gap, times in (("held", 0.033, 100), ("0.4 s apart", 0.4, 40), ("1 s apart", 1, 20)):
        stock(terminal, workspace, times)
        taken = repeatedly(terminal, "a", "Accepted #", gap, times)
        latency(f"Decision key to frame, {pace}", taken, 16)
    stock(terminal, workspace, 60)
    gaps = (random.Random(n).uniform(0.05, 2) for n in range(60))
    taken = [each for gap in gaps for each in repeatedly(terminal, "a", "Accepted #", gap, 1)]
    latency("Decision key to frame, 0.05 to 2 s apart", taken, 16)


def keys_under_the_lock(terminal, workspace):
    stock(terminal, workspace, 40)
    with closing(Desk.open(workspace)) as other, other.store.write():
        taken = repeatedly(terminal, "a", "Pending: Accept #", 0.1, 40)
    latency("Decision key to frame, while another process writes", taken, 16)
    rest(terminal)


def storm(terminal, workspace):
    terminal.send("\x1b")
    terminal.read_for(0.5)
    stock(terminal, workspace, 100)
    with closing(Desk.open(workspace)) as other:
        fire(other, *pods(5000, severity="critical"))
    rest(terminal)
    terminal.send("g")
    rest(terminal)
    taken = repeatedly(terminal, "j", "▌", 0.033, 100) + repeatedly(terminal, "k", "▌", 0.033, 100)
    latency("Cursor key to frame, beside a storm of 5,000", taken, 16)


def long_texts(terminal, workspace):
    body = "It stops **here**:\n\n```python\nexport(rows)\n```\n\n" * 110_000
    said = tuple(Message(f"Remark {n}, with `code`.", "colleague", key=str(n)) for n in range(2000))
    records = [Record("Zebra with 5 MB", body), Record("Zebra thread", "It stops.", messages=said)]
    with closing(Desk.open(workspace)) as other:
        other.intake.take(records, source="benchmark")
    terminal.send("/title:zebra sort:id\r")
    rest(terminal)
    taken = [each for key in "jk" * 20 for each in repeatedly(terminal, key, "▌", 0.3, 1)]
    latency("Cursor key to frame, onto 5 MB and 2,000 messages", taken, 16)
    for name, keys in (("5 MB", "\r."), ("2,000 messages", "J")):
        terminal.send(keys)
        rest(terminal)
        latency(f"Cursor key to frame, in {name}", repeatedly(terminal, "j", "↑", 0.033, 100), 16)


def screens(terminal):
    for name, (key, words) in SCREENS.items():
        taken = []
        for _ in range(2):
            taken.append(key_to_frame(terminal, key, words) * 1000)
            rest(terminal)
            terminal.send("\x1b")
            terminal.read_for(0.5)
        row(f"Opening the {name} screen", taken[0], " ms", note=f"{taken[1]:.0f} ms again")


def corrections(workspace):
    """From the write until a console that is open has the worker's new suggestions."""
    with closing(Desk.open(workspace)) as desk:
        desk.presence.at(None)
        desk.worker.summon()
        time.sleep(15)
        times = []
        for item in desk.items.list(limit=21):
            desk.decisions.correct([item], "ops" if item.type == "bug" else "bug")
            times.append(seconds(desk.follow_up.delegate))
            time.sleep(0.5)
    row("Correction to new suggestions, the first", 1000 * times[0], " ms", 200)
    latency("Correction to new suggestions", times[1:], 200)


def measure(workspace):
    command = [COMMAND, "-w", str(workspace)]
    pairs = [
        (first_paint(command, "▌"), first_paint([sys.executable, "-c", EMPTY_APP], "painted"))
        for _ in range(5)
    ]
    ours, empty = (median(each) for each in zip(*pairs, strict=True))
    row("First paint, over an empty app", ours / empty, "x", 2.5, f"{ours:.2f} s")
    with Terminal(command, SIZE) as terminal:
        terminal.expect("▌")
        terminal.mark_frames()
        rest(terminal)
        used, written, started = cpu_seconds(terminal), len(terminal.output), time.perf_counter()
        terminal.read_for(10)
        share = (cpu_seconds(terminal) - used) / (time.perf_counter() - started)
        note = f"{len(terminal.output) - written:,} bytes written"
        row("The idle console, while items are encoded", 100 * share, "% of a core", note=note)
        keys(terminal, workspace)
        keys_under_the_lock(terminal, workspace)
        screens(terminal)
        terminal.send("/sort:activity\r")
        rest(terminal)
        arrivals = [file_to_row(terminal, workspace / "inbox", number) for number in range(20)]
        latency("Renamed file to visible row", arrivals, 200)
        storm(terminal, workspace)
        long_texts(terminal, workspace)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = folder
        measure(Path(shutil.copytree(sys.argv[1], Path(folder, "workspace"))))
