"""`--batch` works on two items: a patch, a check, a side effect, a branch and a receipt."""

from collections import Counter
from pathlib import Path

from tests.benchmarks.kills.part import Outcome, Part, about_items, create, rows
from tests.workshop import git
from triagedesk import Desk
from triagedesk.core.external import confinement
from triagedesk.core.readers.records import Record

SETTINGS = """
[work]
confine = {confine}
workers = {workers}

[graphs.release]
query = "source:jobs"
coverage = false
flags = false
{repository}
steps.patch = {{ on_pass = "check" }}
steps.check = {{ kind = "check", on_pass = "deploy" }}
steps.deploy = {{}}

[roles.patch]
command = ["sh", "-c", "echo 'rows = rows or []' >> fix.py; echo Handled empty reports"]
side_effects = false

[roles.check]
command = ["sh", "-c", "test $(wc -l < fix.py) = 1 && echo yes"]
side_effects = false

[roles.deploy]
command = ["sh", "-c", '''grep -o '"id": *[0-9]*' | head -1 >> "$0"/ran; echo Deployed''', "{out}"]
write = ["{out}"]
"""
REPORT = (
    "Steps to reproduce: open an empty report and press Export in version 2.3 on Linux. "
    "Expected a file. It fails with KeyError: 'rows' instead."
)


class Work(Part):
    QUERIES = {  # noqa: RUF012
        "items": "select title, standing, gate from items",
        "runs": about_items("status, branch", "runs"),
        "tasks": about_items("step, status", "tasks", "status != 'interrupted' and current"),
        "evidence": about_items("record ->> 'step', record ->> 'verdict'", "evidence"),
        "receipts": about_items("withdrawn", "receipts"),
        "observations": about_items("summary", "observations"),
    }
    KILLS_A_RUN = 5

    def set_up(self, root: Path) -> None:
        app, out = root.with_name("app"), root.with_name("out")
        for folder in (app, out):
            folder.mkdir()
        (out / "ran").touch()
        (app / "README").write_text("A shop.\n")
        for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            git(app, *command)
        settings = SETTINGS.format(
            confine=str(not confinement.unavailable()).lower(),
            workers=1 + self.seed // 2 % 2,
            repository="" if self.seed % 2 else f'repository = "{app}"',
            out=out,
        )
        with create(root, settings) as desk:
            records = [Record(f"Export {n} crashes", REPORT, external_id=f"J-{n}") for n in (1, 2)]
            desk.decisions.correct(desk.intake.take(records, "jobs"), "bug")

    def commands(self, root: Path, done: int):
        return [["--batch"]]

    def attend(self, root: Path) -> bool:
        """A side effect that may have happened is repeated only when a person asks."""
        stuck = rows(root, "select item_id from tasks where status = 'interrupted' and current")
        for (item_id,) in stuck:
            with Desk.open(root) as desk:
                desk.work.retry(item_id)
        return bool(stuck)

    def outcome(self, root: Path) -> Outcome:
        app = root.with_name("app")
        branches = git(app, "for-each-ref", "--format=%(refname) %(tree) %(subject)", "refs/heads")
        copies = (path for path in root.glob("runs/*/*/*") if path.stat().st_size)
        return super().outcome(root) | {
            "side effects": _unasked_effects(root),
            "branches": Counter(branches.splitlines()),
            "copies in runs/": Counter((path.parent.parent.name, path.name) for path in copies),
        }


def _unasked_effects(root: Path) -> Counter:
    """How often each item was deployed, less the repeats that a person asked for."""
    item_of = dict(rows(root, "select id, item_id from tasks"))
    lines = (root.with_name("out") / "ran").read_text().splitlines()
    ran = Counter(item_of[int(line.split(":")[1])] for line in lines)
    retries = rows(root, "select item_id from events where kind = 'task retried'")
    asked = Counter(item_id for (item_id,) in retries)
    return Counter({item_id: max(1, times - asked[item_id]) for item_id, times in ran.items()})
