"""Takes credentials out of items that were stored before the rules knew them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from triagedesk.core.base.credentials import Credential, redact_together
from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.classify.classifier import Classifier
from triagedesk.core.entities.entities import Entities
from triagedesk.core.memory.index import Index
from triagedesk.storage import dump, events, index, rewording, secrets, texts, upkeep
from triagedesk.storage.driver import Store

_BATCH = 500


@dataclass
class Leaks:
    _store: Store
    _index: Index
    _entities: Entities
    _classifier: Classifier

    def check(self) -> list[str]:
        return [
            f"item {item_id} shows a credential: {', '.join(each.kind for each in found[:3])}"
            for item_id, found in self._found()
        ]

    def rebuild(self, progress: Progress | None = None) -> None:
        store, leaking = self._store, list(self._found(progress))
        for item_id, found in leaking:
            with store.write():
                rewording.of_item(store, item_id, _replacing(found))
                secrets.put(store, item_id, ((each.marker, each.value) for each in found))
                events.append(store, [("redacted", item_id, {})])
                self._index.erase([item_id])
                index.mark_stale(store, [item_id])
                self._entities.forget(item_id)
                self._classifier.forget(item_id)
        if leaking:
            self._index.catch_up(progress)
            upkeep.vacuum(store)

    def _found(self, progress: Progress | None = None) -> Iterator[tuple[int, list[Credential]]]:
        store = self._store
        for batch in batches(dump.item_ids(store), _BATCH, progress):
            earlier = texts.earlier(store, batch)
            for item_id, text in texts.get_many(store, batch).items():
                parts = [text.title, text.body, text.quoted, text.attached, text.replies]
                parts += [earlier.get(item_id, ""), *text.labels]
                parts += [f"{name}: {value}" for name, value in text.fields.items()]
                if found := redact_together(parts)[1]:
                    yield item_id, found


def _replacing(found: Sequence[Credential]) -> Callable[[str], str]:
    """In any case, since a rationale quotes words in lower case."""
    markers = {each.value.lower(): each.marker for each in found}
    values = "|".join(map(re.escape, sorted(markers, key=len, reverse=True)))
    pattern = re.compile(rf"(?i)(?<![^\W_])(?:{values})(?![^\W_])")
    by_value = partial(pattern.sub, lambda match: markers.get(match[0].lower(), "[redacted]"))
    return lambda text: redact_together([by_value(text)])[0][0]
