"""A person runs one decision after another, some on more items than a transaction holds."""

import io
from pathlib import Path

from tests.benchmarks.kills.part import ITEMS, Part, about_items, create, rows
from tests.journeys import stage

COUNT = 260
SCRIPT = (
    ("undo", 0),
    ("accept", 12),
    ("correct", 110, "--type", "bug", "--reason", "It is a crash"),
    ("assign", 30, "--to", "me"),
    ("prioritize", 120, "--level", "urgent"),
    ("label", 20, "--add", "seen"),
    ("note", 1, "Asked the vendor"),
    ("snooze", 20, "--until", "2d"),
    ("duplicate", 5, "--of", COUNT),
    ("done", 4, "--notes", "Restarted the exporter"),
    ("reopen", 3),
    ("reject", 210, "--reason", "Out of scope"),
)
"""Each kind once, with how many items it takes. The undo is of an earlier rejection of all."""


class Decisions(Part):
    QUERIES = ITEMS | {
        "choices": """
            select title, type_by, priority_by, iif(priority_by = 'person', priority, null),
                snoozed_until is null, duplicate_of
            from items""",
        "corrections": about_items("type, corrected", "decisions", "its.kind = 'correct'"),
        "receipts": about_items("withdrawn", "receipts"),
        "evidence": about_items("withdrawn", "evidence"),
    }
    KILLS_A_RUN = 5

    def set_up(self, root: Path) -> None:
        export = stage.export((f"ROW-{n}" for n in range(COUNT)), self.seed)
        with create(root) as desk:
            desk.intake.add_stream(io.BytesIO(export.encode()), "export.csv")
            desk.decisions.reject(range(1, COUNT), "By mistake")

    def commands(self, root: Path, done: int):
        """One that was cut short is run again for the rest. One seen to finish is never."""
        dice, steps = self.dice, []
        order = dice.sample(range(1, COUNT), COUNT - 1)
        closing = {"duplicate": order[:5], "done": order[5:9], "reopen": order[3:6]}
        closing["reject"] = order[9:219]
        for number, (kind, size, *options) in enumerate(SCRIPT):
            ids = closing.get(kind) or dice.sample(range(1, COUNT), size)
            if number == done:
                steps.append(_remainder(root, kind, ids, options))
            elif number > done:
                steps.append([kind, *ids, *options])
        return steps


def _remainder(root: Path, kind: str, ids: list[int], options: list[object]) -> list[object]:
    if kind == "undo":
        left = rows(root, "select 1 from decisions where fate = 'made'")
        return ["undo" if left else "list"]
    reached = rows(root, f"select item_id from decisions where kind = '{kind}' and fate = 'made'")
    left = [each for each in ids if (each,) not in reached]
    return [kind, *left, *options] if left else ["list"]
