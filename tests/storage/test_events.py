import pytest

from triagedesk.core.base.errors import StorageError
from triagedesk.storage import events
from triagedesk.storage.driver import FORMAT, Store


@pytest.fixture
def store(tmp_path):
    (path := tmp_path / "desk.db").touch()
    store = Store(path)
    events.append(store, [("note", number, {"reason": "seen"}) for number in (1, 2, 3)])
    yield store
    store.close()


def test_the_file_has_wal_and_vectors(store):
    assert store.value("pragma journal_mode") == "wal"
    assert store.value("select vec_length('[1, 2]')") == 2
    assert store.value("pragma user_version") == FORMAT


@pytest.mark.parametrize("sql", ["delete from events", "update events set actor = 'other'"])
def test_the_log_is_append_only(store, sql):
    with pytest.raises(StorageError, match="append-only"):
        store.execute(sql)


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("update events set actor = 'other' where id = 2", "event 2 (note): its time, actor"),
        ("update events set data = '{}' where id = 2", "event 2 (note): its data"),
        ("update events set data = null where id = 2", "event 2: its data was erased"),
        ("delete from events where id = 2", "events 2 to 2 are missing"),
    ],
)
def test_tampering_is_named(store, sql, named):
    assert events.verify(store) == []
    store.execute("drop trigger events_are_never_deleted")
    store.execute("drop trigger events_are_never_rewritten")
    store.execute(sql)
    (problem,) = events.verify(store)
    assert problem.startswith(named)


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(KeyboardInterrupt), store.write():
        events.append(store, [("note", 1, {})])
        raise KeyboardInterrupt
    assert events.latest_id(store) == 3
