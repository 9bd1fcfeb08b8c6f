"""What each part of the benchmark provides."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from tests.benchmarks.kills.victim import Command
from tests.journeys import stage
from triagedesk import Desk
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage.driver import PATIENCE_S, sqlite

Outcome = dict[str, Counter]
"""Things of each sort, counted, so that one too few and one too many both show."""

SMALL_BATCHES = {"triagedesk.core.intake.feed.BATCH_RECORDS": 10}
NO_ENCODER = '[memory]\nencoder = "none"\n'


def about_items(columns: str, table: str, where: str = "true") -> str:
    """Items go by their titles, since a kill may change the order in which they are numbered."""
    joined = f"{table} as its join items on items.id = its.item_id"
    return f"select items.title, {columns} from {joined} where {where}"


ITEMS = {
    "items": """
        select title, kind, author, standing, labels, assignee, repeats, revision, news, upstream
        from items""",
    "texts": about_items("body, fields", "texts"),
    "revisions": about_items("its.title, body", "revisions"),
    "messages": about_items("its.author, body", "messages"),
    "attachments": about_items("name, data", "attachments"),
    "firings": about_items("ended_at is null", "firings"),
    "decisions": about_items("its.kind, via, its.reason, fate", "decisions"),
    "events": about_items("its.kind", "events", "its.kind != 'resuggest'"),
}
"""No suggestion is among them, since one depends on how much had been learned at the time."""


class Part:
    """One job, which can be set up again and again, and always ends the same when left alone."""

    QUERIES: Mapping[str, str] = ITEMS
    KILLS_A_RUN = 3
    """On average. All but the first hit a process that is recovering from another."""
    EXPECTED_ERRORS: Sequence[str] = ()

    def __init__(self, seed: int) -> None:
        self.seed = seed

    @property
    def dice(self) -> random.Random:
        """Gives the same throws each time that it is picked up."""
        return random.Random(self.seed)

    @property
    def tuning(self) -> Mapping[str, object]:
        """Constants of the product that differ in the victims, so that a small job goes far."""
        return {}

    def set_up(self, root: Path) -> None:
        """Makes a workspace in which the job waits."""
        raise NotImplementedError

    def commands(self, root: Path, done: int) -> Sequence[Command]:
        """What a person would run now, having seen so many of their commands finish."""
        raise NotImplementedError

    def attend(self, root: Path) -> bool:
        """Does whatever triagedesk has left to a person. False if there is nothing."""
        return False

    def outcome(self, root: Path) -> Outcome:
        return {name: Counter(rows(root, sql)) for name, sql in self.QUERIES.items()}

    def ailments(self, root: Path) -> list[object]:
        """What is wrong straight after a kill."""
        return stage.ailments(root)


def create(root: Path, settings: str = "", profile: str = "rnd") -> Desk:
    Desk.create(root, profile).close()
    Workspace(root).config_path.write_text(f'profile = "{profile}"\n{NO_ENCODER}{settings}')
    return Desk.open(root)


def connect(root: Path):
    """Past the product, which would finish or migrate what it found."""
    return closing(sqlite.connect(str(Workspace(root).database), timeout=PATIENCE_S))


def rows(root: Path, sql: str) -> list[tuple]:
    with connect(root) as database:
        return database.execute(sql).fetchall()
