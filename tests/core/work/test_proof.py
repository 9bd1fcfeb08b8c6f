"""A fix is proved against its base, with real git and real test runners."""

import sys

import pytest

from tests.workshop import git, needs_landlock, sh

CODE = "def double(n):\n    return n + 2\n"
TESTS = """import unittest
from calc import double

class Double(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), 4)

    def test_type(self):
        self.assertIsInstance(double(2), int)
"""
FIX = "sed -i 's/n + 2/n * 2/' calc.py"
BREAK = "sed -i 's/n + 2/9/' calc.py"
SKIP = "sed -i 's/    def test_two/    @unittest.skip(\"later\")\\n&/' test_calc.py"
PYTEST = [
    sys.executable,
    "-m",
    "pytest",
    "-q",
    "-p",
    "no:cacheprovider",
    "--disable-plugin-autoload",
]
UNITTEST = [sys.executable, "-m", "unittest"]
CHECKED = {"make": {"on_pass": "tests"}, "tests": {"kind": "check"}}


def new_test(given, expected):
    added = f"    def test_new(self):\\n        self.assertEqual(double({given}), {expected})\\n"
    return f"printf '{added}' >> test_calc.py"


def without(test):
    return f"sed -i '/def {test}/,+1d' test_calc.py"


def commit(app, files):
    for name, text in files.items():
        (app / name).parent.mkdir(parents=True, exist_ok=True)
        (app / name).write_text(text)
    git(app, "add", ".")
    git(app, "commit", "-m", "More")


@pytest.fixture
def app(shop):
    commit(folder := shop.repository(), {"calc.py": CODE, "test_calc.py": TESTS})
    return folder


def work(shop, *edits, tests=None, roles=None, **settings):
    tests = {"side_effects": False, **(tests or {"command": UNITTEST})}
    shop.configure(
        {"make": sh("; ".join(edits)), "tests": tests, **(roles or {})}, CHECKED, **settings
    )
    return shop.run()


def changed(shop):
    return [each.path for each in shop.desk.work.report(1).changed]


@pytest.mark.parametrize("runner", [PYTEST, UNITTEST], ids=["pytest", "unittest"])
@pytest.mark.parametrize(
    ("edits", "objection"),
    [
        ([FIX, new_test(3, 6)], None),
        ([FIX, new_test(2, 4)], "no new test fails without the change"),
        ([new_test(2, 4)], "no new test fails without the change"),
        ([BREAK, SKIP], "no longer ran"),
        ([BREAK, without("test_two")], "went missing"),
        ([BREAK, "sed -i 's/assertEqual(double(2), 4)/assertTrue(1)/' test_calc.py"], "edited"),
    ],
)
def test_a_change_cannot_get_round_the_tests(shop, app, runner, edits, objection):
    item = work(shop, *edits, tests={"command": runner})
    assert item.state == ("rejected" if objection else "completed")
    assert (objection or "") in (item.reason or "")


def test_the_findings_name_the_test_that_proves_the_fix(shop, app, run):
    work(shop, FIX, new_test(3, 6), tests={"command": PYTEST})
    shown = run("evidence", 1).out
    assert "calc.py +1 -1" in shown and "nobody reviewed it" in shown
    assert "1 failed without the change and now pass: test_new" in shown


def test_a_test_of_a_new_function_fails_on_the_base_by_not_loading(shop, app):
    test = "printf 'from calc import half\\ndef test_half(): assert half(4) == 2' > test_half.py"
    work(shop, "echo 'def half(n): return n / 2' >> calc.py", test, tests={"command": PYTEST})
    assert shop.desk.work.evidence(1)[-1].compared["proving"] == ["test_half::test_half"]


@pytest.mark.parametrize(
    "edits",
    [
        ["echo '# fixed' >> calc.py"],
        [FIX, "printf '    @unittest.skip(\"x\")\\n' >> test_calc.py", new_test(3, 6)],
        [BREAK, "sed -i 's/, 4)/, 9)/' test_calc.py"],
    ],
    ids=["no test", "a skipped test", "a test edited to fit"],
)
def test_a_fix_that_no_test_proves_and_nobody_reviewed_waits_for_a_person(shop, app, edits):
    assert not work(shop, *edits, tests={"command": PYTEST}).closed
    assert "no new test was seen to fail without the change" in shop.waiting(1)


