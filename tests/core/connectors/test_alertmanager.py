import time
from datetime import timedelta

import pytest

from tests.servers.programs import eventually
from triagedesk.core.connectors.services import alertmanager as connector

DISK = {"instance": "db-01", "severity": "warning"}


@pytest.fixture
def connected(alertmanager, ok, no_pauses):
    alertmanager.fire("DiskFull", **DISK)
    ok("connect", *alertmanager.arguments, "--write")
    return alertmanager


def test_an_alert_resolves_by_its_absence_and_comes_back_when_it_fires_anew(connected, ok, desk):
    def alert():
        (only,) = desk.items.list("is:any")
        return only.status, only.repeats

    for firings in (1, 2):
        connected.fire("DiskFull", **DISK)  # as Prometheus repeats it
        ok("sync")
        assert alert() == ("inbox", firings)
        connected.resolve("DiskFull", **DISK)
        ok("sync")
        assert alert() == ("done", firings)
        time.sleep(1)


def test_an_outage_and_a_restart_resolve_nothing_until_it_has_refilled(
    connected, ok, run, desk, monkeypatch
):
    connected.stop()
    assert "cannot be reached" in run("sync").err
    connected.start()
    ok("sync")
    assert desk.items.count("is:inbox") == 1
    monkeypatch.setattr(connector, "REFILLED", timedelta(seconds=-2))
    ok("sync")
    assert desk.items.count("is:inbox") == 0


def test_a_mute_silences_just_that_alert_and_unmuting_ends_the_silence(connected, ok, desk):
    ok("mute", 1, "--until", "2h")
    connected.fire("DiskFull", **DISK | {"severity": "critical"})
    assert ok("sync", "--now")["sent"] == 1
    assert eventually(connected.silenced) == [{"alertname": "DiskFull", **DISK}]
    assert [each["createdBy"] for each in connected.silences()] == [desk.actor]
    ok("sync")
    assert not desk.items.get(1).unread
    ok("undo")
    ok("sync", "--now")
    assert connected.silences() == []


def test_a_silence_spares_an_alert_that_has_the_same_labels_and_more(connected, ok):
    connected.fire("DiskFull", **DISK, mount="/var")
    ok("mute", 1)
    ok("sync", "--now")
    assert eventually(connected.silenced) == [{"alertname": "DiskFull", **DISK}]


def test_a_mute_that_is_undone_in_time_sends_nothing(connected, ok):
    ok("mute", 1)
    ok("undo")
    assert (ok("sync", "--now")["sent"], connected.silences()) == (0, [])
