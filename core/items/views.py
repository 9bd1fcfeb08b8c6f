"""Saved queries: those built in, the workspace's, and each person's own."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.config.schema import Config
    from triagedesk.core.items.lookup import Items

BUILT_IN = {
    "inbox": "is:inbox",
    "unsure": "is:inbox is:unsure",
    "mine": "is:mine",
    "active": "is:active",
    "needs approval": "is:needs-approval",
    "overdue": "is:overdue",
    "snoozed": "is:snoozed",
    "failed": "is:failed",
    "unread": "is:unread sort:activity",
}
_OF_WORK = ("needs approval", "failed")
_SHARED = "views"


@dataclass(frozen=True, slots=True)
class View:
    name: str
    query: str
    own: bool = False
    """Saved by this person, who may remove it."""


def tabs(views: Sequence[View], counts: Mapping[str, int], current: str, work: bool) -> list[str]:
    """A built-in view has a tab only while it holds something, and news is next to the inbox."""

    def applies(view: View) -> bool:
        chosen = BUILT_IN.get(view.name) != view.query
        return chosen or bool(counts.get(view.name) and (work or view.name not in _OF_WORK))

    names = dict.fromkeys(["inbox", "unread", *(view.name for view in views), current])
    shown = {"inbox", current, *(view.name for view in views if applies(view))}
    return [name for name in names if name in shown]


@dataclass
class Views:
    _store: Store
    _config: Config
    _items: Items

    def __post_init__(self) -> None:
        self._own = f"views of {self._store.actor}"

    def all(self) -> list[View]:
        own = self._stored(self._own)
        every = BUILT_IN | self._stored(_SHARED) | own
        return [View(name, query, name in own) for name, query in every.items()]

    def get(self, name: str) -> View:
        views = {view.name: view for view in self.all()}
        if name not in views:
            raise UsageError(f'there is no view "{name}"; {advice(name, views)}')
        return views[name]

    def counts(self) -> dict[str, int]:
        """A view that tests a field which no item has yet counts as empty."""
        counts = {}
        for view in self.all():
            try:
                counts[view.name] = self._items.count(view.query)
            except UsageError:
                counts[view.name] = 0
        return counts

    def save(self, name: str, query: str) -> None:
        if not name.strip():
            raise UsageError("a view needs a name")
        self._items.parse(query)
        self._keep(self._own, self._stored(self._own) | {name.strip(): query})

    def remove(self, name: str) -> None:
        own = self._stored(self._own)
        if own.pop(name, None) is None:
            raise UsageError(f'"{name}" is not a view that you saved; only those can be removed')
        self._keep(self._own, own)

    def apply_config(self) -> None:
        """Copies the workspace's views to where listing them needs no configuration."""
        for name, query in self._config.views.items():
            self._items.check(query, f"views.{name}")
        self._keep(_SHARED, self._config.views)

    def _stored(self, fact: str) -> dict[str, str]:
        return dict(json.loads(self._store.fact(fact) or "{}"))

    def _keep(self, fact: str, views: dict[str, str]) -> None:
        self._store.set_fact(fact, json.dumps(views))
