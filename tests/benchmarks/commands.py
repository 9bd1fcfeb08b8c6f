"""Times every command and every MCP tool once, on a copy of a workspace that is already filled.

python -m tests.benchmarks.commands WORKSPACE

A command's time is given in multiples of a process that only imports sqlite-utils and pydantic.
Between commands the background worker is left to finish learning, as it would while one types.
"""

import os
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import anyio
from mcp import Client, StdioServerParameters

from tests.benchmarks.timing import process, row
from tests.tui.terminal import COMMAND
from triagedesk import Desk
from triagedesk.cli.main import cli
from triagedesk.core.operations.agent import READING, WRITING
from triagedesk.core.readers.records import Record
from triagedesk.storage.messages import Message

ONE_ITEM = """
    accept {a}; accept {b}; correct {c} --type ops; undo; assign {c} --to me;
    prioritize {c} --level high; label {c} --add seen; note {c} Seen; read {c}; snooze {c};
    reject {c}; reopen {c}; duplicate {d} --of {c}; done {c} --notes Restarted; mute {e};
    unmute --all; show {e}; reveal {e}; related {e}; brief {e}; trace {e}; approve {thread};
    task start {a}; task claim {a}; task release {a}; task claim {a};
    task attach {a} --summary Done; evidence {a}; task start {b}; task cancel {b};
    observe 'Restarting helps'; add {note}; split {thread} --message 2"""
OTHERS = """
    show {e} --json; list type:bug error; list --fold; views; mutes; outbox; sync; sources; rules;
    search 'connection timeout'; observations; entities; entity {name}; graph;
    entities add Billing; entities rename Billing Invoicing; entities add Ledger;
    entities merge Ledger Invoicing; entities split Ledger; entities hide Ledger;
    entities unhide Ledger; trends; digest; feedback history; feedback accuracy; feedback cues;
    profile list; profile show; templates; roles; trust; task list; status; retry; --batch;
    submit 'Find out why the nightly export is slow'; completion bash; init {folder}/new;
    example {folder}/example; reject {many}; undo; verify; export --output {folder}/all.jsonl;
    backup {folder}/copy.db; restore {folder}/copy.db {folder}/restored; doctor; share --private;
    feedback relearn; profile use maintainer; purge {e} --yes"""
NOT_HERE = "connect disconnect reply watch teach catch-up demo mcp confirm try apply revert"
"""They need a server, an agent or a history, or they never end."""
IMPORTS = "import sqlite_utils, pydantic"
BULK = 1000


def script(text, **values):
    return [(each.strip(), shlex.split(each.format(**values))) for each in text.split(";")]


def untimed():
    timed = set(f"{ONE_ITEM} {OTHERS} {NOT_HERE}".replace(";", " ").split())
    top = [cli.get_command(None, name) for name in cli.list_commands(None)]
    return {name for each in top for name in (each.name, *getattr(each, "commands", ()))} - timed


def commands(desk, folder):
    assert not untimed(), untimed()

    def took(*words):
        desk.follow_up.settle()
        return process(COMMAND, "-w", desk.workspace.root, *words)[0]

    pairs = [(took("list"), process(sys.executable, "-c", IMPORTS)[0]) for _ in range(9)]
    listing, imports = map(median, zip(*pairs, strict=True))
    row("`list`, over the two imports", listing / imports, "x", 1.5, f"{listing:.2f} s")
    said = tuple(Message(f"The {what} is down too", "ops", key=what) for what in ("api", "wiki"))
    (thread,) = desk.intake.take([Record("A password leaks into the log", messages=said)])
    (note := folder / "note.txt").write_text("The nightly export stops at the first empty report")
    ids = desk.items.ids("is:inbox type:bug sort:id", limit=BULK + 5)
    values = dict(zip("abcde", ids, strict=False), many=" ".join(map(str, ids[5:])))
    values |= {"thread": thread, "note": note, "folder": folder}
    desk.entities.link_all()
    values["name"] = shlex.quote(desk.entities.top(limit=1)[0].name)
    for text, target in ((ONE_ITEM, 3), (OTHERS, None)):
        for label, words in script(text, **values):
            seconds = took(*words)
            row(f"`{label}`", seconds / imports, "x", target, f"{seconds:.2f} s")


def tools(desk):
    one, other = desk.items.ids("is:inbox sort:id", limit=2)
    desk.decisions.accept([other])
    calls = [
        ("list_items", {"query": "type:bug"}),
        ("read_item", {"item": one}),
        ("search", {"text": "connection timeout"}),
        ("list_types", {}),
        ("list_tasks", {}),
        ("classify_item", {"item": one, "type": "security", "reason": "It leaks"}),
        ("add_note", {"item": one, "text": "Seen"}),
        ("add_observation", {"summary": "Restarting helps"}),
    ]
    calls = [call for call in calls for _ in range(2)]
    calls += [(name, {"item": other}) for name in ("claim_task", "release_task", "claim_task")]
    calls += [("add_evidence", {"item": other, "summary": "Done"})]
    assert {name for name, _ in calls} == {each.__name__ for each in (*READING, *WRITING)}
    desk.follow_up.settle()
    times = {}

    async def session():
        arguments = ["-w", str(desk.workspace.root), "mcp"]
        server = StdioServerParameters(command=str(COMMAND), args=arguments, env=dict(os.environ))
        async with Client(server) as client:
            for name, given in calls:
                started = time.perf_counter()
                result = await client.call_tool(name, given)
                times.setdefault(name, []).append(1000 * (time.perf_counter() - started))
                assert not result.is_error, result.content

    anyio.run(session)
    for name, (first, *again) in times.items():
        row(f"MCP `{name}`", first, " ms", note=f"{again[0]:.0f} ms again" if again else "")


def measure(workspace):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(workspace, Path(folder, "workspace")))
        with closing(Desk.open(copy)) as desk:
            tools(desk)
            commands(desk, Path(folder))
            desk.worker.dismiss()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = home
        measure(sys.argv[1])
