"""Model roles, through the real SDKs against a loopback server."""

import json

import pytest

from tests.core.brief.test_model_briefs import provider, server
from tests.workshop import sh

__all__ = ["provider", "server"]


def model(server, provider):
    return {
        "provider": provider,
        "model": "m",
        "base_url": server.url,
        "price": [1, 10],
        "retries": 0,
    }


def test_a_model_does_the_work_and_its_cost_is_recorded(shop, server, provider):
    server.text = "The cursor is reset on each page.\n\nKeep it between calls."
    desk = shop.configure({"make": model(server, provider)}, {"make": {}})
    (left,) = desk.work.evidence(shop.run().id)
    assert (left.summary, left.result) == ("The cursor is reset on each page.", server.text)
    assert (left.model, left.cost_usd, left.side_effects) == ("served-1", 0.003, False)
    *instructions, task = server.seen[0][2]["messages"]
    assert "500 rows" in json.loads(task["content"])["item"]["body"]
    assert "500 rows" not in str([instructions, server.seen[0][2].get("system")])


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        ({"text": '{"summary": "Sound", "reproduction": "", "verdict": "yes"}'}, "completed"),
        ({"text": "It might be fine."}, "rejected"),
        ({"text": '{"verdict": "yes"}', "ending": "cut"}, "rejected"),
        ({"status": 500}, "rejected"),
    ],
)
def test_only_a_models_clear_yes_is_a_vote(shop, server, provider, answer, state):
    vars(server).update(answer)
    steps = {"make": {"on_pass": "review"}, "review": {"kind": "vote"}}
    shop.configure({"make": sh("true"), "review": model(server, provider)}, steps)
    assert shop.run().state == state


def test_no_key_goes_to_an_address_that_others_could_have_written(shop, server):
    desk = shop.configure({"make": model(server, "openai")}, {"make": {}})
    desk.workspace.config_path.chmod(0o666)
    assert "triagedesk trust" in shop.waiting(shop.run().id)
    assert server.seen == []


@pytest.mark.parametrize("text", ["{}", "null", '```json\n{"result": "", "observations": []}\n```'])
def test_json_with_nothing_in_it_is_no_result(shop, server, provider, text):
    server.text = text
    shop.configure({"make": model(server, provider)}, {"make": {}})
    assert shop.run().reason == "make: it said nothing"
