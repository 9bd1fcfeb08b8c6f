import threading

import pytest

from tests.workshop import until
from triagedesk import Desk
from triagedesk.core.base.errors import StorageError
from triagedesk.core.operations import service
from triagedesk.storage import events

SIMILAR = [f"The {part} of the billing export is slow" for part in ("header", "footer", "total")]


@pytest.fixture
def told(reopen, tmp_path):
    """A file that a hook writes to after each correction."""
    file = tmp_path / "told"
    reopen(f"[hooks.tell]\non = ['correct']\ncommand = ['sh', '-c', 'echo >> {file}']")
    return file


def test_a_database_error_ends_no_thread(reopen, add, told, monkeypatch):
    desk, said, latest_id = reopen(), [], events.latest_id
    failed = set()

    def failing_once(store):
        if (thread := threading.current_thread()) not in {*failed, threading.main_thread()}:
            failed.add(thread)
            raise StorageError("disk I/O error")
        return latest_id(store)

    monkeypatch.setattr(service, "RESTART_S", 0)
    monkeypatch.setattr(events, "latest_id", failing_once)
    with desk.service.running(threading.Event(), said.append):
        until(lambda: said.count("error: disk I/O error") >= 2)
        desk.decisions.correct([add("It is slow").id], "ops")
        until(told.exists)


def test_a_scripts_decisions_are_followed_up_as_it_ends(desk, add, told):
    first, *others = map(add, SIMILAR)
    with Desk.open(desk.workspace.root) as script:
        script.decisions.correct([first], "experiment")
    assert told.read_text() == "\n"
    assert {desk.items.get(each.id).type for each in others} == {"experiment"}


def test_an_agents_decision_is_followed_up_at_once(reopen, add, told):
    reopen().agent.classify_item(add("It is slow").id, "ops", "It is a chore")
    assert told.read_text() == "\n"


def test_a_reload_reaches_every_part(desk, add):
    add("The Zorblat importer stops on large files")
    assert desk.entities.of_item(1) == []
    settings = "[memory]\nduplicate_threshold = 1\n[entities.names.Zorblat]\ntype = 'service'"
    desk.workspace.config_path.write_text(settings)
    desk.reload()
    again = add("The Zorblat importer stops on large files again")
    assert again.likely_duplicate is None
    assert [(each.name, each.type) for each in desk.entities.of_item(1)] == [("Zorblat", "service")]
