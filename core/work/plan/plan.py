"""A plan is the task graph of one run, fixed when the run starts."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from graphlib import TopologicalSorter
from typing import Any, Literal

from triagedesk.core.base.errors import Refused
from triagedesk.storage.tasks import Kind


@dataclass(frozen=True)
class Step:
    name: str
    kind: Kind
    roles: tuple[str, ...]
    instructions: str = ""
    on_pass: tuple[str, ...] = ()
    on_fail: str | None = None
    must_change: bool = False
    delivers: bool = True
    origin: Literal["graph", "chain", "added"] = "graph"
    """Only in a graph did someone write the `on_fail`, and so agree to repeat side effects."""


CONFIRM = Step("confirmation", "confirm", ("person",), origin="added")
"""Nothing leads to it. It is opened at the end, if the evidence leaves a doubt."""


@dataclass(frozen=True)
class Plan:
    graph: str | None
    """None for a type's own chain."""
    steps: dict[str, Step]
    start: tuple[str, ...]
    rounds: int = 1
    threshold: Fraction = Fraction(1)
    needs_check: bool = False
    """The word of those who did the work is not enough."""
    subject: str = ""
    """A hash of the type and the words that it was made for."""
    is_fix: bool = False
    """It is for a bug, so a test should fail without the change."""

    def reached_from(self, names: Iterable[str]) -> list[Step]:
        """These steps and all that follow them, in an order in which they could run."""
        found, queue = set(), list(names)
        while queue:
            if (name := queue.pop()) not in found:
                found.add(name)
                queue += self.steps[name].on_pass
        return [self.steps[name] for name in self.order if name in found]

    @cached_property
    def order(self) -> tuple[str, ...]:
        return tuple(sorted(self.steps, key=self.depths.__getitem__))

    @cached_property
    def depths(self) -> dict[str, int]:
        """Steps of one depth can run side by side."""
        found: dict[str, int] = {}
        for name in TopologicalSorter(self.needs).static_order():
            found[name] = max((found[need] + 1 for need in self.needs[name]), default=0)
        return found

    @cached_property
    def final_checks(self) -> frozenset[str]:
        """The steps that judge the finished work: no work follows them."""

        def leads_to_work(step: Step) -> bool:
            if step.name not in known:
                later = (leads_to_work(self.steps[name]) for name in step.on_pass)
                known[step.name] = step.kind == "work" or any(later)
            return known[step.name]

        known: dict[str, bool] = {}
        return frozenset(name for name, step in self.steps.items() if not leads_to_work(step))

    @cached_property
    def needs(self) -> dict[str, list[str]]:
        """What each step waits for. A final check waits for all work, as it judges all of it."""
        return {
            name: [
                other.name
                for other in self.steps.values()
                if name in other.on_pass
                or (other.kind == "work" and name in self.final_checks)
                or (self.steps[name].kind == "confirm" and other.name != name)
            ]
            for name in self.steps
        }

    def again_from(self, names: Iterable[str]) -> list[Step]:
        """What a new round repeats. New work voids every final check."""
        names = list(names)
        if any(step.kind == "work" for step in self.reached_from(names)):
            names += (s.name for s in self.reached_from(self.start) if s.name in self.final_checks)
        return self.reached_from(names)

    @property
    def roles(self) -> list[str]:
        named = (s.roles for s in self.steps.values() if s.kind not in ("coverage", "confirm"))
        return list(dict.fromkeys(role for roles in named for role in roles))

    def encoded(self) -> str:
        steps = [vars(step) for step in self.steps.values()]
        limits = [self.rounds, str(self.threshold)]
        later = [self.needs_check, self.subject, self.is_fix]
        return json.dumps([self.graph, steps, self.start, *limits, *later])


@lru_cache(maxsize=256)
def decoded(text: str) -> Plan:
    try:
        return _decoded(*json.loads(text))
    except (TypeError, ValueError, KeyError) as error:
        raise Refused("a run's plan was altered and cannot be read; cancel its work") from error


def _decoded(
    graph: str | None,
    stored: list[dict[str, Any]],
    start: list[str],
    rounds: int,
    threshold: str,
    *later: Any,
) -> Plan:
    steps = [Step(**each) for each in stored]
    steps = [replace(each, roles=tuple(each.roles), on_pass=tuple(each.on_pass)) for each in steps]
    by_name = {each.name: each for each in steps}
    return Plan(graph, by_name, tuple(start), rounds, Fraction(threshold), *later)
