"""A very large workspace, in which every item has a conversation.

python -m tests.benchmarks.million [SIZE] [--data FOLDER] [--keep FOLDER]
"""

import argparse
import json
import os
import random
import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path

from tests.benchmarks import console, corpus, search
from tests.benchmarks.timing import heading, process, row, seconds
from tests.tui.terminal import COMMAND
from triagedesk import Desk

AN_EXPORT = 250_000
MESSAGES = (1, 3)


def exports(folder, size, material):
    tickets, chance = corpus.tickets(size, material, seed=9), random.Random(9)
    for _ in range(0, size, AN_EXPORT):
        with (path := folder / "export.jsonl").open("w", encoding="utf-8") as file:
            for ticket in islice(tickets, AN_EXPORT):
                said = chance.sample(material[1], chance.randint(*MESSAGES))
                comments = [
                    {"author": f"user{n}", "created_at": ticket["created"], "body": body}
                    for n, body in enumerate(said)
                ]
                print(json.dumps(ticket | {"comments": comments}), file=file)
        yield path


def measure(folder, size, material):
    def command(*words):
        return process(COMMAND, "-w", team, *words)

    with closing(Desk.create(team := folder / "team")) as desk:
        adds = [command("add", path) for path in exports(folder, size, material)]
        messages = desk.store.value("select count(*) from messages")
        row("`add`", sum(took for took, _ in adds), " s", note=f"{messages:,} messages")
        row("`add`, peak memory of one process", max(peak for _, peak in adds), " MB")
        row("The file", desk.workspace.database.stat().st_size / 1e9, " GB")
        row("The first `entities`", command("entities")[0], " s")
        row("Until all is linked", seconds(desk.entities.link_all), " s")
        search.stand_in_for_encoding(desk)
        search.measure(desk, 150)
        for words in (
            *("list", "list type:bug error", "show 5", "search timeout", "related 5", "status"),
            *("digest", "trends", "accept 5", "accept 6", "correct 7 --type ops"),
        ):
            row(f"`{words}`", command(*words.split())[0], " s")
        row("Until the inbox follows those", seconds(desk.follow_up.settle), " s")
        desk.worker.dismiss()
        row("First paint", console.first_paint([COMMAND, "-w", str(team)], "▌"), " s")
        desk.worker.dismiss()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--data", type=Path, help="a folder of CSV exports to take words from")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the workspace")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = scratch
        heading(f"{options.size:,} items")
        measure(options.keep or Path(scratch), options.size, corpus.material(options.data))
