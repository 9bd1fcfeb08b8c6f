"""The first command opens a workspace that 0.1.0 made.

The fixture is what that version's `tests/fixtures/build.py` makes, and then 1,100 rows of a Jira
export, with comments, closed tickets, Russian and four made-up passwords among them.
"""

import tarfile
from collections import Counter
from pathlib import Path

from tests.benchmarks.kills.part import ITEMS, Outcome, Part, about_items, rows
from triagedesk.storage.driver import FORMAT

RELEASED = Path(__file__).parents[2] / "fixtures" / "workspace-010.tar.xz"


class Migration(Part):
    QUERIES = ITEMS | {
        "states": "select id, state, gate, type_by, priority, aside, history_until from items",
        "identities": about_items("key", "identities"),
        "receipts": "select * from receipts",
        "evidence": "select * from evidence",
        "observations": "select * from observations",
        "secrets": "select * from secrets",
        "originals": """
            select digest, part, key, hash
            from originals, json_each(chunks) join chunks on chunks.id = value""",
        "index": "select * from entries",
        "cursors": "select kind, name from cursors",
        "unfinished": """
            select count(*) from unmigrated union all select count(*) from unindexed
            union all select count(*) from unpacked_originals
            union all select value from facts where name = 'upgrading' and value != ''""",
    }
    KILLS_A_RUN = 4
    EXPECTED_ERRORS = ("not known to be",)  # the signer of its receipts has no account here

    def __init__(self, seed: int, archive: Path = RELEASED) -> None:
        super().__init__(seed)
        self._archive = archive

    @property
    def tuning(self):
        return {"triagedesk.core.upkeep.old_fields._BATCH": 100}

    def set_up(self, root: Path) -> None:
        root.mkdir(mode=0o700)
        with tarfile.open(self._archive) as archive:
            archive.extractall(root, filter="tar")

    def commands(self, root: Path, done: int):
        return [["list"]]

    def outcome(self, root: Path) -> Outcome:
        if rows(root, "pragma user_version") != [(FORMAT,)]:
            return {}
        # The index keeps replaced words until it is rebuilt, less the start that two share.
        pages = b"".join(block for (block,) in rows(root, "select block from words_data"))
        pieces = "select lower(substr(value, 5, 10)) from secrets where length(value) > 14"
        left = Counter(piece for (piece,) in rows(root, pieces) if piece.encode() in pages)
        return super().outcome(root) | {"credentials in the index": left}

    def ailments(self, root: Path) -> list[object]:
        """Not `doctor`, which would finish the migration."""
        return [each for each in rows(root, "pragma quick_check") if each != ("ok",)]
