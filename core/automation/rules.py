"""Rules: a query, then actions, on items that have just arrived or changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from triagedesk.core.base import times
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.spelling import advice
from triagedesk.core.config.automation import RuleSettings
from triagedesk.core.config.schema import Config
from triagedesk.core.decisions.decisions import Decisions
from triagedesk.core.decisions.kinds import TRIAGING
from triagedesk.core.decisions.ledger import CHUNK
from triagedesk.core.items.lookup import Items
from triagedesk.core.items.taxonomy import Types
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import cursors, decisions, events, messages
from triagedesk.storage.driver import Store


@dataclass
class Rules:
    _store: Store
    _workspace: Workspace
    _config: Config
    _types: Types
    _items: Items
    _decisions: Decisions

    def all(self) -> dict[str, RuleSettings]:
        return self._config.rules

    def preview(self, name: str, among: Sequence[int] | None = None) -> list[int]:
        """The inbox items that this rule would act on now."""
        if name not in self.all():
            raise UsageError(f'there is no rule "{name}"; {advice(name, self.all())}')
        matching = self._items.configured(f"is:inbox {self.all()[name].query}", among)
        settled = decisions.ruled(self._store, matching, _reason(name), TRIAGING)
        return [item_id for item_id in matching if item_id not in settled]

    def apply(self, name: str, among: Sequence[int] | None = None) -> list[int]:
        """Acts on what `preview` gives."""
        ids, reason = self.preview(name, among), _reason(name)
        rule, decide = self.all()[name], self._decisions.by("rule")
        if rule.priority:
            decide.prioritize(ids, rule.priority, reason)
        if rule.reject:
            rejected = decide.reject(ids, f"{reason}: {rule.reject}").items
            messages.clear_news(self._store, (item.id for item in rejected if item.news))
        if rule.type:
            decide.correct(ids, rule.type, rule.owner, reason)
        elif rule.accept:
            decide.accept(ids, reason)
        if rule.assignee or (rule.owner and not rule.type):
            decide.assign(ids, rule.owner, rule.assignee, reason)
        if rule.snooze:
            decide.snooze(ids, rule.snooze, reason)
        return ids

    def catch_up(self, progress: Progress | None = None) -> None:
        """Applies the rules, in their order, to what has arrived since each last ran."""
        store = self._store
        while (read := self._cursors()) and min(read.values()) < (
            latest := events.latest_id(store)
        ):
            news = events.after(store, min(read.values()), ["received", "updated"], CHUNK)
            for name in read if news else ():  # links entities outside the lock
                self._items.configured(self.all()[name].query, [])
            with store.write():
                if self._cursors() != read:
                    continue  # another process has run them
                for name, cursor in read.items():
                    cursors.advance(store, "rule", name, news[-1].id if news else latest)
                    if unseen := [e.item_id for e in news if e.item_id and e.id > cursor]:
                        self.apply(name, unseen)
            if not news:
                return

    def _cursors(self) -> dict[str, int]:
        stored = cursors.of(self._store, "rule")
        return {name: stored[name] for name in self.all() if name in stored} if stored else {}

    def apply_config(self) -> None:
        """Checks the rules. A new one acts on later arrivals, and `apply` on earlier ones."""
        for name, rule in self.all().items():
            self._items.check(rule.query, f"rules.{name}.query")
            try:
                if rule.type:
                    self._types.named(rule.type)
                if rule.snooze:
                    times.until(rule.snooze)
            except UsageError as error:
                raise UsageError(f"{self._workspace.config_path}: rules.{name}: {error}") from error
        cursors.keep_only(self._store, "rule", self.all())


def describe(rule: RuleSettings) -> str:
    """A rule's actions in a line."""
    actions = ((name, value) for name, value in rule if value and name != "query")
    return ", ".join(name if value is True else f"{name} {value}" for name, value in actions)


def _reason(name: str) -> str:
    return f'rule "{name}"'
