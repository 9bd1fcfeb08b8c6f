import json

import pytest

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import formats

A, B = {"id": 1, "title": "A"}, {"id": 2, "title": "B"}
TOLD = {"title": "C", "description": "It stops"}


@pytest.mark.parametrize(
    "value",
    [
        {"feedback": [A, B], "took": 3},
        {"data": {"search": {"edges": [{"cursor": "x", "node": A}, {"cursor": "y", "node": B}]}}},
        {"data": [{"id": n, "attributes": {"title": t}} for n, t in ((1, "A"), (2, "B"))]},
        {"hits": {"total": 2, "hits": [{"_id": "x", "_source": A}, {"_id": "y", "_source": B}]}},
        {"records": [{"id": n, "fields": {"Title": t}} for n, t in ((1, "A"), (2, "B"))]},
        {"data": {"repository": {"description": "A tool", "issues": {"nodes": [A, B]}}}},
        {"1": A, "2": B},
        {"id": {"0": 1, "1": 2}, "title": {"0": "A", "1": "B"}},
        {"id": [1, 2], "title": ["A", "B"]},
        [A | {"projectItems": [{"title": "Road map"}]}, B | {"body": None, "refs": [TOLD]}],
        {"data": {"repository": {"issues": {"nodes": [A, None, B]}}}},
        {"issues": [A, B], "milestones": [{"title": "1.0", "due": "soon"}]},
        [{"issues": [A], "page": 1}, {"issues": [B], "page": 2}],
        [{"items": [A]}, {"items": [B]}],
    ],
)
def test_what_is_clearly_a_list_of_records_is_read(read, value):
    assert [(r.external_id, r.title) for r in read("a.json", value)] == [("1", "A"), ("2", "B")]


@pytest.mark.parametrize(
    ("value", "advice"),
    [
        ({"open": [A], "shut": [B]}, '--records "open" or "shut"'),
        ({"issues": [A], "archived": [B]}, '--records "issues" or "archived"'),
        ({"data": [], "feedback": [A]}, '--records "data" or "feedback"'),
        ([{"title": "Outage", "status": "open", "incidents": [A]}], '--records "incidents" or "."'),
        ([{"name": "Sprint 1", "tasks": [A, B]}], '--records "tasks" or "."'),
        ([{"id": 1, "title": "To do", "cards": [TOLD]}], '--records "cards" or "."'),
        ({"title": "Scan", "status": "done", "findings": [TOLD]}, '--records "findings" or "."'),
        ({"title": "Board", "cards": [A, B]}, '--records "cards" or "."'),
        ({"name": "Board", "description": "Ours", "tasks": [A, B]}, '--records "tasks" or "."'),
        ([{"n": 1, "advisory": {"summary": "A"}}], '"n, advisory.summary"; name one with --title'),
        ({"repository": {"id": 1}, "commits": [{"message": "Fix"}]}, "name one with --title"),
        ([1, 2], "give a list of objects"),
        ({}, None),
    ],
)
def test_anything_else_says_what_to_give(read, refusal, value, advice):
    assert advice in refusal("a.json", value) if advice else read("a.json", value) == []


def test_what_was_asked_for_settles_it(read, refusal):
    board = {"title": "Board", "all": {"cards": [A, B]}}
    assert [each.title for each in read("a.json", board, records="all.cards")] == ["A", "B"]
    assert [each.title for each in read("a.json", board, records=".")] == ["Board"]
    assert 'nothing at "crads"' in refusal("a.json", board, records="crads")
    assert read("a.json", {"cards": []}, records="cards") == []
    (record,) = read("a.json", [{"n": 1, "advisory": {"summary": "A"}}], title="advisory.summary")
    assert (record.title, record.fields) == ("A", {"n": "1"})


