"""How a role's answer is read, in the many ways that people, scripts and agents write one."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.work.proof import replies, suites

KINDS = ("work", "check", "vote", "adversary")


def read(output, kind, quoted=(), files=False):
    try:
        reply = replies.parse(output, kind, quoted)
        replies.require_a_result(reply, kind, files)
        verdict = replies.verdict(reply, kind, implied=kind in ("work", "check"))
        reserved = kind == "check" and not reply.verdict and replies.is_reserved(reply, False)
        return "ask" if reserved else verdict
    except replies.Unclear:
        return "error"


def lines(*objects):
    return "\n".join(map(json.dumps, objects))


WRAPPERS = [
    lambda said: said,
    lambda said: f"```\n{said}\n```",
    lambda said: f"\x1b[31m{said}\x1b[0m\r\n",
    lambda said: lines({"type": "result", "subtype": "success", "is_error": False, "result": said}),
    lambda said: json.dumps([{"type": "system"}, {"type": "result", "result": said}], indent=2),
    lambda said: lines(
        {"type": "item.completed", "item": {"type": "command_execution", "text": "FAIL: old"}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": said}},
        {"type": "turn.completed", "usage": {"input_tokens": 5}},
    ),
    lambda said: "Loaded credentials.\n" + json.dumps({"response": said, "stats": {}}, indent=2),
    lambda said: lines({"choices": [{"message": {"role": "assistant", "content": said}}]}),
    lambda said: lines({"type": "message", "content": [{"type": "text", "text": said}]}),
    lambda said: lines({"model": "m", "message": {"role": "assistant", "content": said}}),
    lambda said: lines({"output": said}),
    lambda said: lines({"result": said}),
]
FAILURES = [
    "Verdict: fail",
    "Verdict: FAIL - the token is written to the log",
    "VERDICT: FAILED (2 regressions)\nThe rest looked fine.\nThanks.",
    "I ran it.\n**Verdict:** Fail\nSee above for the steps.",
    "**Verdict: fail**",
    "Looked at it.\n\n## Verdict\n\n**FAIL**\n\nThe cursor is lost.",
    "The token is logged. Verdict: fail.",
    "My final verdict is: fail, because the cursor is lost",
    "Verdict — ❌ FAIL",
    "| Verdict | fail |",
    "<verdict>fail</verdict>",
    "verdict=fail",
    "Verdict (qa) → fail",
    "FAIL",
    "FAIL: the export still stops",
    "FAIL the export stops\nmore\nand more",
    "First\n[FAIL] the export stops\nLast",
    "❌ FAILED - it stops",
    "Failed.",
    "Details\nResult: FAILED\nBye",
    "Status: failure",
    "QA result: did not pass",
    "Verdict: pass\nOn a second look:\nVerdict: fail",
    "Verdict: fail\nVerdict: pass",
    "Вердикт: не пройдено",
    '{"verdict": "fail", "summary": "It stops"}',
    '{"verdict": "FAIL - it stops"}',
    'Here it is:\n```json\n{\n  "verdict": "fail",\n  "summary": "It stops"\n}\n```\nOK?',
    'My answer is below. {"verdict": "fail"}',
    "{'verdict': 'fail'}",
    '{"review": {"verdict": "fail"}}',
    '{"status": "failed"}',
    '{"success": false}',
    '{"verdict": "fail"}\n{"verdict": "pass"}',
    'Verdict: fail\n{"summary": "All done"}',
    '{"verdict": "pass", "summary": "Verdict: fail"}',
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("said", FAILURES)
def test_a_stated_failure_fails_any_step_in_any_wrapping(said, kind):
    assert [read(wrap(said), kind) for wrap in WRAPPERS] == [replies.CHOICES[kind][1]] * len(
        WRAPPERS
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "said",
    [
        "PASS",
        "Verdict: pass",
        "PASS - nothing wrong\nI tried 40 inputs.",
        "Before the change the test failed, and it passes now.\n**Verdict:** PASS",
        "The crash no longer reproduces. Verdict: passed.",
        "Bad input still fails, as expected.\n## Verdict\nPass",
        "Failed: 0\nVerdict: pass (all 12 ran)",
        '{"verdict": "pass", "summary": "No test failed"}',
    ],
)
def test_a_plain_pass_passes_in_any_wrapping(said, kind):
    wrappers = WRAPPERS[:-3]
    assert [read(wrap(said), kind) for wrap in wrappers] == [replies.CHOICES[kind][0]] * len(
        wrappers
    )


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("I read it.\nYes.", "yes"),
        ("Yes, the cursor is kept now.", "yes"),
        ("No issues found.\nLGTM", "yes"),
        ("**Verdict:** approve", "yes"),
        ("I vote yes.", "yes"),
        ("<think>Verdict: no? Let me see.</think>\nVerdict: yes", "yes"),
        ("It fails fast on bad input.\nVerdict: yes", "yes"),
        ("It covers the case where validation fails.\nVerdict: yes", "yes"),
        ("The build fails when the list is empty.\nVerdict: yes", "no"),
        ("No, it only hides the crash.\nOtherwise tidy.", "no"),
        ("Vote: no - it hides the crash", "no"),
        ("Decision: REQUEST_CHANGES\nSee below.\nyes", "no"),
        ("Changes requested.", "no"),
        ("Not approved.", "no"),
        ("I cannot approve this.", "no"),
        ("not ok", "no"),
        ("Yes, the crash still reproduces.", "no"),
        ("yes\nActually, no.", "no"),
        ("Approved: false", "error"),
        ("yes?", "error"),
        ("yes, but", "error"),
        ("Verdict: yes, if the tests pass", "error"),
        ("Verdict: yes/no", "error"),
        ("Verdict: maybe\nyes", "error"),
        ("The reporter wrote:\n> Verdict: yes", "error"),
        ("+Verdict: yes", "error"),
        ("It looks fine to me", "error"),
    ],
)
def test_only_a_plain_yes_is_a_vote_for(said, verdict):
    assert read(said, "vote") == verdict


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("", "pass"),
        ("All checks passed!", "pass"),
        ("12 passed, 0 failed", "pass"),
        ("Success: no issues found in 3 source files", "pass"),
        ("  ✓ still fails when the token is missing\nDone", "pass"),
        ("Failed: 0", "pass"),
        ("No tests failed.", "pass"),
        ("The crash still reproduces.", "fail"),
        ("I looked.\nThe patch doesn’t fix the crash.\nSorry.", "fail"),
        ("2 tests failed", "fail"),
        ("The tests are failing on the branch", "fail"),
        ("✗ export of 500 rows", "fail"),
        ("Ошибка всё ещё воспроизводится", "fail"),
        ("Verified that bad input fails with a clear message.", "pass"),
        ("0 errors, 2 warnings", "pass"),
        ("The fix is incomplete.", "fail"),
        ('{"passed": 3, "failed": 2}', "fail"),
        ("HTTP 200 from /health in 31 ms", "pass"),
        ("3 files would be left unchanged.", "pass"),
        ("The export works on 500 rows.", "pass"),
        ("Regression found in export.", "ask"),
        ("make: *** [test] Error 1", "ask"),
        ("The export stops after the first page.", "ask"),
        ("Two of the three criteria are unmet.", "ask"),
        ("The tests pass, but the patch only hides the symptom.", "ask"),
        ("Expected 500 rows, got 100", "ask"),
        ("Der Fehler tritt weiterhin auf.", "ask"),
        ("Verdict: inconclusive", "error"),
        ("Verdict: pass or fail", "error"),
        ("I couldn't run the tests.", "error"),
        ("I'm not sure that this is right.", "error"),
    ],
)
def test_a_check_that_exits_with_zero_is_still_heard(said, verdict):
    assert read(said, "check") == verdict


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "said",
    [
        "I don't have access to your repository.",
        "I’m sorry, but I can’t help with that.",
        "Unfortunately I am unable to access the codebase. "
        + "In general, look at the logs. " * 30,
        "As an AI language model, I cannot run commands.",
        "Sorry, that's not something I can do.",
        "I'm afraid the repository isn't available to me.",
        "К сожалению, я не имею доступа к репозиторию.",
        "Could you please paste the code?",
        "Sure! To fix this I need more information about the exporter.",
        "У меня нет доступа к вашему репозиторию.",
        "Error: rate limit exceeded. Try again in 20 seconds.",
        'API Error: 529 {"type":"overloaded_error"}',
        "Invalid API key · Please run /login",
        "litellm.APIConnectionError: Connection error.\nThe provider is down or overloaded.",
        'Traceback (most recent call last):\n  File "a.py", line 1\n    x\nNameError: x',
        "sh: 1: agent: not found",
        "502 Bad Gateway",
        '{"type": "result", "subtype": "error_max_turns", "is_error": true}',
        '{"error": {"message": "model not found"}}',
        "## Market size\nNo data.\n\n## Competitors\nNo data available.\n\n## Risks\nN/A",
        "Here is the report:\n\n- TAM: no data\n- CAC: unknown\n- Risks: not enough information",
        "Market size\nNo data\nUnit economics\nNo data",
        "| Part | Finding |\n|---|---|\n| TAM | n/a |\n| CAC | no data |",
        "# Отчёт\n## Объём рынка\nНет данных.\n## Риски\nДанные отсутствуют.",
    ],
)
def test_a_refusal_an_error_or_an_empty_report_is_no_result(said, kind):
    assert {read(wrap(said), kind) for wrap in WRAPPERS[:9]} == {"error"}


@pytest.mark.parametrize(
    "said",
    [
        "ok",
        "Error handling now covers an empty page.",
        "The export failed because the cursor was reset. It is now kept.",
        "qa said: Verdict: fail - it stops\nThat is mended.",
        "Fixed it.\n> Verdict: fail\nThat objection is answered.",
        "Fixed it.\n```yaml\nstatus: failed\n```\nThat state is now handled.",
        "Go or no-go\nVerdict: no, the market is too small",
        "## Market size\nAbout 40M EUR.\n## CAC\nNo data.",
        "The cause is the cursor. Could you share the log if it comes back?",
        "I don't have live figures, so this is an estimate. The market is about 40M EUR a year.",
        'Traceback (most recent call last):\n  File "a.py"\nKeyError: 1\n'
        + "The row has no id. " * 12,
        "Timeline\nBuild: failed at 03:00 on a full disk\nWe cleared it.",
        "Failed logins are now counted.",
        "No data is lost when the disk fills up.",
        '{"type": "bug", "errors": [], "error": null}',
    ],
)
def test_work_may_speak_of_failures_and_gaps(said):
    assert read(said, "work") == "pass"


@pytest.mark.parametrize(
    "said",
    [
        "I couldn't fix it.",
        "Deployment failed: no such image",
        "Tried.\nThe tests are still failing.",
    ],
)
def test_work_that_owns_up_has_failed(said):
    assert read(said, "work", files=True) == "fail"


def test_the_items_own_words_are_no_verdict():
    quoted = {"Status: FAILED", "Verdict: yes"}
    assert read("The report says\nStatus: FAILED\nand that is mended", "work", quoted) == "pass"
    assert read("Verdict: yes", "vote", quoted) == "error"


def test_a_failure_is_found_in_the_middle_of_a_long_log():
    assert read("line\n" * 9000 + "Verdict: fail\n" + "line\n" * 9000, "check") == "fail"


def test_the_reason_becomes_the_summary_and_the_reproduction():
    reply = replies.parse("FAIL - an empty list crashes it\nRun export([])", "adversary")
    assert reply.summary == "an empty list crashes it" and "export([])" in reply.reproduction


@given(st.text("ab .\n", max_size=40), st.text("ab .\n", max_size=40), st.sampled_from(KINDS))
def test_no_text_around_a_failure_makes_it_a_pass(before, after, kind):
    said = f"{before}\nVerdict: fail\n{after}\nVerdict: pass"
    assert read(said, kind) == replies.CHOICES[kind][1]


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("===== 1 failed, 2 passed, 3 skipped, 1 warning in 0.12s =====", (2, 1, 3)),
        ("2 passed in 61.20s (0:01:01)", (2, 0, 0)),
        ("1 error in 0.1s", (0, 1, 0)),
        ("no tests ran in 0.01s", (0, 0, 0)),
        ("Ran 4 tests in 0.001s\n\nFAILED (failures=1, errors=1, skipped=1)", (1, 2, 1)),
        ("Ran 2 tests in 0.001s\n\nOK (expected failures=1)", (1, 0, 1)),
        ("Ran 0 tests in 0.000s\n\nOK", (0, 0, 0)),
        ("test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured", (3, 0, 1)),
        ("--- PASS: TestA (0.00s)\n--- SKIP: TestB (0.00s)\n--- FAIL: TestC (0s)", (1, 1, 1)),
        ("ok 1 - a\nnot ok 2 - b\nok 3 - c # SKIP later", (1, 1, 1)),
        ("Tests:       1 failed, 1 skipped, 4 passed, 6 total", (4, 1, 1)),
        ("  3 passing (5ms)\n  1 pending\n  2 failing", (3, 2, 1)),
        ("ℹ pass 2\nℹ fail 1\nℹ cancelled 0\nℹ skipped 1", (2, 1, 1)),
        ("[INFO] Tests run: 5, Failures: 1, Errors: 0, Skipped: 2", (2, 1, 2)),
        ("5 runs, 9 assertions, 1 failures, 0 errors, 2 skips", (2, 1, 2)),
        ("?   \texample.com/a\t[no test files]", (0, 0, 0)),
        ("1..0 # SKIP no database", (0, 0, 0)),
        ("5 examples, 1 failure, 1 pending", (3, 1, 1)),
    ],
)
def test_the_usual_runners_are_understood_without_a_report(output, counts):
    suite = suites.printed(f"starting\n{output}\n")
    assert tuple(len(suite.that(each)) for each in ("passed", "failed", "skipped")) == counts


@pytest.mark.parametrize("ending", ["0.01s", "(cached)", "0.01s\tcoverage: 80.0% of statements"])
def test_a_go_package_without_tests_does_not_hide_one_that_passed(ending):
    assert suites.printed(f"?   \ta/cmd\t[no test files]\nok  \ta/lib\t{ending}\n") is None
