"""Whether a step has passed, going by the evidence of its tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from triagedesk.core.work.plan.plan import Plan, Step
from triagedesk.storage.evidence import GOOD, Evidence


@dataclass(frozen=True, slots=True)
class VoteCount:
    step: str
    yes: int
    no: int
    seats: int
    threshold: Fraction

    @property
    def needed(self) -> int:
        """Shares are compared in whole percent, so that two of three also meets 0.67."""
        wanted = round(self.threshold * 100)
        return next(n for n in range(1, self.seats + 1) if round(n * 100 / self.seats) >= wanted)

    def __str__(self) -> str:
        silent = self.seats - self.yes - self.no
        counts = f"{self.yes} yes, {self.no} no" + (f", {silent} without a vote" if silent else "")
        return f"{counts}; {self.needed} of {self.seats} needed"

    def to_json(self) -> dict[str, object]:
        names = ("step", "yes", "no", "seats", "needed")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class StepFailure:
    gate: str
    reason: str
    back_to: str | None
    """Where another round could begin."""
    written: bool = False
    """Someone wrote that edge, and so agreed to repeat what lies along it."""


def tally(plan: Plan, step: Step, given: Sequence[Evidence]) -> VoteCount:
    """Every seat counts toward the total, so silence or an error is never a yes."""
    verdicts = [each.verdict for each in given]
    return VoteCount(
        step.name, verdicts.count("yes"), verdicts.count("no"), len(step.roles), plan.threshold
    )


def failure(plan: Plan, step: Step, given: Sequence[Evidence]) -> StepFailure | None:
    """`given` is the last evidence from each of the step's seats."""
    written = step.origin == "graph"
    if step.kind == "vote":
        votes = tally(plan, step, given)
        if votes.yes >= votes.needed:
            return None
        if votes.no or not (errors := [each for each in given if each.verdict == "error"]):
            against = [f"; {each.summary}" for each in given if each.verdict == "no"]
            reason = f"{step.name}: {votes}{''.join(against[:1])}"
            return StepFailure("vote", reason, step.on_fail, written)
        # Nobody objected, so another round would have nothing to answer.
        return StepFailure(
            "vote", f"{step.name}: {votes}; {errors[0].role}: {errors[0].summary}", None
        )
    if sorted(each.seat for each in given) != list(range(len(step.roles))):
        return StepFailure("evidence", f"{step.name}: its evidence is missing", None)
    for each in sorted(given, key=lambda each: each.verdict != "error"):
        if each.verdict == "error":
            return StepFailure("error", f"{step.name}: {each.summary}", None)
        if each.verdict not in GOOD:
            return StepFailure(step.kind, f"{step.name}: {each.summary}", step.on_fail, written)
    return None


def judges(plan: Plan, last: Sequence[Evidence]) -> list[Evidence]:
    """Those who found the finished work good. Coverage only finds what was forgotten."""
    final = (each for each in last if each.step in plan.final_checks and each.kind != "coverage")
    return [each for each in final if each.verdict in GOOD]


def doubts(plan: Plan, last: Sequence[Evidence], unchanged: bool) -> list[str]:
    """What a person has to settle once every step has passed."""
    if not any(step.kind == "confirm" for step in plan.steps.values()):
        return []
    found = [doubt for each in last for doubt in each.doubts or ()]
    work = [each for each in last if each.kind == "work"]
    passed = judges(plan, last)
    if plan.needs_check and not any(each.via == "person" for each in (*work[-1:], *passed)):
        # A risk flag's check looks at that risk, and not at whether the thing was done.
        if all(plan.steps[each.step or ""].origin == "added" for each in passed):
            found.append(f"nothing but the word of {work[-1].role} says that it was done")
        elif unchanged:
            found.append("no file in the repository was changed")
        elif not any(each.files for each in work) and _are_a_chains_votes(plan, passed):
            found.append(f"the vote had only the word of {work[-1].role} to go by")
    if plan.is_fix and _rests_on_idle_tests(passed) and work and work[-1].via != "person":
        found.append("no new test was seen to fail without the change, and nobody reviewed it")
    return list(dict.fromkeys(found))


def _are_a_chains_votes(plan: Plan, passed: Sequence[Evidence]) -> bool:
    """A vote reads the work and tries nothing. A graph's author has chosen that to be enough."""
    steps = (plan.steps[each.step or ""] for each in passed)
    return all(e.origin == "added" or (e.kind, e.origin) == ("vote", "chain") for e in steps)


def _rests_on_idle_tests(passed: Sequence[Evidence]) -> bool:
    """Tests that the base passes too say nothing of a fix, nor does one that was edited to fit."""
    tested = any(each.tests_run and each.base for each in passed)
    reviewed = any(each.kind == "vote" or each.via == "person" for each in passed)
    compared = [each.compared for each in passed if each.compared]
    proved = any(set(each["proving"]) - set(each["edited"]) for each in compared)
    return tested and not reviewed and not proved
