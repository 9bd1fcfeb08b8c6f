"""What else was happening when an alert fired, its runbook, and how it ended last time."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from triagedesk.core.base import times
from triagedesk.core.items import groups
from triagedesk.core.items.groups import Fold
from triagedesk.core.language import terms
from triagedesk.core.memory.words import FILLER
from triagedesk.storage import clock, filters, firings, index, keys, knowledge, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.filters import Query, Term
from triagedesk.storage.index import TextFilter
from triagedesk.storage.item import PRIORITIES, Item
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.memory.index import Index

HOURS = timedelta(hours=3)
"""How long before a firing, and after it has ended, other things count as happening with it."""
MOST = 8
_LONGEST_FIRING = timedelta(days=1)
_COMPARED = 300
_CLOSE, _SHARED = 0.35, 0.2
"""The closeness in meaning, and the share of an alert's words, that make another item alike."""
_PLACES = (
    *("service", "app", "application", "deployment", "component", "project", "project.slug"),
    *("instance", "host", "hostname", "node", "server_name", "source"),
)
_EXPORTERS = ("job", "container", "endpoint")
_RUNBOOKS = ("runbook", "playbook")
_ADDRESS = re.compile(r"(?:\w+://)?(.+?)(?::\d+)?(?:/.*)?")


@dataclass(frozen=True, slots=True)
class Companion:
    fold: Fold
    shares: str
    """A service or a host, or else "meaning"."""

    @property
    def why(self) -> str:
        return "alike" if self.shares == "meaning" else f"also {self.shares}"

    def to_json(self) -> dict[str, Any]:
        return self.fold.lead.to_json() | {"count": len(self.fold.ids), "shares": self.shares}


@dataclass(frozen=True, slots=True)
class Runbook:
    name: str
    """Its address, or the path of a document under knowledge/."""
    passage: int | None = None


@dataclass(frozen=True, slots=True)
class Together:
    items: list[Companion] = field(default_factory=list)
    runbooks: list[Runbook] = field(default_factory=list)
    last_time: list[str] = field(default_factory=list)


