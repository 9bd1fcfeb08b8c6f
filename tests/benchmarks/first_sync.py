"""A first sync from a loopback GitHub, beside the floor on the same texts."""

import csv
import os
import sys
from contextlib import closing
from datetime import timedelta
from statistics import median

from tests.benchmarks import corpus
from tests.benchmarks.timing import process, row
from tests.servers.github import GitHub
from tests.servers.played import TOKEN

ISSUES, COMMENTS, COMMENT_LENGTH = 5000, 5, 300


class Remembering(GitHub):
    """It works each answer out once, so that the time is the client's."""

    SPECIFICATION = ""

    def __init__(self, *labels):
        super().__init__(*labels)
        self._answers, self._epoch = {}, self._epoch - timedelta(days=30)

    def _answer(self, request):
        key = request.path, repr(request.query)
        if key not in self._answers:
            self._answers[key] = super()._answer(request)
        return self._answers[key]


def fill(github, export, source, seed):
    """A fifth are open. Each row of the export is an issue with its comments."""
    remarks = (each["body"][:COMMENT_LENGTH] for each in corpus.tickets(10**6, source, seed + 1))
    with export.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "created", "title", "body"])
        for place, ticket in enumerate(corpus.tickets(ISSUES, source, seed)):
            label = github.known_labels[
                sum(ticket["title"].encode()[:3]) % len(github.known_labels)
            ]
            number = github.open(ticket["title"], ticket["body"], [label], closed=place % 5 > 0)
            said = [next(remarks) for _ in range(COMMENTS)]
            for remark in said:
                github.comment(number, remark)
            writer.writerow([number, "", ticket["title"], "\n\n".join([ticket["body"], *said])])


def measure(bench):
    os.environ["GH_TOKEN"], export = TOKEN, bench.folder / "issues.csv"
    with closing(Remembering("bug", "enhancement", "question")) as github:
        fill(github, export, bench.material, bench.options.seed)
        floors, syncs = [], []
        for _ in range(3):
            bench.renew()  # first, which ends the last one's worker and leaves the floor both cores
            floors.append(
                process(sys.executable, *bench.floor, export, bench.folder / "floor.db")[0]
            )
            for path in bench.folder.glob("floor.db*"):
                path.unlink()
            syncs.append(bench.command("connect", "github", github.name, "--url", github.url)[0])
        took, note = median(syncs), f"{median(syncs):.1f} s; the floor {median(floors):.1f} s"
        row("`connect`, 5,000 issues and 25,000 comments", took / median(floors), "x", 4, note)
        bench.command("sync")
        row("`sync` with nothing new", bench.command("sync")[0], " s")
