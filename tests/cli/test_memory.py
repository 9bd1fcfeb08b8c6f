def test_search_covers_items_new_documents_and_observations(desk, add, run):
    add("Certificate expired on the gateway")
    (desk.workspace.knowledge / "tls.md").write_text("# TLS\n\nRenew each certificate monthly.")
    assert run("observe", "Alert a week before a certificate lapses").code == 0
    found = run("search", "certificate", "--json").json
    assert sorted(hit["kind"] for hit in found) == ["item", "knowledge", "observation"]
    assert all({"id", "title", "score", "snippet", "why"} <= hit.keys() for hit in found)
    assert len(run("search", "certificate", "--kind", "knowledge", "--json").json) == 1
    assert len(run("search", "certificate", "--limit", 2, "--json").json) == 2


def test_search_takes_a_pipe_and_text_that_looks_like_an_option(add, run):
    add("Crash with -Xmx4g", "\x1b[31mOutOfMemoryError")
    assert "Crash" in run("search", "-Xmx4g").out
    printed = run("search", "-", input=b"\xff OutOfMemoryError").out
    assert "Crash" in printed and "\x1b" not in printed


def test_finding_nothing_is_not_a_failure(run):
    assert (run("search", "walrus").code, run("search", "walrus", "--json").json) == (0, [])


def test_related_takes_and_gives_external_ids(add, run):
    add("Disk full on the build host", external_id="OPS-1")
    add("Build host is out of disk space", external_id="OPS-2")
    assert [hit["external_id"] for hit in run("related", "OPS-2", "--json").json] == ["OPS-1"]
    assert "no item OPS-3" in run("related", "OPS-3").err


def test_observations_are_written_listed_and_removed(add, run):
    item = add("Deploys fail on Fridays")
    options = "--category", "decision", "--tag", "ci, release", "--item", item.id, "--content", "-"
    lesson = run("observe", "Freeze on Fridays", *options, "--json", input="Agreed.\n").json
    assert (lesson["tags"], lesson["content"]) == (["ci", "release"], "Agreed.")
    assert run("observations", "--item", item.id, "--json").json == [lesson]
    assert run("observations", "--category", "pattern", "--json").json == []
    assert run("observations", "--remove", lesson["id"]).code == 0
    assert run("observations", "--json").json == []
    assert run("observe", "Too sure", "--confidence", 7).code == 2