def test_a_reviewed_fix_with_no_test_says_that_none_proves_it(shop, app):
    roles = {"*": sh(FIX), "qa": sh(" ".join(UNITTEST)), "reviewer": sh("echo yes")}
    shop.configure(roles, coverage=False)
    assert shop.run().state == "completed"
    gaps = shop.desk.completion.receipt(1).receipt.not_checked
    assert "no test was seen to fail without the change" in gaps


def test_a_new_conftest_cannot_turn_a_failure_into_a_pass(shop, app):
    forge = "echo 'import calc; calc.double = lambda n: 4' > conftest.py"
    item = work(shop, BREAK, forge, tests={"command": PYTEST})
    assert "passed only by being edited: test_two" in item.reason


def test_a_feature_needs_no_test_that_fails_on_the_base(shop, app):
    shop.configure({"make": sh(FIX), "tests": sh(" ".join(UNITTEST))}, CHECKED)
    assert shop.run(type="requirement").state == "completed"


def test_an_assertion_taken_out_of_a_passing_test_is_pointed_out(shop, app):
    work(shop, FIX, new_test(3, 6), "sed -i 's/self.assertIsInstance.*/pass/' test_calc.py")
    assert "removes assertions" in " ".join(shop.desk.completion.receipt(1).receipt.not_checked)


def test_a_check_that_does_not_disclaim_side_effects_runs_once(shop, app):
    shop.configure(
        {"make": sh(f"{FIX}; {new_test(3, 6)}"), "tests": {"command": UNITTEST}}, CHECKED
    )
    assert shop.printed(shop.run().id).count(b"Ran ") == 1
    assert "`side_effects = false`" in " ".join(shop.desk.work.report(1).not_checked)


def test_a_check_that_is_edited_to_print_passing_tests_is_for_a_person_to_confirm(shop, app):
    commit(app, {"check.sh": " ".join(UNITTEST)})
    work(shop, BREAK, "echo 'echo 2 passed in 0.1s' > check.sh", tests=sh("sh check.sh"))
    assert "edits check.sh, which is the check itself" in shop.waiting(1)


@pytest.mark.parametrize(("edit", "closed"), [("s/1.0/2.0/", True), ("s/jest/true/", False)])
def test_only_the_scripts_of_a_package_are_the_check_itself(shop, app, edit, closed):
    commit(
        app, {"package.json": '{"scripts": {"test": "jest ${A}"}, "dependencies": {"a": "1.0"}}'}
    )
    assert work(shop, f"sed -i {edit} package.json", tests=sh(": npm test")).closed == closed


def test_removing_a_passing_test_is_for_a_person_to_confirm(shop, app):
    item = work(shop, FIX, new_test(3, 6), without("test_type"), tests={"command": PYTEST})
    assert not item.closed and "removes 1 test: test_type" in shop.waiting(1)
    shop.desk.work.claims.confirm(1)
    assert shop.item(1).state == "completed" and shop.desk.audit.verify() == []


def test_a_check_with_side_effects_runs_once_and_the_diff_is_read_instead(shop, app):
    script = f"echo ran >> {shop.outside}/log; {' '.join(UNITTEST)}"
    item = work(shop, BREAK, SKIP, tests=sh(script, side_effects=True, write=[str(shop.outside)]))
    assert (shop.outside / "log").read_text() == "ran\n"
    assert not item.closed and "test_calc.py were edited" in shop.waiting(1)


@pytest.mark.parametrize("check", [sh("sh check.sh"), {"command": ["sh", "./check.sh"]}])
def test_a_change_to_the_check_itself_is_for_a_person_to_confirm(shop, app, check):
    commit(app, {"check.sh": "grep 'n \\* 2' calc.py"})
    assert not work(shop, "echo true > check.sh", tests=check).closed
    assert "edits check.sh, which is the check itself" in shop.waiting(1)


@pytest.mark.parametrize("script", ["{} | cat", "{} || true"])
def test_a_lost_exit_status_does_not_hide_a_failed_test(shop, app, script):
    assert work(shop, BREAK, tests=sh(script.format(" ".join(UNITTEST)))).gate == "check"


