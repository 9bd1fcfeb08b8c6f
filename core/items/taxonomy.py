"""The types of a workspace: the profile's, those that were taught, and applied cue changes."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import sha256

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.config.profile import CUE_LISTS, ItemType, Profile
from triagedesk.storage import learning
from triagedesk.storage.driver import Store
from triagedesk.storage.learning import CueChange


class Taxonomy:
    def __init__(
        self,
        declared: Mapping[str, ItemType],
        taught: Mapping[str, str | None],
        changes: Iterable[CueChange],
    ) -> None:
        self.types = dict(declared)
        for name, owner in taught.items():
            route = {"description": "From taught history"} | ({"owner": owner} if owner else {})
            self.types.setdefault(name, ItemType.model_validate(route))
        for change in changes:
            if change.type in self.types:
                self.types[change.type] = _changed(self.types[change.type], change)
        self.names = list(self.types)
        self.risky = [
            each.requires_approval or each.risk in ("high", "critical")
            for each in self.types.values()
        ]
        self._spellings = {plain(name): name for name in reversed(self.names)}
        self._labels = {
            plain(label): name
            for name, each in reversed(self.types.items())
            for label in each.labels
        }

    @cached_property
    def digest(self) -> str:
        described = [(name, each.model_dump_json()) for name, each in self.types.items()]
        return sha256(json.dumps(described).encode()).hexdigest()[:16]

    @cached_property
    def phrases(self) -> list[str]:
        """What the encoder has to read of the types: their sentences, or else their names."""
        said = (
            (*(each.examples or [name]), *each.warning_signs, *each.false_alarms)
            for name, each in self.types.items()
        )
        return list(dict.fromkeys(phrase for phrases in said for phrase in phrases))

    def named(self, name: str) -> str | None:
        """The type of this name, whatever its case."""
        return name if name in self.types else self._spellings.get(plain(name))

    def meant_by(self, label: str) -> str | None:
        """The type that a tracker's label, or another profile's type, stands for."""
        return self.named(label) or self._labels.get(plain(label))


def plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _changed(old: ItemType, change: CueChange) -> ItemType:
    lists = {key: [cue for cue in getattr(old, key) if cue != change.phrase] for key in CUE_LISTS}
    lists[change.list].append(change.phrase)
    return old.model_copy(update={key: tuple(cues) for key, cues in lists.items()})


class Types:
    """Keeps the taxonomy, which any process may teach a type or a cue."""

    def __init__(self, store: Store, profile: Profile) -> None:
        self._store, self._profile = store, profile
        self._known: tuple[object, Taxonomy] | None = None

    def all(self) -> dict[str, ItemType]:
        return self.taxonomy().types

    def taxonomy(self, *further: CueChange) -> Taxonomy:
        store, declared = self._store, self._profile.types
        taught, changes = learning.taught_types(store), learning.cue_changes(store)
        if further:
            return Taxonomy(declared, taught, [*changes, *further])
        known, parts = self._known, (declared, taught, changes)
        if known is None or known[0] != parts:
            known = self._known = parts, Taxonomy(*parts)
        return known[1]

    def named(self, typed: str) -> str:
        if name := self.taxonomy().named(typed):
            return name
        raise UsageError(f'there is no type "{typed}" in this profile; {advice(typed, self.all())}')
