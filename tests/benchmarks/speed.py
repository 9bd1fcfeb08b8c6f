"""Times every feature through each interface at each size, beside its target: `make bench`.

python -m tests.benchmarks.speed [SIZE ...] [--data FOLDER] [--floor SCRIPT] [--only PART,...]
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks import console, corpus, first_sync, formats, recall, search
from tests.benchmarks.timing import heading, latency, process, row, seconds
from tests.tui.terminal import COMMAND
from triagedesk import Desk

FLOOR_TARGETS = {10_000: 3, 100_000: 4}
BULK = 1000
FILES = 2000
LESSONS = 10_000


class Workbench:
    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        self.material = corpus.material(options.data)
        self.team = folder / "team"
        self.floor = [options.floor] if options.floor else ["-m", "tests.benchmarks.floor"]
        self.costs = {}
        self.renew()
        with Desk.open(self.team) as desk:
            desk.embedder.prefetch()

    def renew(self):
        shutil.rmtree(self.team, ignore_errors=True)
        Desk.create(self.team).close()

    def command(self, *arguments):
        return process(COMMAND, "-w", self.team, *arguments)

    def export(self, size, **more):
        path = self.folder / "export.csv"
        return corpus.export(path, size, self.material, self.options.seed, **more)

    def intake(self, size):
        """The floor and `add` take turns, since a machine's speed drifts."""
        export, floors, adds = self.export(size), [], []
        for _ in range(3 if size <= 100_000 else 1):
            floors.append(process(sys.executable, *self.floor, export, self.folder / "floor.db")[0])
            for path in self.folder.glob("floor.db*"):
                path.unlink()
            self.renew()
            adds.append(self.command("add", export))
        took, peak = map(median, zip(*adds, strict=True))
        note = f"{took:.1f} s; the floor {median(floors):.1f} s"
        row("`add`, over the floor", took / median(floors), "x", FLOOR_TARGETS.get(size), note)
        row("`add`, peak memory of one process", peak, " MB", 600 if size == 100_000 else None)
        row("The file", (self.team / "triagedesk.db").stat().st_size / 1e6, " MB")
        self.costs[size] = took / size
        if size == 100_000 and 10_000 in self.costs:
            row("Cost of an item, over that at 10,000", took / size / self.costs[10_000], "x", 1.5)
        row("`add` of the same again", self.command("add", export)[0], " s")
        row("`entities`, first after the import", self.command("entities")[0], " s")

    def commands(self, size):
        pairs = [
            (self.command("list", "--limit", 50)[0], process(sys.executable, "-c", IMPORTS)[0])
            for _ in range(9)
        ]
        took, imports = map(median, zip(*pairs, strict=True))
        note = f"{took * 1000:.0f} ms"
        row("`list --limit 50`, over the two imports", took / imports, "x", 1.5, note)
        with Desk.open(self.team) as desk:
            name = desk.entities.top(limit=1)[0].name
        bulk, middle = [str(number) for number in range(1, min(size, BULK) + 1)], str(size // 2)
        for what, *arguments in (
            ("", "list", "type:bug", "error"),
            ("", "show", middle),
            ("", "search", "connection timeout"),
            ("", "related", middle),
            ("", "brief", middle),
            ("entity NAME", "entity", name),
            ("", "graph"),
            ("", "status"),
            ("", "digest"),
            ("", "trace"),
            ("", "--batch"),
            ("", "accept", middle),
            ("", "correct", middle, "--type", "ops"),
            ("", "done", middle, "--notes", "Restarted"),
            ("", "reopen", middle),
            (f"reject, {len(bulk):,} items", "reject", *bulk),
            ("undo of that", "undo"),
            ("", "feedback", "accuracy"),
            ("", "verify"),
            ("export", "export", "--output", self.folder / "everything.jsonl"),
            ("backup", "backup", self.folder / "backup.db"),
            ("", "doctor"),
        ):
            label = what or " ".join(arguments).replace(middle, "ID")
            row(f"`{label}`", self.command(*arguments)[0], " s")
        for name in ("everything.jsonl", "backup.db"):
            (self.folder / name).unlink()

    def api(self, size):
        chance = random.Random(self.options.seed)
        some = [chance.randint(1, size) for _ in range(40)]
        with Desk.open(self.team) as desk:
            search.measure(desk, target_ms={100_000: 50, 1_000_000: 200}.get(size))
            top = desk.entities.top(limit=20)
            for what, work, inputs in (
                ("items.list", lambda _: desk.items.list(limit=50), some),
                ("items.detail", desk.items.detail, some),
                ("briefs.of", desk.briefs.of, some),
                ("entities.page", desk.entities.page, top),
                ("views.counts", lambda _: desk.views.counts(), some[:5]),
                ("overview.figures", lambda _: desk.overview.figures(None), some[:5]),
                ("decisions.snooze", lambda each: desk.decisions.snooze([each]), some),
                ("decisions.undo", lambda _: desk.decisions.undo(), set(some)),
            ):
                work(next(iter(inputs)))
                latency(f"`{what}`", [seconds(work, each) for each in inputs])
            bulk = desk.items.ids(limit=LESSONS)
            what = f"`decisions.accept`, {len(bulk):,} items"
            row(what, seconds(desk.decisions.accept, bulk), " s")
            row("`decisions.undo` of that", seconds(desk.decisions.undo), " s")
        recall.measure(self.team)

    def console(self, size):
        console.measure(self.team)

    def sync(self):
        first_sync.measure(self)

    def files(self):
        self.renew()
        corpus.notes(self.team / "inbox", FILES, self.material, self.options.seed)
        for path in (self.team / "inbox").iterdir():
            os.utime(path, (1e9, 1e9))
        rate = FILES / self.command("--batch")[0]
        row(f"`--batch` over {FILES:,} files", rate, " a second", 500, at_least=True)
        row("`--batch` again, with those files still there", self.command("--batch")[0], " s")

    def learning(self):
        self.renew()
        history = self.export(LESSONS, labelled=True)
        taught = self.command("teach", history, "--label", "verdict")[0]
        row(f"`teach` of {LESSONS:,} rows", taught, " s", 30)
        waiting = corpus.export(
            self.folder / "open.csv", 2000, self.material, self.options.seed + 1
        )
        row("`add` of 2,000 rows after that", self.command("add", waiting)[0], " s")
        with Desk.open(self.team) as desk:
            times = []
            for item in desk.items.list(limit=21):
                desk.decisions.correct([item], "ops" if item.type == "bug" else "bug")
                times.append(seconds(desk.classifier.refresh))
        row("Correction to refreshed suggestions, first in a process", 1000 * times[0], " ms")
        latency("Correction to refreshed suggestions", times[1:], 200)

    def formats(self):
        print()
        formats.table()


IMPORTS = "import sqlite_utils, pydantic"
SIZED, ONCE = ("commands", "api", "console"), ("files", "sync", "learning", "formats")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--data", type=Path, help="a folder of CSV exports to take words from")
    parser.add_argument("--floor", help="a script to run as the floor, given CORPUS.csv NEW.db")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default=",".join(["intake", *SIZED, *ONCE]))
    options = parser.parse_args()
    wanted = options.only.split(",")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            os.environ[name] = str(Path(folder, "user"))
        bench = Workbench(Path(folder), options)
        for size in options.sizes if {"intake", *SIZED} & set(wanted) else ():
            heading(f"{size:,} items")
            bench.intake(size)
            for part in filter(wanted.__contains__, SIZED):
                getattr(bench, part)(size)
        heading("At one size")
        for part in filter(wanted.__contains__, ONCE):
            getattr(bench, part)()


if __name__ == "__main__":
    main()
