"""`catch-up` learns, links and encodes, with the very steps that the worker takes."""

import io
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks.kills.part import ITEMS, Part, about_items
from tests.journeys import stage
from triagedesk import Desk

COUNT = 60


class Background(Part):
    QUERIES = ITEMS | {
        "suggestions": "select title, type, owner, likely_duplicate, confidence from items",
        "encodings": about_items("vector, suggested, compared", "encodings"),
        "entities": "select name, type, mentions from entities",
        "owed": "select 'link' from unlinked union select name from facts where name glob 'unl*'",
    }

    @property
    def tuning(self):
        return {
            "triagedesk.core.operations.encoding.STEP": 20,
            "triagedesk.core.operations.encoding.WRITE": 5,
            "triagedesk.core.entities.linking._ENTRIES_A_WRITE": 10,
            "triagedesk.core.classify.resuggest.ROWS_A_WRITE": 10,
        }

    def set_up(self, root: Path) -> None:
        export = stage.export((f"ROW-{n}" for n in range(COUNT)), self.seed)
        ids = self.dice.sample(range(1, COUNT), 12)
        desk = Desk.create(root)
        with patch("triagedesk.core.entities.entities.AT_ONCE", 0):
            desk.intake.add_stream(io.BytesIO(export.encode()), "export.csv")
        desk.decisions.correct(ids[:5], "ops")
        desk.decisions.accept(ids[5:10])
        desk.decisions.duplicate(ids[10:], COUNT)
        desk.close()

    def commands(self, root: Path, done: int):
        return [["catch-up"]]
