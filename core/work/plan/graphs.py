"""The graphs that a workspace knows, checked on load, and the plan that each item gets."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.base.toml import read_toml
from triagedesk.core.config.profile import FOLDER, Profile
from triagedesk.core.config.schema import Config
from triagedesk.core.config.tables import Settings, validate
from triagedesk.core.config.work import GraphSettings, WorkProfile
from triagedesk.core.items.lookup import Items
from triagedesk.core.items.taxonomy import Types
from triagedesk.core.work.plan.plan import Plan, Step
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock
from triagedesk.storage.evidence import digest
from triagedesk.storage.items import Item
from triagedesk.storage.texts import Text

S = TypeVar("S", bound=Settings)

COVERAGE = "coverage"
MOST_READ = 100_000
"""Characters of an item that are searched for risk flags."""


@dataclass
class Graphs:
    _workspace: Workspace
    _config: Config
    _profile: Profile
    _items: Items
    _types: Types

    def __post_init__(self) -> None:
        self._work = self._config.work
        built_in, profile = _built_in(), self._profile.work
        self.flags = _layered(built_in.flags, profile.flags, self._work.flags)
        try:
            declared = _layered(built_in.graphs, profile.graphs, self._config.graphs)
            self.declared = {name: _extended(declared, name) for name in declared}
            self._plans = {name: _checked(name, each) for name, each in self.declared.items()}
            for name, flag in self.flags.items():
                if not flag.role:
                    raise ValueError(f"work.flags.{name}: name the `role` that checks the work")
        except ValueError as error:
            raise UsageError(f"{self._workspace.config_path}: {error}") from error

    def apply_config(self) -> None:
        for name, graph in self.declared.items():
            if graph.query is not None:
                self._items.check(graph.query, f"graphs.{name}.query")

    def named(self, name: str) -> Plan:
        if name not in self._plans:
            raise UsageError(f'there is no graph "{name}"; {advice(name, self._plans)}')
        return self._plans[name]

    def repository(self, plan: Plan) -> str | None:
        """From the configuration, never the database, which a colleague could point anywhere."""
        graph = self.declared.get(plan.graph or "")
        return (graph.repository if graph else None) or self._work.repository

    def covers(self, graph: str | None) -> bool:
        """Whether work by this graph, or by a chain, is checked against its deliverables."""
        own = self.declared[graph].coverage if graph else None
        return self._work.coverage if own is None else own

    @cached_property
    def vocabulary(self) -> str:
        """A hash of the profile's terms for deliverables."""
        return digest(self._profile.brief.model_dump_json().encode())

    def chosen(self, sources: Mapping[int, str]) -> dict[int, str]:
        """The graph of each item that has one, given the sources of those that are requests."""
        asked = {item_id: source.partition(":")[2] for item_id, source in sources.items()}
        found = {item_id: name for item_id, name in asked.items() if name in self._plans}
        for name, graph in self.declared.items():
            if graph.query is not None and sources:
                found = dict.fromkeys(self._matching(graph.query, list(sources)), name) | found
        return found

    def chain(self, type: str, otherwise: Sequence[str] = ()) -> Plan:
        """A type's roles one after another, with its parallel roles beside them."""
        route = self._types.all().get(type)
        roles = list(route.chain if route else otherwise)
        names = [_unused(role, roles[:at], at + 1) for at, role in enumerate(roles)]
        steps = [
            Step(name, "work", (role,), on_pass=tuple(names[at + 1 : at + 2]))
            for at, (name, role) in enumerate(zip(names, roles, strict=True))
        ]
        beside = [
            role for role in dict.fromkeys(route.parallel if route else ()) if role not in names
        ]
        steps[:0] = [Step(role, "work", (role,)) for role in beside]
        return Plan(None, {step.name: step for step in steps}, (*names[:1], *beside))

    def plan(self, item: Item, text: Text, graph: str | None, has_deliverables: bool) -> Plan:
        graph = graph or self.chosen({item.id: item.source if item.kind == "request" else ""}).get(
            item.id
        )
        plan = self.named(graph) if graph else self.chain(item.type, item.chain or [item.owner])
        options = self.declared[graph] if graph else GraphSettings()
        work = [step for step in plan.reached_from(plan.start) if step.kind == "work"]
        back = next((step.name for step in reversed(work) if step.delivers), None)
        added = []
        if options.flags and work:
            judges = {
                r for s in plan.steps.values() if s.name in plan.final_checks for r in s.roles
            }
            for role, cue in self._raised(text).items():
                why = f'Check the work as {role}: the item mentions "{cue}".'
                if role not in judges:
                    added.append(Step(f"{role} check", "check", (role,), why, on_fail=back))
        if self.covers(graph) and has_deliverables and back:
            added.append(Step(COVERAGE, "coverage", (COVERAGE,), on_fail=back))
        added = [replace(s, name=_unused(s.name, list(plan.steps), 2)) for s in added]
        return replace(
            plan,
            steps=plan.steps | {step.name: step for step in added},
            start=(*plan.start, *(step.name for step in added)),
            rounds=options.rounds or self._work.rounds,
            threshold=next(share for risk, share in self._work.votes.items() if risk == item.risk),
        )

    def _raised(self, text: Text) -> dict[str, str]:
        """The roles that the item's words call for, each with the words that did."""
        words = " ".join([text.title, *text.labels, *text.fields.values(), text.asked])
        words = words[:MOST_READ].replace("_", " ")
        raised = {}
        for flag in self.flags.values():
            if flag.role and flag.cues and (found := _pattern(flag.cues).search(words)):
                raised[flag.role] = " ".join(found[0].casefold().split())[:40]
        return raised

    def _matching(self, query: str, ids: list[int]) -> list[int]:
        try:
            return self._items.ids(f"is:any {query}", among=ids)
        except UsageError:
            return []  # it tests a field that no item has yet


