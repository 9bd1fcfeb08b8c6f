"""Reads what is known of entries, ready to be compared."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from triagedesk.core.language import terms
from triagedesk.core.memory import embedding
from triagedesk.core.memory.boilerplate import Boilerplate
from triagedesk.core.memory.embedding import Vectors
from triagedesk.core.memory.encodings import Encodings
from triagedesk.core.memory.vectors import VectorIndex
from triagedesk.storage import index, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text

OPENING = 3000


@dataclass(slots=True)
class Subject:
    """One side of a comparison."""

    entry: index.Entry
    vector: Vectors | None = None
    encoding: Vectors | None = None
    created_at: str | None = None
    own: str | None = None
    """The terms of an item's own words, which stand in for those of its whole body."""
    item_id: int | None = None
    crowding: float = 0.0
    """See `Encodings.crowding`."""

    def terms(self) -> list[str]:
        body = self.entry.body if self.own is None else self.own
        return self.entry.title[:OPENING].split() * 2 + body[:OPENING].split()

    def vocabulary(self) -> set[str]:
        """With what was pasted, where a title's identifier is often found."""
        return {*self.entry.title[:OPENING].split(), *self.entry.body[:OPENING].split()}


@dataclass
class Subjects:
    _store: Store
    _vectors: VectorIndex
    _encodings: Encodings
    _boilerplate: Boilerplate

    def of(self, entry_keys: Iterable[int], *, compared: bool = True) -> dict[int, Subject]:
        """Unless they are to be `compared` as wholes, items' texts are not read."""
        entries = index.get_many(self._store, entry_keys)
        embedded, encoded = self._vectors.of(entries), self._encodings.of(entries)
        found = {key: Subject(entry, embedded.get(key)) for key, entry in entries.items()}
        self._give([found[key] for key in encoded], list(encoded.values()))
        if compared:
            shared = self._boilerplate.lines()
            for key, text in texts.get_many(self._store, entries).items():
                found[key].own = terms.analyse(shared.own_words(text))
                found[key].created_at, found[key].item_id = text.created_at, key
        return found

    def of_query(self, query: str) -> Subject:
        title, _, body = query.strip().partition("\n")
        text = Text(title, body)
        own = self._boilerplate.lines().own_words(text)
        subject = Subject(
            index.Entry(terms.analyse(title), terms.analyse(body)),
            self._vectors.of_query(embedding.gist(text)),
            own=terms.analyse(own),
        )
        if (encoding := self._encodings.of_query(f"{title}\n{own}")) is not None:
            self._give([subject], [encoding])
        return subject

    def _give(self, subjects: list[Subject], encoded: list[Vectors]) -> None:
        if encoded:
            rows = self._encodings.distinctive(np.array(encoded))
            crowds = self._encodings.crowding(rows)
            for subject, row, crowding in zip(subjects, rows, crowds, strict=True):
                subject.encoding, subject.crowding = row, crowding
