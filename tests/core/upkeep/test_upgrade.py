import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from tests.benchmarks.kills.migration import Migration
from tests.benchmarks.kills.part import rows
from tests.servers.programs import eventually
from tests.tui.terminal import COMMAND, Terminal
from triagedesk import Desk
from triagedesk.core.base.errors import StorageError
from triagedesk.core.upkeep import backup
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import upkeep
from triagedesk.storage.driver import Store

STAGES = [
    "Changing the tables",
    "Compressing stored files",
    "Redacting credentials",
    "Converting items",
    "Indexing",
    "Compacting",
]


@pytest.fixture
def old(tmp_path):
    Migration(0).set_up(tmp_path / "old")
    return tmp_path / "old"


def upgrade(root, at=None, do=None):
    """Gives the last count of each stage that was begun, and calls `do` as one of them begins."""
    counts = {}

    @contextmanager
    def stages(name):
        counts[name] = None
        if name == at:
            do()
        yield lambda done, total: counts.update({name: (done, total)})

    Desk.open(root, stages).close()
    return counts


def interrupt():
    raise KeyboardInterrupt


def test_it_tells_of_each_stage_and_happens_once(old):
    counts = upgrade(old)
    assert list(counts) == STAGES and upgrade(old) == {}
    assert counts["Redacting credentials"] == (4, 4)
    assert counts["Converting items"] == (1106, 1106)  # one was purged


@pytest.mark.parametrize("stage", STAGES[1:])
def test_it_goes_on_from_the_stage_that_was_cut_short(old, stage, tmp_path):
    (part := Migration(0)).set_up(unhurt := tmp_path / "unhurt")
    upgrade(unhurt)
    with pytest.raises(KeyboardInterrupt):
        upgrade(old, stage, interrupt)
    assert list(upgrade(old))[1:] == STAGES[STAGES.index(stage) :]
    assert part.outcome(old) == part.outcome(unhurt)
    assert not part.outcome(old)["credentials in the index"]


@pytest.mark.parametrize("first_dies", [False, True])
def test_a_second_opener_waits_and_does_only_what_is_left(old, caplog, first_dies):
    begun = threading.Event()

    def keep_it_waiting():
        begun.set()
        eventually(lambda: "Another process is upgrading" in caplog.text)
        if first_dies:
            interrupt()

    with ThreadPoolExecutor() as pool:
        pool.submit(upgrade, old, "Converting items", keep_it_waiting)
        assert begun.wait(60)
        assert list(upgrade(old))[1:] == STAGES[3:] * first_dies
    assert rows(old, "select count(*) from events where kind = 'redacted'") == [(4,)]


def test_with_no_room_to_compact_it_opens_and_says_so(old, monkeypatch, caplog):
    def no_room(store):
        raise StorageError("database or disk is full")

    monkeypatch.setattr(upkeep, "vacuum", no_room)
    with closing(Desk.open(old)) as desk:
        assert desk.items.count("is:any") == 1107 and not desk.store.is_outdated
    assert "disk is full" in caplog.text


def test_a_backup_is_a_way_back_since_it_upgrades_nothing(old, tmp_path):
    saved = Desk.back_up(Workspace(old), tmp_path / "saved")
    with closing(Store(saved, migrate=False)) as copy:
        assert copy.rows("pragma user_version") == rows(old, "pragma user_version") == [(10,)]
    backup.restore(saved, restored := tmp_path / "restored")
    assert list(upgrade(restored)) == STAGES


def test_an_examination_upgrades_it_first(old):
    checks = {each.check: each.status for each in Desk.examine(Workspace(old))}
    assert [checks[name] for name in ("configuration", "integrity", "index")] == ["ok"] * 3


@pytest.mark.parametrize(
    ("arguments", "then"),
    [(["list"], "OPS-"), (["doctor"], "integrity"), ([], "OPS-")],
    ids=["list", "doctor", "console"],
)
def test_a_terminal_shows_its_progress(old, arguments, then):
    with Terminal([COMMAND, "-w", str(old), *arguments], size=(160, 24)) as terminal:
        for words in ("Upgrading", *STAGES, "1,106", then):
            terminal.expect(words)
