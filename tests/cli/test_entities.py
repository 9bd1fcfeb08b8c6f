import pytest


@pytest.fixture(autouse=True)
def incidents(add):
    add("PoolTimeoutError on web-01")
    add("PoolTimeoutError on web-01 again")
    add("web-02 is slow")


def test_entity_answers_what_is_known(run, desk):
    desk.observations.add("Drain web-01 first")
    page = run("entity", "WEB_01", "--json").json
    assert (page["name"], page["type"], page["counts"]["items"]) == ("web-01", "host", 2)
    assert len(page["items"]) == 2
    assert [each["summary"] for each in page["observations"]] == ["Drain web-01 first"]
    assert [(each["name"], each["shared"]) for each in page["neighbours"]] == [
        ("PoolTimeoutError", 2)
    ]
    printed = run("entity", "web-01").out
    assert all(part in printed for part in ("2 items (2 open)", "Neighbours", "Drain web-01 first"))


def test_an_unknown_name_gets_suggestions(run):
    ran = run("entity", "PoolTimeout")
    assert ran.code == 1
    assert "did you mean PoolTimeoutError" in ran.err


def test_entities_lists_by_type_and_by_part_of_a_name(run):
    assert [e["name"] for e in run("entities", "--type", "host", "--json").json] == [
        "web-01",
        "web-02",
    ]
    assert [e["name"] for e in run("entities", "--find", "timeout", "--json").json] == [
        "PoolTimeoutError"
    ]


def test_each_edit_reports_the_entity_as_it_now_is(run):
    assert run("entities", "merge", "web-02", "web-01", "--json").json["mentions"] == 3
    assert run("entities", "split", "web-02", "--json").json["mentions"] == 1
    assert run("entities", "rename", "web-02", "canary", "--json").json["aliases"] == ["web-02"]
    assert run("entities", "add", "slow", "--type", "name", "--json").json["mentions"] == 1
    run("entities", "hide", "canary")
    assert "canary" not in run("entities").out
    assert "canary" in run("entities", "--hidden").out
    run("entities", "unhide", "canary")
    assert "canary" in run("entities").out


def test_the_graph_is_exported_with_names_escaped(run):
    run("entities", "rename", "web-01", 'a "b" \\ <c>]')
    dot = run("graph").out
    assert r'[label="a \"b\" \\ <c>]\nhost, 2"]' in dot
    assert dot.count(" -- ") == 1
    mermaid = run("graph", "PoolTimeoutError", "--format", "mermaid").out
    assert '["a #34;b#34; #92; #60;c#62;#93;<br>host, 2"]' in mermaid
    assert "|2|" in mermaid
    assert len(run("graph", "--json").json["nodes"]) == 3
