"""Rules: a query, then actions, on items that have just arrived or changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from triagedesk.core import times
from triagedesk.core.automation.settings import RuleSettings
from triagedesk.core.decisions.ledger import CHUNK
from triagedesk.core.errors import UsageError
from triagedesk.core.spelling import advice
from triagedesk.storage import decisions, events

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

_CURSOR = "rules have read to event"


class Rules:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def all(self) -> dict[str, RuleSettings]:
        return self._desk.config.rules

    def preview(self, name: str, among: Sequence[int] | None = None) -> list[int]:
        """The inbox items that this rule would act on now."""
        if name not in self.all():
            raise UsageError(f'there is no rule "{name}"; {advice(name, self.all())}')
        matching = self._desk.items.configured(f"is:inbox {self.all()[name].query}", among)
        settled = decisions.ruled(self._desk.store, matching, _reason(name))
        return [item_id for item_id in matching if item_id not in settled]

    def apply(self, name: str, among: Sequence[int] | None = None) -> list[int]:
        """Acts on what `preview` gives."""
        ids, reason = self.preview(name, among), _reason(name)
        rule, decide = self.all()[name], self._desk.decisions.by("rule")
        if rule.reject:
            decide.reject(ids, f"{reason}: {rule.reject}")
        if rule.type:
            decide.correct(ids, rule.type, rule.owner, reason)
        elif rule.accept:
            decide.accept(ids, reason)
        if rule.assignee or (rule.owner and not rule.type):
            decide.assign(ids, rule.owner, rule.assignee, reason)
        if rule.snooze:
            decide.snooze(ids, rule.snooze, reason)
        return ids

    def run(self) -> None:
        """Applies the rules, in their order, to what has arrived since they last ran."""
        store = self._desk.store
        while self.all() and (cursor := self._cursor()) < (latest := events.latest_id(store)):
            news = events.after(store, cursor, ["received", "updated"], CHUNK)
            for rule in self.all().values() if news else ():
                self._desk.items.configured(rule.query, [])  # links entities, outside the lock
            with store.write():
                if self._cursor() != cursor:
                    continue  # another process has run them
                store.set_fact(_CURSOR, str(news[-1].id if news else latest))
                for name in self.all() if news else ():
                    self.apply(name, [event.item_id for event in news if event.item_id])
            if not news:
                return

    def _cursor(self) -> int:
        return int(self._desk.store.fact(_CURSOR) or 0)

    def adopt(self) -> None:
        """Checks the rules. They act on later arrivals; `apply` is for what is already here."""
        for name, rule in self.all().items():
            self._desk.items.check(rule.query, f"rules.{name}.query")
            try:
                if rule.type:
                    self._desk.decisions.type_named(rule.type)
                if rule.snooze:
                    times.until(rule.snooze)
            except UsageError as error:
                raise UsageError(
                    f"{self._desk.workspace.config_path}: rules.{name}: {error}"
                ) from error
        self._desk.store.set_fact(_CURSOR, str(events.latest_id(self._desk.store)))


def describe(rule: RuleSettings) -> str:
    """A rule's actions in a line."""
    actions = ((name, value) for name, value in rule if value and name != "query")
    return ", ".join(name if value is True else f"{name} {value}" for name, value in actions)


def _reason(name: str) -> str:
    return f'rule "{name}"'
