"""Kills a process at a random point, again and again, and checks the workspace after each."""

import os
import random
import signal
import time
from collections import Counter
from itertools import count, cycle

from tests.journeys import stage
from triagedesk import Desk
from triagedesk.core.external import confinement
from triagedesk.core.readers.records import Record
from triagedesk.storage import decisions, events, tasks

SETTINGS = """
[work]
confine = {confine}
runs_per_hour = 100000

[graphs.release]
query = "source:jobs"
coverage = false
flags = false
steps.build = {{ on_pass = "deploy" }}
steps.deploy = {{}}

[roles.build]
command = ["sh", "-c", "cat > /dev/null; echo built > out.txt; echo Built"]
side_effects = false

[roles.deploy]
command = ["sh", "-c", '''grep -o '"id": *[0-9]*' | head -1 >> "$0"/ran; echo Out''', "{effects}"]
write = ["{effects}"]
"""
JOB = (
    "Steps to reproduce: open an empty report and press Export in version 2.3 on Linux. "
    "Expected a file. It fails with KeyError: 'rows' instead."
)
DECISIONS = [
    ("note",),
    ("snooze", "1h"),
    ("correct", "bug", None),
    ("assign", "qa", None),
    ("reject",),
    ("reopen",),
    ("done",),
]


class Ordeal:
    def __init__(self, folder, seed):
        self.root, self.log = folder / "team", folder / "log"
        self.effects, self.confirmed = folder / "effects", folder / "confirmed"
        self.dice, self.numbers = random.Random(seed), count(1)
        self.offered, self.jobs = [], []
        self.took = {}
        """How long each activity lasts when it is left alone."""
        self.effects.mkdir()
        (self.effects / "ran").touch()
        self.confirmed.touch()
        with Desk.create(self.root) as desk:
            confine = str(not confinement.unavailable()).lower()
            settings = SETTINGS.format(confine=confine, effects=self.effects)
            desk.workspace.config_path.write_text(settings)

    def run(self, kills, signals=(signal.SIGKILL,)):
        """Counts only the signals that found their process still at work, by activity."""
        activities = [self.intake, self.decide, self.work]
        # Once here, so that the children have nothing left to import and die in the real work.
        for activity in activities:
            activity()
            self.recover()
        landed, turns = Counter(), cycle(activities)
        while landed.total() < kills:
            activity = next(turns)
            if self._interrupt(activity, signals[landed.total() % len(signals)]):
                landed[activity.__name__] += 1
                assert stage.ailments(self.root) == []
                self.check_decisions()
                if self.dice.random() < 0.5:  # or else the next victim dies while recovering
                    self.recover()
        self.recover()
        assert stage.ailments(self.root) == []
        assert "Traceback" not in self.log.read_text()
        return landed

    def _interrupt(self, activity, number):
        job = activity()
        started, victim = time.monotonic(), stage.start(*job)
        usual = self.took.get(activity.__name__)
        victim.join(usual and self.dice.uniform(0, usual))
        if victim.exitcode is None:
            os.kill(victim.pid, number)
            victim.join()
        else:
            assert victim.exitcode == 0, f"it failed by itself: {self.log.read_text()}"
            self.took[activity.__name__] = time.monotonic() - started
        assert "error" not in self.log.read_text()
        return victim.exitcode != 0

    def intake(self):
        turn = next(self.numbers)
        rows = [f"ROW-{turn}-{n}" for n in range(self.dice.choice([3, 30, 230]))]
        stage.drop(self.root / "inbox", f"export-{turn}.csv", stage.export(rows, turn))
        mails = [f"{turn}.{n}@example.com" for n in range(3)]
        for name in mails:
            mail = (
                f"From: support@example.com\nSubject: Question {name}\nMessage-ID: <{name}>\n\nHow?"
            )
            stage.drop(self.root / "inbox", f"{name}.eml", mail)
        self.offered += rows + mails
        return stage.command, self.log, "-w", self.root, "--batch"

    def decide(self):
        return self._decide, next(self.numbers)

    def _decide(self, turn):
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        dice = random.Random(turn)
        with Desk.open(self.root) as desk, self.confirmed.open("a", buffering=1) as shown:
            ids = desk.items.ids("is:any -source:jobs", 60)
            for n in range(40):
                (kind, *details), token = dice.choice(DECISIONS), f"{turn}/{n}"
                targets = dice.sample(ids, dice.choice([1, 1, 3]))
                for item in getattr(desk.decisions, kind)(targets, *details, token).items:
                    shown.write(f"{item.id} {token}\n")

    def work(self):
        names = [f"JOB-{next(self.numbers)}" for _ in range(2)]
        with Desk.open(self.root) as desk:
            records = [Record(f"Export crashes, {name}", JOB, external_id=name) for name in names]
            self.jobs += (ids := desk.intake.take(records, "jobs"))
            desk.decisions.correct(ids, "bug")
        self.offered += names
        return stage.command, self.log, "-w", self.root, "--batch"

    def recover(self):
        """The next run finishes the job, but for a side effect, which waits for a person."""
        with Desk.open(self.root) as desk:
            assert desk.service.take_in().failures == []
            desk.work.run()
            for task in tasks.live(desk.store, "interrupted"):
                desk.work.retry(task.item_id)
            desk.work.run()
            self.check_work(desk)
        found = [name.strip("<>") for name in stage.external_ids(self.root)]
        assert sorted(found) == sorted(self.offered)

    def check_decisions(self):
        with Desk.open(self.root) as desk:
            stored = decisions.get_many(desk.store, range(decisions.next_id(desk.store))).values()
            log = events.stream(desk.store, 0, [kind for kind, *_ in DECISIONS])
            logged = Counter(f"{e.item_id} {e.data['reason']}" for e in log if e.data["reason"])
        made = Counter(f"{each.item_id} {each.reason}" for each in stored if each.reason)
        assert made == logged and set(made.values()) <= {1}
        assert set(self.confirmed.read_text().splitlines()) <= set(made)

    def check_work(self, desk):
        ran = Counter(
            int(line.split(":")[1]) for line in (self.effects / "ran").read_text().splitlines()
        )
        assert set(ran.values()) <= {1}
        for item_id in self.jobs:
            history = Counter(event.kind for event in events.of_item(desk.store, item_id))
            deployed = sum(ran[task.id] for task in desk.work.tasks(item_id))
            assert desk.items.get(item_id).status == "done"
            assert 1 <= deployed <= 1 + history["task retried"]
            assert [each.step for each in desk.work.evidence(item_id)] == ["build", "deploy"]
        self.jobs = self.jobs[-4:]
