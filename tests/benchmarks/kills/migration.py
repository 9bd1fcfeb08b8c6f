"""The first command opens a workspace that 0.1.0 made.

The fixture is what that version's `tests/fixtures/build.py` makes, and then 1,100 rows of a Jira
export, with comments, closed tickets, Russian and four made-up passwords among them.
"""

import re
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

    def __init__(self, seed: int, archive: Path = RELEASED) -> None:
        super().__init__(seed)
        self._archive = archive

    def set_up(self, root: Path) -> None:
        root.mkdir(mode=0o700)
        with tarfile.open(self._archive) as archive:
            archive.extractall(root, filter="tar")

    def commands(self, root: Path, done: int):
        return [["list"]]

    def outcome(self, root: Path) -> Outcome:
        if rows(root, "pragma user_version") != [(FORMAT,)]:
            return {}
        # The index's own pages keep the words of a replaced text until it is built again.
        values = [value.lower().encode() for (value,) in rows(root, "select value from secrets")]
        words = {max(re.findall(rb"[a-z0-9]+", value), key=len)[-12:] for value in values}
        pages = b"".join(block for (block,) in rows(root, "select block from words_data"))
        [(unused,)], [(size,)] = (rows(root, f"pragma {n}_count") for n in ("freelist", "page"))
        return super().outcome(root) | {
            "credentials in the index": Counter(word for word in words if word in pages),
            "unused space": Counter(["a twentieth of the file"] * (unused > size / 20)),
        }

    def ailments(self, root: Path) -> list[object]:
        """Not `doctor`, which would finish the migration."""
        return [each for each in rows(root, "pragma quick_check") if each != ("ok",)]
