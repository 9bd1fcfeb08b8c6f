"""Runs a part's job once in peace, and then again and again under fire, and compares the ends."""

import os
import pkgutil
import random
import shutil
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib import import_module
from itertools import count, product
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks.kills import victim
from tests.benchmarks.kills.part import Outcome, Part
from tests.benchmarks.kills.victim import Aim
from tests.journeys import stage
from triagedesk.core.workspace.paths import Workspace
from triagedesk.core.workspace.worker import OFF, BackgroundWorker

KILLS_A_JOB = 45
"""After so many, the part makes another job from the next seed."""
WORKER_EVERY = 3
"""One run in so many has a background worker. In the others, the victim does that work too."""
LONGEST_LAG_S = 0.01
_MOST_TURNS = 10
"""A job that still wants a person after so many unkilled runs is stuck."""


@dataclass
class Score:
    mid_work: int = 0
    """Kills after which the outcome was not yet that of the unkilled run."""
    in_transaction: int = 0
    too_late: int = 0
    """Kills that found only tidying up left to do. They are checked too, but do not count."""
    runs: int = 0
    faults: list[str] = field(default_factory=list)


def run(
    make: Callable[[int], Part],
    folder: Path,
    kills: int,
    seed: int = 0,
    signals: Sequence[int] = (signal.SIGKILL,),
) -> Score:
    _import_product()
    score, seeds = Score(), count(seed * 1000)
    while score.mid_work < kills:
        part = make(next(seeds))
        trial = _Trial(part, folder / str(part.seed), score, signals)
        enough = min(kills, score.mid_work + KILLS_A_JOB)
        while score.mid_work < enough:
            trial.under_fire()
    return score


class _Trial:
    def __init__(self, part: Part, folder: Path, score: Score, signals: Sequence[int]) -> None:
        self._part, self._folder, self._score, self._signals = part, folder, score, signals
        self._dice, self._numbers = random.Random(f"aims {part.seed}"), count()
        root, log = self._set_up()
        self._moments = self._run(root, 0, None, with_worker=False).moments
        assert not part.attend(root) and not list(self._errors(log)), log.read_text()
        self._expected, self._usual_ailments = part.outcome(root), stage.ailments(root)
        assert all(map(self._is_expected, map(str, self._usual_ailments))), self._usual_ailments
        self._clear(root)

    def under_fire(self) -> None:
        part, score, (root, log) = self._part, self._score, self._set_up()
        aims, faults, done = [], [], 0
        with_worker = score.runs % WORKER_EVERY == WORKER_EVERY - 1
        for turn in range(2 * part.KILLS_A_RUN + _MOST_TURNS):
            aim = self._aim() if turn < 2 * part.KILLS_A_RUN else None
            fate = self._run(root, done, aim, with_worker)
            done += fate.commands_done
            if fate.killed:
                aims.append(aim.moment)
                faults += self._after_kill(root, fate)
            if not part.attend(root) and not fate.killed:
                break
        faults += _differences(self._expected, part.outcome(root))
        faults += self._new(stage.ailments(root))
        faults += self._errors(log)
        score.runs += 1
        score.faults += (f"job {part.seed}, killed at {aims}: {each}" for each in faults)
        self._clear(root)

    def _run(self, root: Path, done: int, aim: Aim | None, with_worker: bool) -> victim.Fate:
        commands = self._part.commands(root, done)
        with ExitStack() as inherited:
            inherited.enter_context(patch.dict(os.environ, {OFF: "" if with_worker else "1"}))
            for name, value in self._part.tuning.items():
                inherited.enter_context(patch(name, value))
            return victim.run(root, commands, root.with_name("log"), aim)

    def _aim(self) -> Aim:
        dice, reach = self._dice, 2 * self._moments // self._part.KILLS_A_RUN
        lag_s = dice.choice([0, dice.uniform(0, LONGEST_LAG_S)])
        return Aim(dice.randint(1, reach), lag_s, dice.choice(self._signals))

    def _after_kill(self, root: Path, fate: victim.Fate) -> list[str]:
        if self._part.outcome(root) == self._expected:
            self._score.too_late += 1
        else:
            self._score.mid_work += 1
            self._score.in_transaction += fate.in_transaction
        return self._new(self._part.ailments(root))

    def _new(self, ailments: Sequence[object]) -> list[str]:
        return [str(each) for each in ailments if each not in self._usual_ailments]

    def _errors(self, log: Path) -> Iterator[str]:
        for line in log.read_text().splitlines():
            if line.startswith(("error", "Error", "Traceback")) and not self._is_expected(line):
                yield line

    def _is_expected(self, complaint: str) -> bool:
        return any(each in complaint for each in self._part.EXPECTED_ERRORS)

    def _set_up(self) -> tuple[Path, Path]:
        (place := self._folder / str(next(self._numbers))).mkdir(parents=True)
        (place / "log").touch()
        self._part.set_up(place / "team")
        return place / "team", place / "log"

    def _clear(self, root: Path) -> None:
        BackgroundWorker(Workspace(root)).dismiss()
        shutil.rmtree(root.parent, ignore_errors=True)  # a killed victim's git may still be at it


def _differences(expected: Outcome, found: Outcome) -> Iterator[str]:
    for name in expected.keys() | found.keys():
        before, after = expected.get(name, Counter()), found.get(name, Counter())
        lost, stray = before - after, after - before
        for old, new in product([*lost], [*stray]) if name == "suggestions" else ():
            if _is_as_sure(old, new):
                del lost[old], stray[new]
        for word, odd in (("lost", lost), ("doubled or stray", stray)):
            if odd:
                yield f"{name}: {odd.total()} {word}, such as {str(next(iter(odd)))[:300]}"


def _is_as_sure(old: tuple, new: tuple) -> bool:
    """A model is fitted beside as much of the inbox as is encoded by then, which a kill shifts."""
    return old[:-1] == new[:-1] and abs(old[-1] - new[-1]) < 0.015


def _import_product() -> None:
    """Once, so that no victim has to."""
    for package in ("triagedesk.cli", "triagedesk.core"):
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            import_module(module.name)
