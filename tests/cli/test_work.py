import pytest

from tests.workshop import sh, shop

__all__ = ["shop"]

REQUEST = "List the ten largest tables of the reporting database with their owners"


def test_submit_prints_the_result_and_then_recalls_it(shop, run):
    shop.configure({"make": sh("echo orders, events")}, {"make": {}})
    assert run("submit", REQUEST).out == "orders, events\n"
    second = run("submit", "-", "--json", input=REQUEST).json
    assert (second["state"], second["cache_hit"], second["recalled_from"]) == ("completed", True, 1)
    assert second["duration_ms"] > 0
    assert "the result of #1" in run("evidence", 2).out


def test_a_rejected_request_exits_with_one_and_lists_the_questions(run):
    done = run("submit", "fix it")
    assert done.code == 1 and "  - " in done.err


def test_submit_can_name_a_graph(shop, run):
    shop.configure({"make": sh("echo by graph")}, {"make": {}}, {"query": "label:none"})
    assert run("submit", REQUEST, "--graph", "main").out == "by graph\n"
    assert run("submit", REQUEST, "--graph", "mian").code == 2


def test_evidence_shows_output_as_text_and_never_as_control_sequences(shop, run):
    shop.configure({"make": sh(r"printf 'a\033[2Jb\377\n'; echo x > file")}, {"make": {}})
    shop.run()
    assert "The receipt verifies." in (shown := run("evidence", 1).out) and "\x1b" not in shown
    assert run("evidence", 1, "--output", 1, "--json").json == "a\x1b[2Jb\ufffd\n"
    assert "+x" in run("evidence", 1, "--diff").out
    assert run("show", 1, "--json").json["evidence"][0]["files"][0]["path"] == "file"


def test_roles_lists_bound_roles_first_with_their_activity(shop, run):
    shop.configure({"make": sh("true", per_hour=5)}, {"make": {}})
    shop.run()
    first, *rest = run("roles", "--json").json
    assert (first["name"], first["last_hour"]) == ("make", 1)
    assert {each["binding"] for each in rest} == {"person"}
    assert "1 of 5" in run("roles").out


def test_a_person_works_a_task_from_the_command_line(shop, run):
    shop.configure({}, {"make": {}})
    shop.accept()
    assert run("task", "claim", 1).out.strip().endswith("/work")
    assert [each["status"] for each in run("task", "list", "--json").json] == ["claimed"]
    assert run("task", "cancel", 1, "--json").json["state"] == "validated"
    assert run("task", "retry", 1, "--json").json["state"] == "computing"
    assert run("task", "attach", 1, "--summary", "Did it", "--json").json["receipt"]["verified"]


@pytest.mark.parametrize("command", ["retry", "cancel", "release"])
def test_steering_an_item_with_no_work_is_refused_in_words(shop, run, command):
    done = run("task", command, shop.accept())
    assert done.code == 1 and done.err.startswith("error: item 1 has ")


def test_trust_shows_the_script_and_grants_only_when_told(shop, run):
    (shop.desk.workspace.root / "make.sh").write_text("echo seen\nrm x\r# harmless")
    shop.configure({"make": {"command": ["sh", "make.sh"]}}).workspace.root.chmod(0o2770)
    asked = run("trust")
    assert asked.code == 1 and "| echo seen" in asked.out and r"rm x\r# harmless" in asked.out
    assert run("trust", "--yes").code == 0
    assert run("trust", "--json").json == []
