"""Times every feature through each interface at each size, beside its target: `make bench`.

python -m tests.benchmarks.speed [SIZE ...] [--data FOLDER] [--floor SCRIPT] [--only PART,...]

In place of a size, a real tracker can be named: a CSV file with an id, a title and a body.
"""

import argparse
import compileall
import os
import random
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

from tests.benchmarks import commands, console, corpus, first_sync, formats, recall, search
from tests.benchmarks.timing import heading, latency, process, row, seconds
from tests.tui.terminal import COMMAND
from triagedesk import Desk
from triagedesk.core.workspace.paths import Workspace
from triagedesk.core.workspace.worker import BackgroundWorker

FILES = 2000
LESSONS = 10_000


class Workbench:
    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        self.material = corpus.material(options.data)
        self.team = folder / "team"
        self.floor = [options.floor] if options.floor else ["-m", "tests.benchmarks.floor"]
        self.renew()
        with Desk.open(self.team) as desk:
            desk.embedder.prefetch()

    def renew(self):
        self.quieten()
        shutil.rmtree(self.team, ignore_errors=True)
        Desk.create(self.team).close()

    def quieten(self):
        """Or this workspace's encoder would slow whatever is timed next."""
        BackgroundWorker(Workspace(self.team)).dismiss()

    def command(self, *arguments):
        return process(COMMAND, "-w", self.team, *arguments)

    def export(self, size, **more):
        path = self.folder / "export.csv"
        return corpus.export(path, size, self.material, self.options.seed, **more)

    def intake(self, export):
        """The floor and `add` take turns, since a machine's speed drifts. Gives the item count."""
        floors, adds, database = [], [], self.folder / "floor.db"
        for _ in range(3 if export.stat().st_size < 50e6 else 1):
            self.renew()
            floors.append(process(sys.executable, *self.floor, export, database)[0])
            least = database.stat().st_size
            for path in self.folder.glob("floor.db*"):
                path.unlink()
            adds.append(self.command("add", export))
        stored = (self.team / "triagedesk.db").stat().st_size
        first_look = self.command("entities")[0]
        took, peak = map(median, zip(*adds, strict=True))
        note = f"{took:.1f} s; the floor {median(floors):.1f} s"
        row("`add`, over the floor", took / median(floors), "x", 2.5, note)
        row("`add`, peak memory of one process", peak, " MB", 600)
        row("The file, over the floor's", stored / least, "x", 1.5, f"{stored / 1e6:.0f} MB")
        with closing(Desk.open(self.team)) as desk:
            desk.entities.link_all()
            size = desk.items.count("is:any")
        self.quieten()
        imports = median(process(sys.executable, "-c", commands.IMPORTS)[0] for _ in range(5))
        note = f"{first_look:.2f} s"
        row("The first `entities`, over the two imports", first_look / imports, "x", 3, note)
        row("`add` of the same again", self.command("add", export)[0], " s")
        self.quieten()
        return size

    def commands(self, size):
        commands.measure(self.team)

    def api(self, size):
        chance = random.Random(self.options.seed)
        some = [chance.randint(1, size) for _ in range(40)]
        with Desk.open(self.team) as desk:
            search.stand_in_for_encoding(desk)
            search.measure(desk, target_ms=50 if size <= 100_000 else 150)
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
        console.corrections(self.team)

    def formats(self):
        print()
        formats.table()


SIZED, ONCE = ("commands", "console", "api"), ("files", "sync", "learning", "formats")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["1000", "10000", "100000"])
    parser.add_argument("--data", type=Path, help="a folder of CSV exports to take words from")
    parser.add_argument("--floor", help="a script to run as the floor, given CORPUS.csv NEW.db")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default=",".join(["intake", *SIZED, *ONCE]))
    options = parser.parse_args()
    wanted = options.only.split(",")
    for package in ("core", "src", "storage", "tui"):  # as installing does
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            os.environ[name] = str(Path(folder, "user"))
        bench = Workbench(Path(folder), options)
        for size in options.sizes if {"intake", *SIZED} & set(wanted) else ():
            heading(f"{int(size):,} items" if size.isdecimal() else Path(size).name)
            count = bench.intake(bench.export(int(size)) if size.isdecimal() else Path(size))
            for part in filter(wanted.__contains__, SIZED):
                getattr(bench, part)(count)
        heading("At one size")
        for part in filter(wanted.__contains__, ONCE):
            getattr(bench, part)()
            bench.quieten()


if __name__ == "__main__":
    main()
