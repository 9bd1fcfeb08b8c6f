"""A purge of a few tickets, which two stored exports hold."""

import io
from collections import Counter
from pathlib import Path

from tests.benchmarks.kills.part import ITEMS, Outcome, Part, create, rows
from tests.journeys import stage
from triagedesk.core.workspace import access
from triagedesk.core.workspace.paths import Workspace

COUNT, WORD = 40, "zanzibar"


class Purge(Part):
    QUERIES = ITEMS | {
        "bars": "select hash, item_id from bars",
        "originals": "select digest from originals",
    }

    @property
    def doomed(self) -> list[int]:
        return self.dice.sample(range(1, COUNT), 3)

    def set_up(self, root: Path) -> None:
        with create(root) as desk:
            for name, count in (("first.csv", COUNT), ("second.csv", COUNT + 5)):
                export = stage.export((f"ROW-{n}" for n in range(1, count)), self.seed)
                for number in self.doomed:
                    export = export.replace(f"ROW-{number},", f"ROW-{number},{WORD} ")
                desk.intake.add_stream(io.BytesIO(export.encode()), name)

    def commands(self, root: Path, done: int):
        """Once the items show as purged, nobody asks again."""
        erased = rows(root, "select 1 from items where gate = 'purge'")
        return [["--batch"] if erased else ["purge", *self.doomed, "--yes"]]

    def outcome(self, root: Path) -> Outcome:
        files = filter(Path.exists, access.database_files(Workspace(root)))
        traces = Counter(path.name for path in files if WORD.encode() in path.read_bytes())
        return super().outcome(root) | {"traces": traces}

    def ailments(self, root: Path) -> list[object]:
        """`doctor` is right to say that it is unfinished, until the next run."""
        return [each for each in super().ailments(root) if "not been finished" not in str(each)]