@pytest.mark.parametrize(
    "reply",
    [
        {"message": "Denied", "documentation_url": "https://docs.example", "status": "403"},
        {"message": "Denied"},
        {"errorMessages": ["Denied"], "errors": {}},
        {"errorMessages": [], "errors": {"jql": "Denied"}},
        {"data": None, "errors": [{"message": "Denied", "path": ["repository"]}]},
        {"error": {"message": "Denied", "detail": "No role"}, "status": "failure"},
        {"error": "RecordNotFound", "description": "Denied"},
        {"ok": False, "error": "Denied"},
        {"error": True, "code": 102, "message": "Denied"},
        {"status": "error", "errorType": "bad_data", "error": "Denied"},
        {"type": "about:blank", "title": "Forbidden", "status": 403, "detail": "Denied"},
        {"code": "invalid_credentials", "message": "Denied"},
        {"detail": "Denied"},
        {"type": "https://e.example/1", "title": "Denied", "status": 400, "errors": {"id": ["x"]}},
        {"kind": "Status", "metadata": {}, "status": "Failure", "message": "Denied", "code": 403},
        {"object": "error", "status": 401, "code": "unauthorized", "message": "Denied"},
        {"code": "rest_forbidden", "message": "Denied", "data": {"status": 401}},
        {"statusCode": 404, "data": {"errors": []}, "message": "Denied", "reason": "Not Found"},
        {"status": "error", "message": "Denied", "correlationId": "a", "category": "AUTH"},
        {"success": False, "message": "Denied", "data": []},
        {"code": 401, "msg": "Denied", "data": []},
        {"code": "AUTHENTICATION_FAILED", "description": "Denied"},
        {"Message": "Denied"},
        [{"message": "Denied", "errorCode": "INVALID_SESSION_ID"}],
    ],
)
def test_an_error_reply_is_a_failure_in_the_services_words(refusal, reply):
    for name in ("a.json", "a.jsonl", "stdin"):
        said = refusal(name, reply)
        assert "is an error reply" in said and "Denied" in said


def test_an_error_reply_in_xml_is_one_too(refusal):
    reply = "<status><status-code>401</status-code><message>Denied</message></status>"
    assert 'is an error reply, "Denied"' in refusal("a.xml", reply)


def test_a_ticket_about_an_error_is_a_ticket(read):
    assert read("a.json", {"title": "Crash", "error": "E42", "message": "It stops"})
    assert read("a.jsonl", {"level": "error", "statusCode": 500, "message": "It stops"})
    assert read("a.json", {"message": "It stops", "from": "ann"})
    assert len(read("a.json", [{"message": "It stops"}, {"message": "It hangs"}])) == 2


def test_pages_before_an_error_are_kept(write):
    pages, titles = json.dumps([A, B]) + json.dumps({"message": "Rate limit"}), []
    with pytest.raises(InputError, match="Rate limit"):
        titles.extend(each.title for each in formats.read_file(write("a.json", pages)))
    assert titles == ["A", "B"]


def test_one_parsed_record_is_read_as_it_would_be_in_a_file(read):
    issue = {"number": 7, "title": " Crash ", "comments": [{"body": "Here too"}]}
    assert [formats.of_json(issue)] == read("a.json", [issue])
    with pytest.raises(InputError, match="the reply: no title"):
        formats.of_json({"host": "db1"})


def test_a_file_with_no_records_is_still_a_document_for_the_knowledge_folder(write):
    (record,) = formats.read_document(write("hosts.json", '{"host": "db1"}'))
    assert (record.title, record.body) == ("hosts.json", '{"host": "db1"}')


def test_a_record_under_its_key_is_known_by_it(read):
    found = read("a.json", {"T-1": {"title": "A"}, "T-2": {"id": "X-2", "title": "B"}})
    assert [each.external_id for each in found] == ["T-1", "X-2"]


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("a.json", {"status": "fail", "data": {"title": "A title is required"}}),
        ("a.json", {"message": "Key format is not valid!", "took": 0.001, "requestId": "a-b"}),
        ("stdin", "<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>"),
    ],
)
def test_a_proxys_page_and_a_terse_refusal_are_error_replies(refusal, name, reply):
    assert "is an error reply" in refusal(name, reply)
