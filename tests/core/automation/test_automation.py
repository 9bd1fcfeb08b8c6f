import json
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import patch

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.core.base.test_credentials import GITHUB
from triagedesk import Record, UsageError
from triagedesk.core.automation.rules import Rules
from triagedesk.core.entities import entities
from triagedesk.storage import decisions, deliveries

CRASH = "App crashes with an error on save"
RULES = """
[rules.spam]
query = "label:spam"
reject = "marked as spam"

[rules.database]
query = "label:db"
type = "ops"
assignee = "dba"
"""


def test_rules_act_on_arrivals_but_teach_nothing(reopen, add):
    desk = reopen(RULES)
    spam, db, other = (add(CRASH, into=desk, labels=(label,)) for label in ("spam", "db", "ui"))
    assert (spam.status, other.status) == ("rejected", "inbox")
    assert (db.type, db.type_by, db.assignee) == ("ops", "rule", "dba")
    assert decisions.taught(desk.store) == []


def test_what_an_interrupted_add_kept_from_the_rules_is_shown_to_them_by_the_next(reopen, write):
    desk, export = reopen(RULES), write("export.csv", "id,title,labels\nT-1,Cheap watches,spam\n")
    with patch.object(Rules, "apply", side_effect=KeyboardInterrupt), suppress(KeyboardInterrupt):
        desk.intake.add([export])
    assert desk.items.get(1).status == "inbox"
    assert desk.intake.add([export]).unchanged == 1
    assert desk.items.get(1).status == "rejected"


def test_a_new_rule_is_previewed_before_it_touches_the_backlog(desk, reopen, add):
    old = add(CRASH, labels=("spam",))
    desk = reopen(RULES)
    desk.rules.catch_up()
    assert desk.rules.preview("spam") == [old.id]
    desk.rules.apply("spam")
    assert desk.items.get(old.id).status == "rejected"


def test_a_rule_does_not_overrule_a_person(reopen, add):
    desk = reopen(RULES)
    desk.decisions.reopen([add(CRASH, into=desk, labels=("spam",), external_id="X").id])
    assert add(CRASH, "More.", into=desk, labels=("spam",), external_id="X").status == "inbox"


def test_a_rule_with_an_unknown_type_is_refused_on_load(reopen):
    with pytest.raises(UsageError, match=r"rules\.database: there is no type"):
        reopen(RULES.replace('"ops"', '"oops"'))


def hook(script):
    command = json.dumps([sys.executable, "-c", script])
    return f'[hooks.tracker]\non = ["accept"]\nquery = "type:bug"\ncommand = {command}'


def test_a_hook_hears_each_matching_event_once(desk, reopen, add):
    desk.decisions.accept([add(CRASH)])
    desk = reopen(hook("import sys; open('heard', 'a').write(sys.stdin.read() + '\\n')"))
    desk.decisions.accept([add(f"{CRASH}; $(id)"), add("Nightly backup cron needs a runbook")])
    assert desk.hooks.run() == desk.hooks.run() == []
    (heard,) = map(json.loads, (desk.workspace.root / "heard").read_text().splitlines())
    assert (heard["event"]["kind"], heard["item"]["title"]) == ("accept", f"{CRASH}; $(id)")


def test_a_hook_does_not_hear_a_key_in_a_files_name(reopen, write):
    desk = reopen(hook("import sys; open('heard', 'a').write(sys.stdin.read())"))
    desk.intake.add([write(f"{GITHUB}.txt", CRASH)])
    desk.decisions.accept([1])
    desk.hooks.run()
    heard = (desk.workspace.root / "heard").read_text()
    assert GITHUB not in heard and json.loads(heard)["item"]["path"].endswith("].txt")


def test_a_failed_hook_is_listed_and_retried(reopen, add):
    desk = reopen(
        hook("import os, sys; sys.exit(0 if os.path.exists('up') else 'tracker is down')")
    )
    desk.decisions.accept([add(CRASH)])
    assert len(desk.hooks.run()) == 1
    (failure,) = desk.failures.all()
    assert "tracker is down" in failure.error
    (desk.workspace.root / "up").touch()
    assert desk.failures.retry([failure.id]).failed == 0
    assert desk.failures.all() == []


@pytest.fixture
def collector():
    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if server.status == 200:
                server.bodies.append(body)
            self.send_response(server.status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Collector)
    server.bodies, server.status = [], 400
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_transitions_reach_a_collector_once_it_is_back_and_carry_no_text(reopen, add, collector):
    desk = reopen(f'[telemetry]\nendpoint = "http://127.0.0.1:{collector.server_port}/v1/traces"')
    desk.decisions.reject([add(CRASH)], "a private reason")
    assert len(desk.follow_up.notify()) == 1
    collector.status = 200
    assert desk.follow_up.notify() == desk.follow_up.notify() == []
    (body,) = collector.bodies
    spans = ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans
    assert [span.name for span in spans] == ["received", "validated"]
    assert spans[0].trace_id == spans[1].trace_id
    assert b"crashes" not in body and b"private" not in body


def test_a_rule_can_test_for_the_absence_of_a_column_that_never_arrived(reopen, add):
    desk = reopen('[rules.free]\nquery = "-field.plan:paid"\nsnooze = "1d"\n')
    assert add(CRASH, into=desk).status == "snoozed"


@pytest.mark.parametrize(
    "settings",
    [
        '[rules.web]\nquery = "entity:web-01"\nassignee = "me"',
        '[hooks.web]\non = ["received"]\nquery = "entity:web-01"\ncommand = ["true"]',
    ],
)
def test_an_entity_query_links_a_large_import_without_holding_the_write_lock(
    reopen, add, monkeypatch, settings
):
    desk, locked = reopen(settings), []
    linker = desk.entities._linker
    link = linker._link
    monkeypatch.setattr(entities, "AT_ONCE", 0)
    monkeypatch.setattr(
        linker, "_link", lambda *given: (locked.append(desk.store.in_transaction), link(*given))
    )
    item = add("The disk is full on web-01", into=desk)
    desk.hooks.run()
    assert {"assign", "hook ran"} & {event.kind for event in desk.items.detail(item.id).history}
    assert locked == [False]


def test_an_edit_of_the_configuration_makes_no_rule_skip_an_arrival(reopen):
    desk = reopen(RULES)
    (number,) = desk.intake.take([Record(CRASH, labels=("spam",))], catch_up=False)
    desk = reopen(f"{RULES}\n[rules.later]\nquery = 'crashes'\nassignee = 'ana'")
    desk.catch_up()
    item = desk.items.get(number)
    assert (item.status, item.assignee) == ("rejected", None)


def test_a_hook_on_no_such_event_is_refused(reopen):
    with pytest.raises(UsageError, match='no event is "acept"; try "accept"'):
        reopen("[hooks.tell]\non = ['acept']\ncommand = ['true']")


def test_a_hook_that_was_killed_under_a_clock_that_was_ahead_holds_up_no_later_one(reopen, add):
    desk = reopen('[hooks.tell]\non = ["received"]\ncommand = ["true"]')
    first, second = add("One", into=desk), add("Two", into=desk)
    desk.hooks.run()
    with desk.store.write():
        deliveries.enqueue(desk.store, "tell", [(1, first.id), (2, second.id)])
    assert deliveries.claim(desk.store, "tell", 365 * 86_400)
    desk.hooks.run()
    assert [each.kind for each in desk.items.detail(second.id).history].count("hook ran") == 2
