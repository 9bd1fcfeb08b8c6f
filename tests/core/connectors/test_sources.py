import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from triagedesk.core.base.errors import UsageError
from triagedesk.storage import clock, sources

ISSUES = 'print(\'[{"number": 1, "title": "Export fails"}]\')'
COUNTED = "open('runs', 'a').write('x'); "


def source(code, more=""):
    command = json.dumps([sys.executable, "-c", code])
    return f'[sources.tracker]\ncommand = {command}\ncron = "0 0 1 1 *"\n{more}'


def last_ran(desk, when):
    with desk.store.write():
        sources.save(desk.store, [sources.SourceRun("tracker", when)])


def runs(desk):
    return len((desk.workspace.root / "runs").read_text())


def test_output_is_taken_in_and_polling_again_adds_nothing(reopen):
    desk = reopen(source(ISSUES))
    assert desk.sources.run_due().added == 1
    again = desk.sources.run("tracker")
    assert (again.added, again.unchanged, desk.items.get(1).source) == (0, 1, "tracker")


def test_many_missed_slots_run_once(reopen):
    desk = reopen(source(COUNTED + ISSUES))
    last_ran(desk, "2001-06-01T00:00:00Z")
    desk.sources.run_due()
    reopen().sources.run_due()
    assert runs(desk) == 1


def test_of_several_processes_one_runs_the_slot(reopen):
    desks = [reopen(source(COUNTED + ISSUES)), reopen(), reopen()]
    with ThreadPoolExecutor() as pool:
        added = sum(pool.map(lambda desk: desk.sources.run_due().added, desks))
    assert (added, runs(desks[0])) == (1, 1)


def test_a_slot_whose_process_died_is_run_when_its_hold_ends(reopen):
    desk = reopen(source(ISSUES))
    for held_until, added in ((clock.after(timedelta(minutes=5)), 0), ("2001-01-01T00:00:00Z", 1)):
        with desk.store.write():
            sources.save(desk.store, [sources.SourceRun("tracker", held_until=held_until)])
        assert desk.sources.run_due().added == added


def test_a_run_cut_short_by_a_shutdown_is_still_owed(reopen):
    desk, stop = reopen(source(COUNTED + "import time; time.sleep(99)")), threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(desk.sources.run_due, stop)
        while not (desk.workspace.root / "runs").exists() and not running.done():
            stop.wait(0.02)
        stop.set()
    (status,) = desk.sources.status()
    assert (running.result().failed, status.ran_at, status.running) == (0, None, False)


def test_a_failing_source_is_listed_until_it_succeeds_and_its_output_is_not_taken(reopen, run):
    desk = reopen(source(ISSUES + "; raise SystemExit('rate limit reached')"))
    assert (desk.sources.run_due().failed, desk.items.list("is:any")) == (1, [])
    assert "rate limit reached" in run("sources").out
    assert [each.kind for each in desk.failures.all()] == ["source"]
    desk = reopen(source(ISSUES))
    assert (desk.failures.retry().added, desk.failures.all()) == (1, [])


def test_a_source_that_hangs_is_stopped(reopen):
    desk = reopen(source("import time; time.sleep(99)", "timeout = 0.2"))
    assert "timed out" in desk.sources.run_due().failures[0].error


def test_no_output_is_no_failure(reopen):
    assert reopen(source("print()")).sources.run_due().failed == 0


def test_a_source_can_name_its_format_and_columns(reopen, run):
    reopen(source("print('Was'); print('Kasse defekt')", 'format = "csv"\ntitle = "Was"'))
    assert run("sources", "--run", "tracker", "--json").json["added"] == 1
    assert run("sources", "--run", "other").code == 2


def test_a_command_that_others_could_have_written_waits_for_trust(reopen):
    desk = reopen(source(ISSUES))
    desk.workspace.root.chmod(0o777)
    desk.workspace.config_path.chmod(0o666)
    assert "trust" in desk.sources.run_due().failures[0].error
    desk.trust.grant(desk.trust.pending())
    assert (desk.sources.run_due().added, desk.sources.failed()) == (1, [])


def test_a_wrong_schedule_names_its_setting(reopen):
    with pytest.raises(UsageError, match=r"sources\.tracker\.cron"):
        reopen('[sources.tracker]\ncommand = ["true"]\ncron = "hourly"')


def test_a_run_under_a_clock_that_was_ahead_holds_up_no_later_one(reopen):
    desk, then = reopen(source(COUNTED + ISSUES)), "2999-01-01T00:00:00Z"
    with desk.store.write():
        sources.save(desk.store, [sources.SourceRun("tracker", then, held_until=then)])
    desk.sources.run_due(), desk.sources.run_due()
    assert runs(desk) == 1


def test_a_failure_does_not_quote_the_commands_credential(reopen):
    desk = reopen(source("exit('cannot reach https://bot:' + 'Hunter2Pass@example.com/x')"))
    (failure,) = desk.sources.run_due().failures
    assert "bot:[redacted" in failure.error and "Hunter2" not in failure.error
