import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from tests.workshop import BODY, alive, needs_landlock, sh, until
from triagedesk.core.base.errors import Refused
from triagedesk.core.external import confinement
from triagedesk.core.readers.records import Record
from triagedesk.core.work.run import folders
from triagedesk.core.workspace import private

ONE = {"make": {}}


@contextmanager
def working(desk):
    stop = threading.Event()
    worker = threading.Thread(target=desk.work.run, args=[stop])
    worker.start()
    try:
        yield stop
    finally:
        stop.set()
        worker.join()


def hangs_once(shop, **more):
    """Notes each start in a file, and hangs the first time."""
    script = f"cd {shop.outside}; echo $$ >> starts; [ $(wc -l < starts) -gt 1 ] || sleep 100"
    return sh(script, write=[str(shop.outside)], **more)


def starts(shop):
    path = shop.outside / "starts"
    return path.read_text().split() if path.exists() else []


def test_with_no_role_bound_accepting_makes_no_work(shop):
    item = shop.run()
    assert (item.state, item.waiting_on) == ("validated", "owner")
    assert shop.desk.store.value("select count(*) from runs") == 0


def test_items_whose_roles_are_all_people_stay_with_their_owner(shop):
    shop.configure({"researcher": sh("true")})
    assert shop.desk.work.tasks(shop.run(type="bug").id) == []


def test_untriaged_and_snoozed_items_do_not_run(shop):
    desk = shop.configure({"*": sh("true")})
    desk.intake.take([Record("The export crashes", BODY)])
    desk.decisions.snooze([shop.accept()], "2d")
    desk.work.run()
    assert desk.store.value("select count(*) from runs") == 0


def test_a_role_is_given_the_item_its_context_and_earlier_evidence(shop, write):
    roles = {"first": sh("echo the cursor is reset"), "second": sh("cat", instructions="Be brief.")}
    desk = shop.configure(roles, {"first": {"on_pass": "second"}, "second": {}})
    desk.decisions.done([shop.accept()], "The export needs a stable sort order")
    path = write("export.md", f"# The export is cut short again\n\n{BODY}")
    desk.intake.add([path])
    desk.decisions.correct([2], "bug")
    desk.work.run()
    given = json.loads(desk.work.output(desk.work.tasks(2)[-1].id)[0])
    assert given["source_path"] == str(path) and "500 rows" in given["item"]["body"]
    assert given["task"]["instructions"] == "Be brief."
    assert ("item", 1) in [(hit["kind"], hit["id"]) for hit in given["related"]]
    assert given["observations"][0]["summary"] == "The export needs a stable sort order"
    assert given["evidence"][0]["summary"] == "the cursor is reset"
    assert json.loads((desk.workspace.root / "runs/2/1/brief.json").read_text()) == given["brief"]


def test_item_text_is_in_no_argument_or_variable(shop):
    shop.configure({"make": sh('echo "$0 $*"; env')}, ONE)
    item = shop.run(title="--marker $(echo marker) `echo marker`")
    assert item.state == "completed" and b"marker" not in shop.printed(item.id)


def test_parallel_branches_run_at_the_same_time(shop):
    meet = f"cd {shop.outside}; touch $TRIAGEDESK_STEP; until [ -e a -a -e b ]; do sleep 0.02; done"
    roles = {"*": sh(meet, write=[str(shop.outside)], timeout=60)}
    shop.configure(
        roles, {"a": {"on_pass": "c"}, "b": {"on_pass": "c"}, "c": {}}, {"start": ["a", "b"]}
    )
    item = shop.run()
    assert item.state == "completed" and shop.verdicts(item.id)[-1] == ("c", "pass")


def test_files_pass_from_step_to_step_with_their_diff(shop):
    roles = {"a": sh("echo one > notes; touch gone"), "b": sh("echo two >> notes; rm gone")}
    desk = shop.configure(roles, {"a": {"on_pass": "b"}, "b": {}})
    report = desk.work.report(shop.run().id)
    assert [change[:2] for change in report.work[1].files] == [
        ("gone", "deleted"),
        ("notes", "changed"),
    ]
    assert b" one\n+two\n" in desk.work.diff(report.work[1])
    (saved,) = desk.work.save_files(report, shop.outside)
    assert saved.read_text() == "one\ntwo\n"
    assert list(folders.Folder(desk.workspace.root, "1").root.parent.iterdir()) == []


def test_a_link_that_a_role_leaves_is_not_followed(shop):
    (shop.outside / "private").write_text("not for roles")
    desk = shop.configure(
        {"make": sh(f"ln -s {shop.outside}/private a; ln -s {shop.outside} b; mkfifo c")}, ONE
    )
    assert desk.work.evidence(shop.run().id)[0].files == []


