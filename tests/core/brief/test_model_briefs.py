"""The real SDKs, against a loopback server that speaks both protocols."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from triagedesk.core.base.errors import UsageError
from triagedesk.core.brief.amending import Edit

REQUEST = "Update the documentation of the exporter"
CONTENT = {
    "intent": "maintenance",
    "intent_confidence": 0.9,
    "objective": "Document the exporter",
    "deliverables": [{"name": "exporter_guide", "raw_phrase": REQUEST, "priority": "must_have"}],
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.seen.append((self.path, self.headers, body))
        payload = server.raw or json.dumps(self._reply()).encode()
        self.send_response(server.status)
        self.send_header("content-type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        with suppress(OSError):
            while server.trickle and not server.closing.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(payload)

    def _reply(self):
        text, ending = self.server.text, self.server.ending
        if self.path.endswith("/messages"):
            return {
                "model": "served-1",
                "content": [{"type": "text", "text": text}],
                "stop_reason": {None: "end_turn", "cut": "max_tokens", "refused": "refusal"}[
                    ending
                ],
                "usage": {"input_tokens": 1000, "output_tokens": 200},
            }
        message = {
            "role": "assistant",
            "content": text,
            "refusal": "No." if ending == "refused" else None,
        }
        return {
            "model": "served-1",
            "choices": [
                {"message": message, "finish_reason": "length" if ending == "cut" else "stop"}
            ],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 200},
        }

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    vars(server).update(
        seen=[], text=json.dumps(CONTENT), raw=None, status=200, ending=None, trickle=False
    )
    server.closing = threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for provider in ("ANTHROPIC", "OPENAI"):
        # Even a call that should not have been made ends up here.
        monkeypatch.setenv(f"{provider}_BASE_URL", f"{server.url}/default")
        monkeypatch.setenv(f"{provider}_API_KEY", f"key-of-{provider.lower()}")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture(params=["anthropic", "openai"])
def provider(request):
    return request.param


@pytest.fixture
def using(reopen, server):
    return lambda provider, more="": reopen(
        f'[brief]\nprovider = "{provider}"\nmodel = "asked-1"\nbase_url = "{server.url}"\n{more}'
    )


def test_a_model_brief_records_its_model_duration_and_cost(using, provider, server):
    brief = using(provider, "price = [3, 15]").briefs.of_text(REQUEST, by_model=True)
    assert [each.name for each in brief.deliverables] == ["exporter_guide"]
    assert (brief.raw_query, brief.intake_model, brief.intake_cost_usd) == (
        REQUEST,
        "served-1",
        0.006,
    )
    assert brief.intake_duration_s > 0
    ((_, headers, body),) = server.seen
    assert f"key-of-{provider}" in str(headers)
    assert body["model"] == "asked-1"
    assert json.loads(body["messages"][-1]["content"]) == {"request": REQUEST}
    shape = body.get("output_config", {}).get("format") or body["response_format"]["json_schema"]
    assert set(shape["schema"]["required"]) == set(shape["schema"]["properties"])


def test_a_local_server_needs_no_key_and_has_no_price(using, provider, monkeypatch):
    monkeypatch.delenv(f"{provider.upper()}_API_KEY")
    brief = using(provider).briefs.of_text(REQUEST, by_model=True)
    assert (brief.intake_model, brief.intake_cost_usd) == ("served-1", None)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 500}, "500"),
        ({"status": 401, "raw": b'{"error": "key-of-openai key-of-anthropic"}'}, "401"),
        ({"raw": b"<html>"}, "Error"),
        ({"raw": b"[]"}, "Error"),
        ({"ending": "refused"}, "refusal"),
        ({"ending": "cut"}, "no complete reply"),
        ({"text": "Certainly!"}, "not a JSON object"),
        ({"text": json.dumps(CONTENT | {"intent_confidence": 7})}, "intent_confidence"),
        ({"trickle": True}, "no reply within"),
    ],
)
def test_any_failure_gives_the_rule_based_brief(using, provider, server, fault, cause):
    vars(server).update(fault)
    desk = using(provider, "timeout = 0.3" if "trickle" in fault else "")
    brief = desk.briefs.of_text(REQUEST, by_model=True)
    assert (brief.intake_model, brief.deliverables[0].name) == ("rules", "documentation")
    assert brief.ambiguities[-1].topic == "intake_failed"
    assert cause in brief.failure
    assert f"key-of-{provider}" not in brief.failure


def test_a_key_in_the_environment_is_not_consent(desk, server):
    number = desk.requests.request(REQUEST)
    assert desk.briefs.for_submit(number).intake_model == "rules"
    with pytest.raises(UsageError, match="no model is set up"):
        desk.briefs.ask_model(number)
    assert server.seen == []


def test_the_model_is_asked_only_per_item_unless_submit_is_switched_on(using, server):
    desk = using("openai")
    number = desk.requests.request(REQUEST)
    desk.briefs.edit(number, [Edit("timeline", new="by Friday")])
    assert (desk.briefs.for_submit(number).intake_model, server.seen) == ("rules", [])
    brief = using("openai", "on_submit = true").briefs.for_submit(number)
    assert (brief.intake_model, brief.version, brief.timeline) == ("served-1", 3, "by Friday")


def test_a_mistaken_setting_does_not_block_a_submitted_request(reopen):
    desk = reopen("[brief]\non_submit = true")
    assert "no model is set up" in desk.briefs.for_submit(desk.requests.request(REQUEST)).failure


def test_the_environment_overrides_the_workspace(using, server, monkeypatch):
    monkeypatch.setenv("INTAKE_PROVIDER", "anthropic")
    monkeypatch.setenv("INTAKE_MODEL", "other-2")
    brief = using("openai", "price = [3, 15]").briefs.of_text(REQUEST, by_model=True)
    ((path, _, body),) = server.seen
    assert (path, body["model"], brief.intake_cost_usd) == ("/default/v1/messages", "other-2", None)


def test_an_address_that_others_can_edit_gets_no_key_until_it_is_trusted(using, server):
    desk = using("openai")
    desk.workspace.root.chmod(0o770)
    desk.workspace.config_path.chmod(0o666)
    assert "triagedesk trust" in desk.briefs.of_text(REQUEST, by_model=True).failure
    assert server.seen == []
    desk.trust.grant(desk.trust.pending())
    assert desk.briefs.of_text(REQUEST, by_model=True).failure is None