@cache
def _built_in() -> WorkProfile:
    path = FOLDER / "parts" / "graphs.toml"
    return validate(WorkProfile, read_toml(path)["work"], path)


@cache
def _pattern(cues: tuple[str, ...]) -> re.Pattern[str]:
    phrases = (r"\s".join(re.escape(w).replace(r"\*", r"\w*") for w in c.split()) for c in cues)
    return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?!\w)", re.IGNORECASE)


def _unused(name: str, taken: Sequence[str], number: int) -> str:
    return f"{name} {number}" if name in taken else name


def _layered(*layers: Mapping[str, S]) -> dict[str, S]:
    merged: dict[str, S] = {}
    for layer in layers:
        for name, above in layer.items():
            merged[name] = _over(merged[name], above) if name in merged else above
    return merged


def _over(below: S, above: S) -> S:
    given: dict[str, Any] = {name: getattr(above, name) for name in above.model_fields_set}
    if isinstance(below, GraphSettings) and "steps" in given:
        given["steps"] = _layered(below.steps, given["steps"])
    return below.model_copy(update=given)


def _extended(
    declared: Mapping[str, GraphSettings], name: str, heirs: tuple[str, ...] = ()
) -> GraphSettings:
    graph = declared[name]
    if not (parent := graph.extends):
        return graph
    if parent in (*heirs, name):
        raise ValueError(f"graphs.{name}.extends: a graph cannot extend itself")
    if parent not in declared:
        raise ValueError(f'graphs.{name}.extends: no graph "{parent}"; {advice(parent, declared)}')
    inherited = _extended(declared, parent, (*heirs, name))
    return _over(inherited.model_copy(update={"query": None, "cron": None}), graph)


def _checked(name: str, graph: GraphSettings) -> Plan:
    key, steps = f"graphs.{name}", graph.steps
    if not steps:
        raise ValueError(f'{key}: it has no steps; add some, or `extends = "gated-loop"`')
    edges = [("start", target) for target in graph.start]
    for step, each in steps.items():
        edges += [(f"steps.{step}.on_pass", target) for target in each.on_pass]
        edges += [(f"steps.{step}.on_fail", each.on_fail)] if each.on_fail else []
    for where, target in edges:
        if target not in steps:
            raise ValueError(f'{key}.{where}: no step "{target}"; {advice(target, steps)}')
    try:
        TopologicalSorter({step: each.on_pass for step, each in steps.items()}).prepare()
    except CycleError as error:
        circle = " -> ".join(reversed(error.args[1]))
        raise ValueError(f"{key}: on_pass never ends ({circle}); loop with on_fail") from error
    built = {n: replace(Step(n, **vars(s)), roles=s.roles or (n,)) for n, s in steps.items()}
    plan = Plan(name, built, graph.start or (next(iter(steps)),))
    _check_paths(key, plan)
    if graph.cron:
        _check_cron(key, graph.cron, graph.request)
    return plan


def _check_paths(key: str, plan: Plan) -> None:
    detours = [step.on_fail for step in plan.steps.values() if step.on_fail]
    reached = plan.reached_from([*plan.start, *detours])
    for step in plan.steps.values():
        where = f"{key}.steps.{step.name}"
        if step not in reached:
            raise ValueError(f"{where}: nothing leads here; name it in an `on_pass` or in `start`")
        if step.on_fail and step not in plan.reached_from([step.on_fail]):
            raise ValueError(
                f'{where}.on_fail: "{step.on_fail}" never leads back here; give it an `on_pass`'
            )
        if step.must_change and step.kind != "work":
            raise ValueError(f"{where}.must_change: only work changes files; remove it")


def _check_cron(key: str, expression: str, request: str) -> None:
    from triagedesk.core.base import cron

    if problem := cron.problem(expression):
        raise ValueError(f"{key}.cron: {problem}")
    if cron.slot_after(expression, datetime.now(UTC)) == clock.NEVER:
        raise ValueError(f"{key}.cron: it never fires; name a day that occurs")
    if not request.strip():
        raise ValueError(f"{key}: a cron slot makes an item; give its text as `request`")
