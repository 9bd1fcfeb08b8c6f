"""Keeps the index in step with the documents under knowledge/."""

from __future__ import annotations

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from triagedesk.core.base.credentials import redact
from triagedesk.core.base.errors import InputError
from triagedesk.core.base.text import one_line, storable
from triagedesk.core.memory import corpus, passages
from triagedesk.core.readers import folders
from triagedesk.core.readers.formats import read_document
from triagedesk.core.readers.records import Record
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import keys, knowledge
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.memory.embedding import Embedder
    from triagedesk.core.memory.index import Index

BATCH = 200
_UNFINISHED = ""

log = logging.getLogger(__name__)


@dataclass
class Knowledge:
    _store: Store
    _workspace: Workspace
    _embedder: Embedder
    _index: Index

    def sync(self) -> int:
        """Reads the documents that changed, and returns how many did."""
        known, present = knowledge.signatures(self._store), self._on_disk()
        gone = known.keys() - present
        changed = [name for name in present if known.get(name) != present[name][1]]
        for name in gone:
            self._replace(name, [])
            with self._store.write():
                knowledge.remove_document(self._store, name)
        for name in changed:
            self._take(name, *present[name])
        if gone or changed:
            self._index.rarity.recount_if_grown()
        return len(gone) + len(changed)

    def text(self, name: str) -> str:
        try:
            return "\n\n".join(map(_everything_in, _read(self._workspace.knowledge / name)))
        except OSError as error:
            raise InputError(f"knowledge/{name}: {error.strerror}; search again") from error

    def _on_disk(self) -> dict[str, tuple[Path, str]]:
        folder, found = self._workspace.knowledge, {}
        for path in folders.files(folder):
            with suppress(FileNotFoundError):
                signature = folders.signature(path.stat())
                found[storable(path.relative_to(folder).as_posix())] = path, signature
        return found

    def _take(self, name: str, path: Path, signature: str) -> None:
        error = None
        try:
            wanted = [
                passage
                for record in _read(path)
                for passage in passages.split(redact(record.title), _everything_in(record))
            ]
        except (InputError, OSError) as problem:
            wanted, error = [], storable(str(problem))
            log.warning("%s", one_line(f"knowledge/{name} cannot be read: {error}"))
        self._replace(name, wanted)
        with self._store.write():
            knowledge.note_document(self._store, name, signature, error)

    def _replace(self, name: str, wanted: list[tuple[str, str]]) -> None:
        """Passages that an edit left alone keep their ids."""
        index, store = self._index, self._store
        stored = {(old.title, old.text): old.id for old in knowledge.of_document(store, name)}
        stale = [stored[passage] for passage in stored.keys() - wanted]
        new = [knowledge.Passage(0, name, *p) for p in dict.fromkeys(wanted) if p not in stored]
        for start in range(0, max(len(stale), len(new)), BATCH):
            leaving, coming = stale[start : start + BATCH], new[start : start + BATCH]
            texts = [corpus.of_passage(passage) for passage in coming]
            prepared = index.prepare(texts, self._embedder.embed(texts) if texts else None)
            with store.write():
                knowledge.note_document(store, name, _UNFINISHED)
                knowledge.remove(store, leaving)
                index.remove([keys.key("knowledge", old) for old in leaving])
                ids = [knowledge.add(store, passage) for passage in coming]
                index.put([keys.key("knowledge", added) for added in ids], prepared)


def _read(path: Path) -> list[Record]:
    return read_document(path)


def _everything_in(record: Record) -> str:
    fields = "\n".join(f"{name}: {value}" for name, value in record.fields.items())
    attached = (attachment.text for attachment in record.attachments)
    return redact("\n\n".join(filter(None, (record.body, fields, record.quoted, *attached))))