@dataclass
class Surroundings:
    _store: Store
    _index: Index
    _entities: Entities

    def of(self, item: Item, text: Text) -> Together:
        """For a ticket or a mail, only the alerts that fired around it."""
        if not (fired := firings.of_item(self._store, item.id, 1)):
            return Together(self._alerts_around(item))
        began = clock.moment(fired[0].at or item.created_at)
        ended = min(clock.moment(fired[0].ended_at or clock.now()), began + _LONGEST_FIRING)
        window = clock.stamp(began - HOURS), clock.stamp(max(began, ended) + HOURS)
        near = firings.happening(self._store, item, *window)
        return Together(
            self._sharing(item, text, near),
            list(self._runbooks(text)),
            list(self._last_time(item, fired[0].at or "")),
        )

    def _sharing(self, item: Item, text: Text, near: list[int]) -> list[Companion]:
        shares: dict[int, str] = {}
        for name in self._places(item, text) if near else ():
            words = Term("text", (TextFilter(name, (" ".join(terms.phrase(name)),)),))
            named = filters.ids(self._store, Query((words,), scoped=True), among=near)
            shares = dict.fromkeys(named, name) | shares
        rest = groups.runs(self._store, [each for each in near if each not in shares], _COMPARED)
        alike = set(self._alike(item, [ids[0] for ids in rest])) if rest else set()
        shares |= {each: "meaning" for ids in rest if ids[0] in alike for each in ids}
        return self._companions([each for each in near if each in shares], shares)

    def _alike(self, item: Item, others: list[int]) -> Iterator[int]:
        """The vectors of short texts are often close by chance, so words have to agree too."""
        vectors = self._index.vectors.of([item.id, *others])
        if (own := vectors.pop(item.id, None)) is None:
            return
        close = [each for each, vector in vectors.items() if vector @ own >= _CLOSE]
        entries = index.get_many(self._store, [item.id, *close])
        words = {key: {*f"{e.title} {e.body}".split()} - FILLER for key, e in entries.items()}
        weights = self._index.rarity.weights([each for each in words[item.id] if each.isalpha()])
        for other in close:
            shared = [weights[each] for each in words[other] if each in weights]
            if len(shared) > 1 and sum(shared) >= _SHARED * sum(weights.values()):
                yield other

    def _alerts_around(self, item: Item) -> list[Companion]:
        at = clock.moment(item.active_at)
        fired = firings.between(self._store, clock.stamp(at - HOURS), clock.stamp(at + HOURS))
        if not fired or not (entry := index.get_many(self._store, [item.id]).get(item.id)):
            return []
        said = f" {entry.title} {entry.body} "
        shares: dict[int, str] = {}
        runs = groups.runs(self._store, fired, _COMPARED)
        words = texts.get_many(self._store, (ids[0] for ids in runs))
        for ids in runs:
            for name in _labelled(words[ids[0]]):
                if f" {' '.join(terms.phrase(name))} " in said:
                    shares |= dict.fromkeys(ids, name)
        return self._companions(list(shares), shares)

    def _companions(self, ids: Sequence[int], shares: dict[int, str]) -> list[Companion]:
        """What is open and names the same place first, then by priority."""
        runs = groups.runs(self._store, ids)
        runs.sort(key=lambda members: shares[members[0]] == "meaning")
        folds = groups.describe(self._store, runs[: MOST * 4])
        found = [Companion(fold, shares[fold.lead.id]) for fold in folds]
        return sorted(found, key=_order)[:MOST]

    def _places(self, item: Item, text: Text) -> list[str]:
        """An exporter's name is on half of all alerts, and says nothing of where they are."""
        exporters = {text.fields.get(name) for name in _EXPORTERS}
        found = (e.name for e in self._entities.of_item(item.id) if e.type in ("host", "service"))
        return list(dict.fromkeys([*_labelled(text), *(n for n in found if n not in exporters)]))

    def _runbooks(self, text: Text) -> Iterator[Runbook]:
        for name, value in text.fields.items():
            if any(word in name.lower() for word in _RUNBOOKS):
                yield Runbook(value)
        if rule := " ".join(terms.phrase(text.fields.get("alertname", ""))):
            found = index.ranked(self._store, index.any_of([rule]), keys.span("knowledge"), 1, 100)
            for passage in knowledge.get_many(self._store, map(keys.id_of, found)):
                yield Runbook(passage.path, passage.id)

    def _last_time(self, item: Item, began: str) -> Iterator[str]:
        def where(item_id: int) -> str:
            return "" if item_id == item.id else f" on #{item_id}"

        if before := firings.before(self._store, item, began):
            item_id, at, ended = before
            lasted = ended and (clock.moment(ended) - clock.moment(at)).total_seconds()
            how = f", and resolved after {times.short(lasted)}" if lasted else ""
            yield f"Fired {times.age(at)} ago{where(item_id)}{how}."
        if word := firings.last_word(self._store, item):
            item_id, kind, actor, at, reason = word
            did = {"done": "closed it", "reject": "rejected it", "note": "noted"}[kind]
            yield f"{actor} {did} {times.age(at)} ago{where(item_id)}: {reason}"


def _labelled(text: Text) -> list[str]:
    """The services and hosts in its labels, without their ports. A host also by its short name."""
    found = []
    for value in filter(None, map(text.fields.get, _PLACES)):
        if (address := _ADDRESS.fullmatch(value[:200])) and terms.phrase(name := address[1]):
            short = name.partition(".")[0]
            found += [short if re.search(r"[^\W\d].*\d", short) else name]
    return [name for name in dict.fromkeys(found) if len(name) > 1 and name != "localhost"]


def _order(each: Companion) -> tuple[bool, bool, int]:
    lead = each.fold.lead
    return each.shares == "meaning", lead.closed, PRIORITIES.index(lead.priority)