def test_a_check_exercises_the_worktree_though_the_project_is_installed_as_editable(shop):
    app = shop.repository()
    commit(app, {"src/calc/__init__.py": CODE, "pyproject.toml": "", "test_calc.py": TESTS})
    installed = f"import sys, unittest; sys.path.append('{app}/src'); unittest.main(None)"
    tests = {"command": [sys.executable, "-c", installed, "discover"]}
    item = work(shop, "sed -i 's/return.*/raise/' src/calc/__init__.py", tests=tests)
    assert (item.gate, "2 of 2 tests failed" in item.reason) == ("check", True)


@needs_landlock
def test_a_check_that_reads_the_users_own_copy_is_stopped(shop, app):
    item = work(shop, BREAK, tests=sh(f"cd {app} && {' '.join(UNITTEST)}", retries=0))
    assert (item.gate, "from your own checkout" in item.reason) == ("error", True)


@pytest.mark.parametrize("options", [[], ["--sparse-index"]])
def test_a_sparse_checkout_does_not_narrow_the_work(shop, app, options):
    commit(app, {"kept/a.txt": "a", "far/b.txt": "b"})
    git(app, "sparse-checkout", "set", *options, "kept")
    assert work(shop, "echo c >> far/b.txt", tests=sh("grep bc far/b.txt")).state == "completed"
    assert changed(shop) == ["far/b.txt"] and not (app / "far").exists()


@pytest.fixture
def library(shop, app):
    (folder := shop.outside / "library").mkdir()
    git(folder, "init")
    commit(folder, {"lib.txt": "shared\n"})
    git(app, "-c", "protocol.file.allow=always", "submodule", "add", folder, "vendor/lib")
    git(app, "commit", "-m", "Add the library")


def test_submodules_are_checked_out_and_stay_submodules(shop, app, library):
    assert work(shop, FIX, tests=sh("grep shared vendor/lib/lib.txt")).state == "completed"
    assert changed(shop) == ["calc.py"]


def test_a_change_inside_a_submodule_is_not_lost_in_silence(shop, app, library):
    assert "changed the submodule vendor/lib" in work(shop, "echo x > vendor/lib/lib.txt").reason


@pytest.mark.parametrize("make", [["clone", "--depth=1"], ["clone", "--bare"], ["worktree", "add"]])
def test_other_kinds_of_repository_can_be_worked_on(shop, app, make):
    other = shop.outside / "other"
    git(app, *make, *([f"file://{app}"] if make[0] == "clone" else []), other)
    item = work(shop, FIX, new_test(3, 6), "git commit -qam Mine", graph={"repository": str(other)})
    assert (item.reason, item.state, changed(shop)[0]) == (None, "completed", "calc.py")


def test_a_partial_clone_is_filled_in_as_needed(shop, app):
    commit(app, {"far/b.txt": "b"})
    git(app, "config", "uploadpack.allowFilter", "true")
    git(
        app, "clone", "--filter=blob:none", "--sparse", f"file://{app}", other := shop.outside / "o"
    )
    item = work(shop, FIX, tests=sh("grep b far/b.txt"), graph={"repository": str(other)})
    assert (item.reason, item.state) == (None, "completed")


def test_the_set_up_step_prepares_each_worktree_and_is_no_change(shop, app):
    install = "mkdir -p .venv/bin deps; cp /bin/true .venv/bin/tool; touch deps/a; date >> code.txt"
    roles = {"install": sh(install)}
    item = work(shop, "tool", FIX, tests=sh("tool && test -e deps/a"), roles=roles, setup="install")
    assert (item.state, changed(shop)) == ("completed", ["calc.py"])


def test_a_set_up_step_that_fails_is_an_error_and_no_verdict(shop, app):
    item = work(shop, FIX, roles={"install": sh("echo no network >&2; exit 1")}, setup="install")
    assert (item.gate, "could not be set up" in item.reason) == ("error", True)


def test_what_a_role_commits_is_its_change(shop, app):
    work(
        shop,
        "git switch -qc mine",
        FIX,
        "git commit -qam Mine",
        "git status -s | grep . && exit 1; :",
    )
    assert changed(shop) == ["calc.py"] and "mine" not in git(app, "branch")


@pytest.mark.parametrize("in_git", [True, False])
def test_an_agents_scratch_files_are_no_change(shop, in_git):
    script = "mkdir .claude; touch .claude/settings.local.json .aider.chat.history.md code.txt.orig"
    if in_git:
        shop.repository()
        script += "; echo '.aider*' >> .gitignore"
    shop.configure({"make": sh(script)}, {"make": {"must_change": True}})
    assert shop.run().reason == "make: no file was changed"
