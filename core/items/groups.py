"""Shows the items of a group as one: how many they are, what they share and what varies."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from triagedesk.core.base.text import counted
from triagedesk.storage import groups, items, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item

_SAMPLE = 12
"""What varies is read from this many of a group's items, spread through it."""
_LONGEST_LABEL = 80
_INCIDENTAL = ("status", "value", "event_", "receivers")


@dataclass(frozen=True, slots=True)
class Fold:
    """Those of a group's items that are in some list, or one item that is there alone."""

    lead: Item
    """The first of them in that list."""
    ids: Sequence[int]
    title: str
    resolved: int = 0
    """In the whole group."""
    varies: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """A few values of each field that differs."""

    @property
    def counts(self) -> str:
        size = counted(len(self.ids), "alert" if self.lead.kind == "alert" else "error")
        others = self.resolved and not self.lead.resolved
        return f"{size}, {self.resolved:,} resolved" if others else size

    @property
    def summary(self) -> str:
        """Empty for an item that is alone."""
        by = f", by {', '.join(list(self.varies)[:3])}" if self.varies else ""
        return self.counts + by if len(self.ids) > 1 else ""

    def to_json(self) -> dict[str, Any]:
        return self.lead.to_json() | {"members": self.ids, "varies": self.varies}


def runs(
    store: Store, ids: Sequence[int], most: int = 0, keep: Container[int] = ()
) -> list[list[int]]:
    """The ids of each group, where its first stood: the first `most`, and any in `keep`."""
    group_of = groups.of(store, ids)
    found: dict[int, list[int]] = {}
    wanted: set[int] = set()
    for item_id in ids:
        key = group_of.get(item_id, -item_id)
        if not most or len(wanted) < most or item_id in keep:
            wanted.add(key)
        if key > 0 or key in wanted:
            found.setdefault(key, []).append(item_id)
    return [members for key, members in found.items() if key in wanted]


def describe(store: Store, members: Sequence[Sequence[int]]) -> list[Fold]:
    leads = items.get_many(store, (ids[0] for ids in members))
    samples = [[*ids[:: len(ids) // _SAMPLE + 1], ids[-1]] if ids[1:] else [] for ids in members]
    words = texts.get_many(store, (item_id for sample in samples for item_id in sample))
    resolved = groups.resolved(store, (lead.storm for lead in leads if lead.storm))
    folds = []
    for lead, ids, sample in zip(leads, members, samples, strict=True):
        read = [words[item_id] for item_id in sample]
        title = _common([each.title for each in read]) or lead.title
        varies = _varying([each.fields for each in read])
        folds.append(Fold(lead, ids, title, resolved.get(lead.storm or 0, 0), varies))
    return folds


def _common(titles: Sequence[str]) -> str:
    """The first, with a gap wherever it has words that another lacks."""
    if not titles:
        return ""
    shared = set.intersection(*(set(title.split()) for title in titles))
    parts = groupby(titles[0].split(), shared.__contains__)
    return " ".join(" ".join(words) if kept else "…" for kept, words in parts).strip("… ")


def _varying(fields: Sequence[Mapping[str, str]]) -> dict[str, list[str]]:
    """Those with the most values first."""
    names = dict.fromkeys(name for each in fields for name in each)
    values = {
        name: list(dict.fromkeys(each[name] for each in fields if name in each))
        for name in names
        if not name.startswith(_INCIDENTAL)
    }
    differing = [
        (name, seen)
        for name, seen in values.items()
        if len(seen) > 1 and len(seen[0]) <= _LONGEST_LABEL and "://" not in seen[0]
    ]
    return dict(sorted(differing, key=lambda pair: -len(pair[1])))
