"""The graphs that a workspace knows, checked on load, and the plan that each item gets."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.base.toml import read_toml
from triagedesk.core.config.profile import FOLDER, Profile
from triagedesk.core.config.schema import Config
from triagedesk.core.config.tables import validate
from triagedesk.core.config.work import GraphSettings, WorkProfile
from triagedesk.core.items.lookup import Items
from triagedesk.core.items.taxonomy import Types
from triagedesk.core.work.plan.declared import checked, extended, layered
from triagedesk.core.work.plan.plan import CONFIRM, Plan, Step
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage.evidence import digest
from triagedesk.storage.item import HANDLED_AS, Item
from triagedesk.storage.texts import Text

COVERAGE = "coverage"
_JUDGING = {
    "check": "Check that the work does what the item asks.",
    "vote": "Vote yes only if the work does what the item asks, and nothing else.",
    "adversary": "Try to break the work. If you can, give the steps that reproduce it.",
}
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
        self.flags = layered(built_in.flags, profile.flags, self._work.flags)
        self._judges = built_in.judges | profile.judges
        try:
            declared = layered(built_in.graphs, profile.graphs, self._config.graphs)
            self.declared = {name: extended(declared, name) for name in declared}
            self._plans = {name: checked(name, each) for name, each in self.declared.items()}
            for name, flag in self.flags.items():
                if not flag.role:
                    raise ValueError(f"work.flags.{name}: name the `role` that checks the work")
            for setup in filter(None, map(self.setup, (None, *self.declared))):
                if not (setup in self._config.roles and self._config.roles[setup].command):
                    raise ValueError(f"setup: give [roles.{setup}] the `command` to run")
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

    def setup(self, graph: str | None) -> str | None:
        """The role that prepares a worktree."""
        found = self.declared.get(graph or "")
        return (found.setup if found else None) or self._work.setup

    def covers(self, graph: str | None) -> bool:
        """Whether work by this graph, or by a chain, is checked against its deliverables."""
        own = self.declared[graph].coverage if graph in self.declared else None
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
        """A type's roles one after another, its parallel roles beside them, and then its judges."""
        route = self._types.all().get(type)
        chain = list(route.chain if route else otherwise)
        beside = [r for r in dict.fromkeys(route.parallel if route else ()) if r not in chain]
        kinds = {role: self._judges.get(role, "work") for role in (*chain, *beside)}
        if "work" not in kinds.values():
            kinds |= dict.fromkeys(chain[:1], "work")  # with nothing to judge, it is the work
        working = [role for role in chain if kinds[role] == "work"]
        judges = [role for role, kind in kinds.items() if kind != "work"]
        roles = [*working, *judges]
        names = [_unused(role, roles[:at], at + 1) for at, role in enumerate(roles)]
        steps = [Step(r, "work", (r,), origin="chain") for r in beside if kinds[r] == "work"]
        start = (*names[:1], *(step.name for step in steps))
        for at, (name, role) in enumerate(zip(names, roles, strict=True)):
            kind, following = kinds[role], tuple(names[at + 1 : at + 2])
            back = names[len(working) - 1] if working and kind != "work" else None
            told = _JUDGING.get(kind, "")
            steps.append(Step(name, kind, (role,), told, following, back, origin="chain"))
        by_name = {step.name: step for step in steps}
        return Plan(None, by_name, start, needs_check=bool(route and route.needs_check))

    def of(self, item: Item) -> Plan:
        """The plan that the item would get, but for the check of its deliverables."""
        return self.plan(item, self._items.detail(item.id).text, None, has_deliverables=False)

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
        if plan.needs_check or any(step.kind == "check" for step in (*plan.steps.values(), *added)):
            added.append(CONFIRM)
        route = self._types.all().get(item.type)
        added = [
            replace(s, name=_unused(s.name, list(plan.steps), 2), origin="added") for s in added
        ]
        votes = {str(risk): share for risk, share in self._work.votes.items()}
        return replace(
            plan,
            steps=plan.steps | {step.name: step for step in added},
            start=(*plan.start, *(step.name for step in added if step.kind != "confirm")),
            subject=digest(json.dumps([item.type, text.title, text.asked]).encode()),
            is_fix=item.type == "bug" and bool(route and route.needs_check),
            rounds=options.rounds or self._work.rounds,
            threshold=votes[HANDLED_AS[item.risk]],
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
