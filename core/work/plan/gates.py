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


def tally(plan: Plan, step: Step, given: Sequence[Evidence]) -> VoteCount:
    """Every seat counts toward the total, so silence or an error is never a yes."""
    verdicts = [each.verdict for each in given]
    return VoteCount(
        step.name, verdicts.count("yes"), verdicts.count("no"), len(step.roles), plan.threshold
    )


def failure(plan: Plan, step: Step, given: Sequence[Evidence]) -> StepFailure | None:
    """`given` is the last evidence from each of the step's seats."""
    if step.kind == "vote":
        votes = tally(plan, step, given)
        if votes.yes >= votes.needed:
            return None
        if votes.no or not (errors := [each for each in given if each.verdict == "error"]):
            return StepFailure("vote", f"{step.name}: {votes}", step.on_fail)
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
            return StepFailure(step.kind, f"{step.name}: {each.summary}", step.on_fail)
    return None
