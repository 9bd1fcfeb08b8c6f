import os
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from triagedesk.cli.mcp import server
from triagedesk.storage import learning

BUG = (
    "Export crashes on empty reports",
    "Steps to reproduce: open an empty report and press Export in version 2.3 on Linux. "
    "Expected a file. It fails with KeyError: 'rows' instead.",
)
REVIEWED = """
[graphs.reviewed]
query = "is:any"
coverage = false
flags = false
steps.fix = { on_pass = "review" }
steps.review = { kind = "vote" }
"""


class Refusal(Exception):
    pass


def caller(desk):
    async def ask(tool, arguments):
        async with Client(server(desk)) as client:
            return await client.call_tool(tool, arguments)

    def call(tool, **arguments):
        result = anyio.run(ask, tool, arguments)
        if result.is_error:
            raise Refusal(result.content[0].text)
        return result.structured_content

    return call


def test_the_sdks_client_lists_reads_and_searches_over_stdio(desk, add):
    add(*BUG)
    add("Plan the offsite")
    command = ["-m", "triagedesk", "-w", str(desk.workspace.root), "mcp"]

    async def session():
        started = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        async with Client(started) as client:
            tools = (await client.list_tools()).tools
            listed = await client.call_tool("list_items", {"query": "export"})
            read = await client.call_tool("read_item", {"item": "T-1"})
            found = await client.call_tool("search", {"text": "empty report crash"})
        return tools, *(each.structured_content for each in (listed, read, found))

    tools, listed, read, found = anyio.run(session)
    assert {"claim_task", "add_evidence", "add_observation"} < {tool.name for tool in tools}
    assert not [tool for tool in tools if "approve" in tool.name or not tool.description]
    assert (listed["total"], read["body"], found["hits"][0]["id"]) == (1, BUG[1], 1)


def test_an_agent_works_a_task_but_the_review_is_left_to_a_person(desk, add, reopen):
    item = add(*BUG)
    desk.decisions.correct([item.id], "bug")
    desk = reopen(REVIEWED)
    call = caller(desk)
    with pytest.raises(Refusal, match="claim one first"):
        call("add_evidence", item=item.id, summary="Nothing yet")
    call("claim_task", item=item.id)
    assert call("release_task", item=item.id)["step"] == "fix"

    claimed = call("claim_task", item=item.id)
    Path(claimed["folder"], "fix.patch").write_text("+ rows = rows or []")
    evidence = call("add_evidence", item=item.id, summary="Handled empty reports")["evidence"]

    assert (evidence["via"], evidence["actor"]) == ("agent", desk.actor)
    assert [each["path"] for each in evidence["files"]] == ["fix.patch"]
    assert call("list_tasks") == {"tasks": []}
    with pytest.raises(Refusal, match="left to a person"):
        call("claim_task", item=item.id)
    desk.work.claims.claim(item.id)
    with pytest.raises(Refusal, match="left to a person"):
        call("add_evidence", item=item.id, summary="Looks right", verdict="yes")
    desk.work.claims.attach(item.id, "Looks right", verdict="yes")
    assert desk.items.get(item.id).status == "done"


def test_an_agent_cannot_get_round_an_approval(desk, add):
    item, call = add(*BUG), caller(desk)
    assert call("list_types")["types"]["security"]["requires_approval"]
    assert (
        call("classify_item", item=1, type="security", reason="A leak")["waiting_on"] == "approval"
    )
    with pytest.raises(Refusal, match="needs approval"):
        call("claim_task", item=item.id)
    with pytest.raises(Refusal, match="only a person"):
        call("classify_item", item=item.id, type="bug", reason="Harmless")
    assert desk.items.get(item.id).awaits_approval


def test_an_agents_choice_is_not_feedback_and_never_overrules_a_person(desk, add, run):
    first, second, call = add(*BUG), add("Printer jams"), caller(desk)
    call("classify_item", item=first.id, type="requirement", reason="It asks for more")
    assert learning.examples(desk.store) == run("feedback", "history", "--json").json == []
    desk.decisions.correct([second.id], "bug")
    with pytest.raises(Refusal, match="a person chose"):
        call("classify_item", item=second.id, type="requirement", reason="I disagree")


def test_notes_and_observations_say_that_an_agent_left_them(desk, add):
    item, call = add(*BUG), caller(desk)
    call("add_note", item=item.id, text="Probably the same cause as last week")
    call("add_observation", summary="Empty reports have no rows key", tags=["export"], item=item.id)
    assert [each.role for each in desk.observations.of_item(item.id)] == ["agent"]
    assert [e["via"] for e in call("read_item", item=1)["history"] if e["kind"] == "note"] == [
        "agent"
    ]


def test_a_long_body_comes_in_pages_and_mistakes_come_with_their_cause(desk, add):
    body, call = "word " * 7000 + "end", caller(desk)
    first = call("read_item", item=add("A log", body).id)
    rest = call("read_item", item=1, offset=first["next_offset"])
    assert (first["body"] + rest["body"], rest["next_offset"]) == (body, None)
    with pytest.raises(Refusal, match="no item 99"):
        call("read_item", item=99)
    with pytest.raises(Refusal, match="no such field"):
        call("list_items", query="colour:red")


def test_a_tool_hands_the_worker_what_is_owed(desk, add, with_worker):
    item = add(*BUG)
    caller(desk)("add_note", item=item.id, text="Seen on Linux")
    assert desk.worker.is_running()