def test_a_launcher_goes_before_the_command(shop):
    shop.configure({"make": sh("echo $WHERE", launcher=["env", "WHERE=elsewhere"])}, ONE)
    assert shop.printed(shop.run().id) == b"elsewhere\n"


@needs_landlock
def test_a_role_reaches_neither_the_database_nor_the_key_whatever_it_is_granted(shop):
    root, key = shop.desk.workspace.root, private.root() / "keys/signing.pem"
    tries = [
        f"head -c1 {path}" for path in (key, root / "triagedesk.db", root / "triagedesk.db-wal")
    ]
    tries += [
        f"echo >> {root}/triagedesk.toml",
        f"touch {shop.outside}/a",
        f"touch {root}/knowledge/a",
    ]
    script = "; ".join(
        f"if ({each}) >/dev/null 2>&1; then echo 1; else echo 0; fi" for each in tries
    )
    shop.configure({"make": sh(script, write=["."], read=[".", str(key)])}, ONE)
    assert shop.printed(shop.run().id).split() == [b"0"] * 5 + [b"1"]
    assert key.exists()


@needs_landlock
def test_a_role_cannot_read_a_backup_but_can_read_what_lies_beside_it(shop):
    backup, aside = shop.outside / "team.db", shop.desk.workspace.root / "replaced-2024.db"
    shop.desk.backups.write(backup)
    rotated = backup.rename(shop.outside / "team.db.1")
    shop.desk.backups.write(backup)
    for path in (aside, beside := shop.outside / "notes.txt"):
        path.write_text("x")
    shop.configure({"make": sh(reading(backup, rotated, aside, beside))}, ONE)
    assert shop.printed(shop.run().id).split() == [b"1", b"1", b"1", b"0"]


def reading(*paths):
    return f"for f in {' '.join(map(str, paths))}; do head -c1 $f >/dev/null 2>&1; echo $?; done"


