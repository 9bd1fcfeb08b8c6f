"""Takes credentials out of items that were stored before the rules knew them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from triagedesk.core.base.credentials import Credential, is_distinctive, redact_together
from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.classify.classifier import Classifier
from triagedesk.core.entities.entities import Entities
from triagedesk.core.memory.index import Index
from triagedesk.core.upkeep.quotations import Quotations
from triagedesk.core.work.proof.keys import Keys
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import (
    decisions,
    dump,
    events,
    index,
    keys,
    observations,
    rewording,
    secrets,
    texts,
    upkeep,
)
from triagedesk.storage.driver import Store
from triagedesk.storage.observations import Observation

_BATCH = 500


@dataclass
class Leaks:
    _store: Store
    _workspace: Workspace
    _index: Index
    _entities: Entities
    _classifier: Classifier

    def check(self) -> list[str]:
        leaking = [(f"item {item_id}", found) for item_id, found in self._found()]
        leaking += [(f"observation {each.id}", found) for each, found in self._observed([])]
        return [
            f"{name} shows a credential: {', '.join(each.kind for each in found[:3])}"
            for name, found in leaking
        ]

    def rebuild(self, progress: Progress | None = None) -> None:
        if self.redact(progress):
            self._index.catch_up(progress)
            upkeep.vacuum(self._store)

    def redact(self, progress: Progress | None = None) -> bool:
        """Whether there was anything. The index has yet to follow, and the file to be rewritten."""
        store, leaking = self._store, list(self._found(progress))
        known = [each for _, found in leaking for each in found if is_distinctive(each.value)]
        observed = list(self._observed(known))
        self._star_out([each.value for each in known])
        for observation, found in observed:
            with store.write():
                rewording.of_observation(store, observation.id, _replacing(found))
                self._index.erase(key := [keys.key("observation", observation.id)])
                index.mark_stale(store, key)
        for ((item_id, found),) in batches(leaking, 1, progress):
            with store.write():
                rewording.of_item(store, item_id, _replacing(found))
                secrets.put(store, item_id, ((each.marker, each.value) for each in found))
                events.append(store, [("redacted", item_id, {})])
                self._index.erase([item_id])
                index.mark_stale(store, [item_id])
                self._entities.forget(item_id)
                self._classifier.forget(item_id)
        return bool(leaking or observed)

    def _star_out(self, values: list[str]) -> None:
        """Evidence is signed, so it is changed as a purge changes it."""
        quotations = Quotations(self._store, {}, values)
        quotations.find()
        if quotations.items:
            quotations.erase_copies(self._workspace.root)
            with self._store.write():
                quotations.erase(Keys(self._workspace.root))

    def _found(self, progress: Progress | None = None) -> Iterator[tuple[int, list[Credential]]]:
        store = self._store
        for batch in batches(dump.item_ids(store), _BATCH, progress):
            earlier, notes = texts.earlier(store, batch), decisions.reasons(store, batch)
            for item_id, text in texts.get_many(store, batch).items():
                parts = [text.title, text.body, text.quoted, text.attached, text.replies]
                parts += [earlier.get(item_id, ""), notes.get(item_id, ""), *text.labels]
                parts += [f"{name}: {value}" for name, value in text.fields.items()]
                if found := redact_together(parts)[1]:
                    yield item_id, found

    def _observed(self, known: list[Credential]) -> Iterator[tuple[Observation, list[Credential]]]:
        """An observation may repeat an item's credential with no word beside it to mark it."""
        for each in observations.every(self._store):
            text = "\n".join([each.summary, each.content, *each.tags])
            if found := [*redact_together([text])[1], *(c for c in known if c.value in text)]:
                yield each, found


def _replacing(found: Sequence[Credential]) -> Callable[[str], str]:
    """In any case, as a rationale quotes it. A plain word goes only where it is a whole field."""
    markers = {each.value.lower(): each.marker for each in found}
    values = "|".join(
        re.escape(value) if is_distinctive(value) else rf"\A{re.escape(value)}\Z"
        for value in sorted(markers, key=len, reverse=True)
    )
    pattern = re.compile(rf"(?i)(?<![^\W_])(?:{values})(?![^\W_])")
    by_value = partial(pattern.sub, lambda match: markers.get(match[0].lower(), "[redacted]"))
    return lambda text: redact_together([by_value(text)])[0][0]
