EXPORT = (
    "Issue key,Summary,Status,Reporter,Created,Team\n"
    "OF-1,Größe fails,Open,ann,2024-03-04,Web\nOF-2,Cart stops,Done,bob,,Web\n"
)


def test_a_dry_run_shows_what_was_understood_and_stores_nothing(desk, run, write):
    path, before = write("jira.csv", EXPORT.encode("utf-16")), desk.store.data_version()
    (preview,) = run("add", path, "--dry-run", "--json").json
    assert (preview["formats"], preview["encoding"]) == (["CSV"], "utf-16")
    assert preview["roles"]["id"] == "Issue key" and preview["fields"] == ["Status", "Team"]
    counts = {what: count for what, count in preview["counts"].items() if count}
    assert counts == {"new": 2, "closed": 1, "undated": 1}
    assert [each["title"] for each in preview["first"]] == ["Größe fails", "Cart stops"]
    assert desk.store.data_version() == before


def test_it_knows_what_is_here_already_and_reads_a_pipe(run, write):
    run("add", write("jira.csv", EXPORT))
    said = run("add", "-", "--dry-run", input=EXPORT.replace("Cart stops", "Cart stops now")).out
    assert '"Summary"' in said and "2, 1 updated, 1 unchanged" in said


def test_it_fails_as_the_real_run_would_without_listing_a_failure(desk, run, write):
    ran = run("add", write("a.csv", "Ref,Wer\n1,ann\n"), "nowhere.csv", "--dry-run")
    assert ran.code == 1 and "name one with --title" in ran.err and "No such file" in ran.err
    assert desk.failures.all() == []