@needs_landlock
@pytest.mark.parametrize(("granted", "status"), [([], b"1"), (["inbox", "old", "runs"], b"0")])
def test_a_role_reads_no_other_items_files_unless_granted(shop, reopen, granted, status):
    paths = [shop.desk.workspace.root / each for each in ("inbox/b.md", "old/c.md", "runs/d.md")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("# Another matter")
    roles = {"make": sh(reading(*paths), read=granted)}
    settings = shop.configure(roles, ONE).workspace.config_path.read_text()
    shop.desk = reopen(f'{settings}\n[inbox]\narchive = "old"\n')
    assert shop.printed(shop.run().id).split() == [status] * 3


@needs_landlock
def test_a_role_gets_its_inbox_file_as_it_came_whatever_has_its_name_now(shop):
    show = "import json, sys; print(open(json.load(sys.stdin)['source_path']).read())"
    role = {"command": [sys.executable, "-c", show], "side_effects": False}
    desk = shop.configure({"make": role}, ONE)
    (path := desk.workspace.inbox / "a.md").write_text(text := f"# Export is cut short\n\n{BODY}")
    desk.intake.add([path])
    path.unlink()
    path.symlink_to(desk.workspace.database)
    desk.decisions.correct([1], "bug")
    desk.work.run()
    assert shop.printed(1).decode().strip() == text


@needs_landlock
def test_a_backup_or_an_archive_hides_no_folder_that_holds_the_workspace(shop, reopen):
    root = shop.desk.workspace.root
    shop.desk.backups.write(root.with_name(root.name[:-1]))
    (notes := root / "notes.txt").write_text("x")
    settings = shop.configure({"make": sh(reading(notes))}, ONE).workspace.config_path.read_text()
    shop.desk = reopen(f'{settings}\n[inbox]\narchive = ".."\n')
    assert shop.printed(shop.run().id).split() == [b"0"]


@needs_landlock
@pytest.mark.parametrize(("read", "state"), [([], "rejected"), (["~/.ssh"], "completed")])
def test_credentials_are_hidden_unless_granted(shop, monkeypatch, read, state):
    (shop.outside / ".ssh").mkdir()
    (shop.outside / ".ssh/id").write_text("made by this test")
    shop.configure({"make": sh(f"cat {shop.outside}/.ssh/id", read=read, retries=0)}, ONE)
    number = shop.accept()
    monkeypatch.setenv("HOME", str(shop.outside))
    shop.desk.work.run()
    assert shop.item(number).state == state


def test_without_confinement_commands_wait_until_the_operator_opts_out(shop, monkeypatch, caplog):
    monkeypatch.setattr(confinement, "OLDEST_VERSION", 10_000)
    shop.configure({"make": sh("true")}, ONE, confine=True)
    item = shop.run()
    assert shop.statuses(item.id) == [("make", "ready")]
    assert "confine = false" in shop.waiting(item.id) and "cannot be confined" in caplog.text
    shop.configure({"make": sh("true")}, ONE, confine=False).work.run()
    assert shop.item(item.id).state == "completed"


def test_a_flood_starts_only_the_hours_runs_and_the_urgent_first(shop):
    desk = shop.configure({"make": sh("true")}, ONE, runs_per_hour=2)
    ids = [shop.accept(type=type) for type in ("user-signal", "bug", "user-signal", "bug")]
    desk.work.run()
    desk.work.run()
    assert [shop.item(each).state for each in ids] == ["validated", "completed"] * 2
    assert (desk.work.status().queued, desk.work.status().runs_last_hour) == (2, 2)
    assert "hourly limit" in shop.waiting(ids[0])


def test_a_role_keeps_to_its_own_rate(shop):
    desk = shop.configure({"make": sh("true", per_hour=1)}, ONE)
    shop.run()
    assert "limit of 1 tasks an hour" in shop.waiting(shop.run().id)
    (role,) = desk.work.status().roles
    assert (role.last_hour, role.waiting) == (1, 1)


def test_each_task_runs_once_among_several_workers(shop, reopen):
    note = f"echo $TRIAGEDESK_ITEM$TRIAGEDESK_STEP >> {shop.outside}/starts"
    shop.configure({"*": sh(note, write=[str(shop.outside)])}, {"a": {"on_pass": "b"}, "b": {}})
    ids = [shop.accept() for _ in range(4)]
    workers = [threading.Thread(target=reopen().work.run) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for worker in workers:
            step(worker)
    assert sorted(starts(shop)) == [f"{number}{step}" for number in ids for step in "ab"]
    assert shop.desk.store.value("select count(*) from receipts") == 4


@pytest.mark.parametrize("side_effects", [False, True])
def test_a_killed_workers_task_is_taken_up_again_only_without_side_effects(shop, side_effects):
    desk = shop.configure({"make": hangs_once(shop, side_effects=side_effects)}, ONE)
    number = shop.accept()
    code = f"from triagedesk import Desk; Desk.open({str(desk.workspace.root)!r}).work.run()"
    with subprocess.Popen([sys.executable, "-c", code]) as worker:
        until(lambda: starts(shop))
        desk.work.run()
        assert [each.process for each in desk.work.status().workers] == [str(worker.pid)]
        worker.kill()
    desk.work.run()
    if side_effects:
        assert (len(starts(shop)), shop.item(number).waiting_on) == (1, "owner")
        assert "may have had its effect" in shop.waiting(number)
        desk.work.retry(number)
        desk.work.run()
    assert (len(starts(shop)), shop.item(number).state) == (2, "completed")


def test_a_worker_that_lost_its_lease_gives_no_evidence(shop, reopen):
    desk = shop.configure({"make": hangs_once(shop)}, ONE)
    number = shop.accept()
    with working(desk):
        until(lambda: starts(shop))
        desk.store.execute("update tasks set lease_until = 1, worker = 'elsewhere 1 x'")
        reopen().work.run()
        until(lambda: shop.item(number).closed and not alive(starts(shop)[0]))
    assert shop.statuses(number) == [("make", "cancelled"), ("make", "passed")]
    assert len(desk.work.evidence(number)) == 1


def test_stopping_the_worker_ends_its_command_and_frees_the_task(shop):
    desk = shop.configure({"make": hangs_once(shop)}, ONE)
    number = shop.accept()
    with working(desk):
        until(lambda: starts(shop))
    assert not alive(starts(shop)[0])
    assert shop.statuses(number) == [("make", "cancelled"), ("make", "ready")]


def test_output_can_be_followed_and_cancelling_ends_the_command(shop, reopen):
    desk = shop.configure({"make": sh("echo $$; sleep 100")}, ONE)
    number = shop.accept()
    with working(desk):
        pid = until(lambda: shop.printed(number))
        reopen().work.cancel(number)
        until(lambda: not alive(pid))
    desk.work.run()
    assert shop.statuses(number) == [("make", "cancelled")]
    assert (shop.item(number).state, shop.item(number).waiting_on) == ("validated", "owner")


@pytest.mark.parametrize(
    ("decide", "status"),
    [
        (lambda decisions: decisions.reject([1]), "rejected"),
        (lambda decisions: decisions.done([1], "Did it by hand"), "done"),
        (lambda decisions: decisions.undo(), "inbox"),
    ],
)
def test_a_decision_takes_an_item_out_of_work(shop, decide, status):
    desk = shop.configure({"make": sh("true")}, ONE)
    desk.work.start(shop.accept())
    decide(desk.decisions)
    desk.work.run()
    assert (shop.item(1).status, shop.statuses(1)) == (status, [("make", "cancelled")])


@pytest.mark.parametrize(("side_effects", "times"), [(False, 2), (True, 1)])
def test_an_edit_restarts_work_unless_it_has_had_side_effects(shop, side_effects, times):
    steps = {"make": {"on_pass": "by hand"}, "by hand": {}}
    desk = shop.configure({"make": sh("true", side_effects=side_effects)}, steps)
    item = shop.run(external_id="E-1")
    desk.intake.take([Record(item.title, f"{BODY} Sorted, too.", external_id="E-1")], "tests")
    desk.work.run()
    assert shop.verdicts(item.id) == [("make", "pass")] * times


def test_undoing_a_decision_does_not_repeat_side_effects(shop):
    desk = shop.configure(
        {"make": sh("true", side_effects=True)}, {"make": {"on_pass": "b"}, "b": {}}
    )
    item = shop.run()
    desk.decisions.reject([item.id])
    desk.decisions.undo()
    desk.work.run()
    assert shop.verdicts(item.id) == [("make", "pass")]
    assert "task retry" in shop.waiting(item.id)


def test_rejected_work_can_be_retried_and_keeps_its_history(shop):
    shop.configure({"make": sh("exit 1", retries=0)}, ONE)
    item = shop.run()
    desk = shop.configure({"make": sh("true")}, ONE)
    desk.work.retry(item.id)
    desk.work.run()
    assert shop.verdicts(item.id) == [("make", "error"), ("make", "pass")]
    with pytest.raises(Refused, match="closed"):
        desk.work.retry(item.id)


def test_a_cron_slot_fires_once_and_missed_ones_do_not_pile_up(shop, reopen):
    request = "List the dependencies of the export service that are more than a year old"
    graph = {"query": "label:none", "cron": "0 3 1 1 *", "request": request}
    desk = shop.configure({"make": sh("true")}, ONE, graph)
    desk.work.run()
    assert desk.items.count("is:any") == 0
    for each in (desk, reopen()):
        each.requests.fire_cron(datetime.now(UTC) + timedelta(days=1000))
    desk.work.run()
    (item,) = desk.items.list("is:any")
    assert (item.title, item.state) == (request, "completed")
    assert desk.work.status().triggers[0].next_at


def test_a_purged_item_is_not_brought_back_by_a_retry(shop, run):
    desk = shop.configure({"make": sh("exit 1", retries=0)}, ONE)
    assert run("purge", shop.run().id, "--yes").code == 0
    with pytest.raises(Refused, match="purged"):
        desk.work.retry(1)


@needs_landlock
def test_a_role_that_fails_on_its_bounds_is_told_of_them(shop):
    shop.configure({"make": sh(f"touch {shop.outside}/note", retries=0)}, {"make": {}})
    assert "unless its `write` names more" in shop.run().reason


def test_status_says_which_work_is_waiting_for_a_person(shop):
    desk = shop.configure({"engineer": sh("true"), "security": sh("true")})
    shop.accept()
    shop.accept("Broken", "")
    shop.accept(type="security")
    desk.work.run()
    for_person, unapproved, terse = desk.work.status().held_up
    assert for_person.startswith("item 1: ") and "is for a person" in for_person
    assert unapproved.startswith("item 3 needs approval")
    assert terse.startswith("item 2 says too little")


def test_a_run_under_a_clock_that_was_ahead_stops_neither_cron_nor_work(shop):
    graph = {"query": "label:none", "cron": "0 3 * * *", "request": "List the old dependencies"}
    desk, now = shop.configure({"make": sh("true")}, ONE, graph), datetime.now(UTC)
    desk.requests.fire_cron()
    desk.requests.fire_cron(now + timedelta(days=365))
    desk.work.run()
    for table in ("runs", "tasks"):
        desk.store.execute(f"update {table} set started_at = started_at + 365 * 86400")
    assert desk.work.status().runs_last_hour == 0
    for days in (0, 1, 365):
        desk.requests.fire_cron(now + timedelta(days=days))
    assert desk.items.count("is:any") == 2
