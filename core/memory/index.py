"""Writes the one index, and keeps what is derived from it up to date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.base.text import counted
from triagedesk.core.config.memory import MemorySettings
from triagedesk.core.language import terms
from triagedesk.core.memory import corpus
from triagedesk.core.memory.boilerplate import Boilerplate
from triagedesk.core.memory.duplicates import Marker
from triagedesk.core.memory.embedding import Embedder, Vectors
from triagedesk.core.memory.encoder import Encoder
from triagedesk.core.memory.encodings import Encodings
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.subjects import Subjects
from triagedesk.core.memory.vectors import BATCH, VectorIndex
from triagedesk.storage import events, index, items, knowledge, lexicon, marks, vectors
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text
from triagedesk.storage.vectors import Packed

SEARCHABLE = 1_000_000
"""Characters indexed from a body, and again from each of its other parts."""


@dataclass(frozen=True, slots=True)
class Prepared:
    """Everything that `Index.put` stores, worked out before the write lock is taken."""

    entries: list[index.Entry]
    packed_entries: list[bytes]
    packed_vectors: list[Packed] | None
    model: str | None
    spellings: list[tuple[str, str]]


@dataclass
class Index:
    _store: Store
    _settings: MemorySettings
    _embedder: Embedder
    _encoder: Encoder
    _watched: Callable[[], set[int]]
    """The items that a cursor is on."""

    def __post_init__(self) -> None:
        self._speller = terms.Analyser(spelling=True)
        self.rarity = Rarity(self._store)
        self.vectors = VectorIndex(self._store, self._embedder)
        self._boilerplate = Boilerplate(self._store)
        self.encodings = Encodings(self._store, self._encoder, self._boilerplate)
        self.subjects = Subjects(self._store, self.vectors, self.encodings, self._boilerplate)
        self.marker = Marker(
            self._store, self._settings, self.subjects, self.encodings, self.rarity, self._watched
        )

    def prepare(self, texts: Sequence[Text], vectors: Vectors | None) -> Prepared:
        analyse = self._speller.analyse
        entries = [index.Entry(*map(analyse, _parts(text))) for text in texts]
        return Prepared(
            entries=entries,
            packed_entries=index.pack(entries),
            packed_vectors=None if vectors is None else self.vectors.packed(texts, vectors),
            model=None if vectors is None else self._embedder.name,
            spellings=sorted(self._speller.unsaved),
        )

    def put(self, entry_keys: Sequence[int], prepared: Prepared) -> None:
        """Inside a transaction: adds or replaces entries. An item's key is its id."""
        lexicon.add_spellings(self._store, prepared.spellings)
        self.vectors.put(entry_keys, prepared.packed_vectors, prepared.model)
        marks.enqueue(self._store, [key for key in entry_keys if key > 0])
        index.put(self._store, entry_keys, prepared.entries, prepared.packed_entries)
        self.note_stored(prepared)

    def note_stored(self, prepared: Prepared) -> None:
        """So that what is prepared next leaves these spellings out."""
        self._speller.unsaved.difference_update(prepared.spellings)

    def remove(self, entry_keys: Sequence[int]) -> None:
        """Inside a transaction."""
        index.remove(self._store, entry_keys)
        vectors.remove(self._store, entry_keys)

    def catch_up(self, progress: Progress | None = None) -> None:
        """Does what intake, a migration, a missing model or a change of model left pending."""
        for batch in batches(index.stale(self._store), BATCH, progress):
            self._reindex(list(batch))
        self.vectors.catch_up(progress)
        self.rarity.recount_if_grown()
        self._boilerplate.recount_if_grown()
        self.marker.catch_up(progress)

    def dismiss(self, item_id: int) -> None:
        """Says that an item does not repeat the one that it is marked with."""
        with self._store.write():
            item = items.get(self._store, item_id)
            if item and (other := item.likely_duplicate):
                marks.dismiss(self._store, item_id, other)
                events.append(self._store, [("distinct", item_id, {"of": other})])

    def forget(self, item_id: int) -> None:
        """Inside purge's transaction."""
        self.erase([item_id])
        self.put([item_id], self.prepare([Text("")], None))
        self.encodings.forget(item_id)
        marks.forget(self._store, item_id)

    def erase(self, entry_keys: Sequence[int]) -> None:
        """Inside a transaction: removes entries and every word that only they held.

        FTS5 keeps deleted terms until it is rebuilt, which is a purge's last step.
        """
        store = self._store
        entries = index.get_many(store, entry_keys).values()
        held = {term for e in entries for term in f"{e.title} {e.body} {e.rest}".split()}
        if index.has_residue(store):
            lexicon.drop_unused(store)
        self.remove(entry_keys)
        lexicon.drop(store, [term for term in held if not index.holds(store, term)])
        index.note_no_residue(store)
        self._speller = terms.Analyser(spelling=True)

    def check(self) -> list[str]:
        store = self._store
        faults = {
            "the search index lacks {}": len(index.missing(store)),
            "the search index still holds {} that the workspace does not": len(index.strays(store)),
            "the vectors of {} are lost or incomplete": vectors.count_broken(store),
        }
        problems = [fault.format(counted(n, "text")) for fault, n in faults.items() if n]
        failures = knowledge.failures(store).items()
        return problems + [f"knowledge/{path} cannot be read: {error}" for path, error in failures]

    def rebuild(self, progress: Progress | None = None) -> None:
        """Indexes everything again. Search keeps working meanwhile."""
        store = self._store
        with store.write():
            index.repair(store)
            vectors.realign(store)
            self.remove(index.strays(store))
        self._speller = terms.Analyser(spelling=True)
        self.vectors.catch_up()
        for batch in batches(index.everything(store), BATCH, progress):
            self._reindex(list(batch))
        self.rarity.recount()
        self._boilerplate.recount()
        self.encodings.clear()
        self.catch_up()

    def _reindex(self, entry_keys: list[int]) -> None:
        while True:
            texts = corpus.read(self._store, entry_keys)
            batch = list(texts.values())
            prepared = self.prepare(batch, self._embedder.embed(batch))
            with self._store.write():
                if corpus.read(self._store, entry_keys) == texts:  # else edited or purged since
                    self.put(list(texts), prepared)
                    index.mark_fresh(self._store, entry_keys)
                    return


def _parts(text: Text) -> tuple[str, str, str]:
    names = (text.external_id, text.author, text.file_name, *text.labels, *text.fields.values())
    rest = (text.attached, text.quoted, text.replies, text.earlier)
    others = "\n".join(each[:SEARCHABLE] for each in (*names, *rest) if each)
    return text.title, text.body[:SEARCHABLE], others
