"""Finds a purged item's words in other items, and in what their tasks left.

Roles are handed related items, and may repeat them. A text that has the item's title or one of its
credentials was copied from it, and those words are starred out. One that only shares a passage may
have it from elsewhere, such as the same code.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path
from textwrap import wrap

from triagedesk.core.items.lookup import Items
from triagedesk.core.work.proof import starring
from triagedesk.core.work.proof.keys import Keys
from triagedesk.core.work.run import folders
from triagedesk.core.workspace.paths import RUNS
from triagedesk.storage import events, rewording, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.evidence import digest
from triagedesk.storage.texts import Text

_RUN = 4
"""So many words in a row are a passage."""
_TELLING = 8
"""A whole title or body that is shorter is a passage if it has so many letters."""
_LONGEST_READ = 200_000
_QUOTABLE = 30
"""The fewest bytes by which another item is known to quote it: six words, or ten in Chinese."""
_QUOTES_TRIED, _MANY = 40, 10
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]|\n\n")
_QUERY_SYNTAX = re.compile(r'["*,\\]')
# A role's log has its task as JSON, and its evidence has that as JSON again.
_TOKEN = re.compile(r"\\+[nrt]|((?:[^\W_]|\\+u[0-9a-fA-F]{4})+)")
_ESCAPE = re.compile(r"\\+u([0-9a-fA-F]{4})")

_PROSE = ("summary", "result", "reproduction", "gaps", "doubts", "lessons")
"""The rest of a record of evidence, such as its verdict, is no quotation."""

Passage = tuple[str, ...]


@dataclass
class Quotations:
    store: Store
    doomed: dict[int, Text]
    credentials: Sequence[str]
    items: set[int] = field(default_factory=set)
    """Items whose work has copied words."""
    alike: set[int] = field(default_factory=set)
    """Items whose work shares a passage, and was left as it is."""

    def __post_init__(self) -> None:
        self._secret = {*map(_words, self.credentials)}
        self._passages = _passages_of(self.doomed.values()) | self._secret
        titles = (_words(text.title) for text in self.doomed.values())
        # A short title could be anyone's words, except under the key that a task has it under.
        self._signs = {each if len(each) >= _RUN else ("title", *each) for each in titles if each}
        self._signs |= self._secret
        self._own = cache(lambda n: _passages_of(texts.get_many(self.store, [n]).values()))

    def find(self) -> None:
        wanted = self.doomed or self.credentials
        for item_id, (table, _), data in rewording.left_by_work(self.store) if wanted else ():
            if item_id not in self.doomed and self._starred(item_id, data, table) != data:
                self.items.add(item_id)

    def erase(self, keys: Keys) -> None:
        """Inside a transaction. It reads again, since a running task may have printed more."""
        for item_id in sorted(self.items):
            hashes = []
            for _, place, data in list(rewording.left_by_work(self.store, item_id)):
                if (new := self._starred(item_id, data, place[0])) != data:
                    rewording.replace_left(self.store, item_id, place, new)
                    hashes.append((digest(data), digest(new)))
            said = starring.statement(keys, item_id, hashes)
            events.append(self.store, [(rewording.STARRED, item_id, said)])

    def erase_copies(self, root: Path) -> None:
        """In the results that were written out under runs/."""
        for item_id in self.items:
            folder = root.resolve() / RUNS / str(item_id)
            for path in folders.files(folder) if folder.resolve() == folder else ():
                with (
                    suppress(OSError),
                    os.fdopen(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "r+b") as file,
                ):
                    if (new := self._starred(item_id, old := file.read())) != old:
                        file.seek(0)
                        file.truncate(file.write(new))

    def _starred(self, item_id: int, data: bytes, table: str = "") -> bytes:
        text = data.decode(errors="surrogateescape")
        words = [_plain(each) for each in _TOKEN.findall(text) if each]
        if not (found := self._copied(item_id, words)):
            return data
        if not any(_occurrences(words, self._signs)):
            self.alike.update(item_id for _, each in found if len(each) == _RUN)
            return data
        star = partial(self._star, item_id)
        new = _in_prose(text, star) if table == "evidence" else star(text)
        return new.encode(errors="surrogateescape")

    def _copied(self, item_id: int, words: list[str]) -> list[tuple[int, Passage]]:
        found = _occurrences(words, self._passages)
        return [
            (at, each)
            for at, each in found
            if each in self._secret or each not in self._own(item_id)
        ]

    def _star(self, item_id: int, text: str) -> str:
        tokens = [each for each in _TOKEN.finditer(text) if each[1]]
        found = self._copied(item_id, [_plain(each[1]) for each in tokens])
        pieces, start = [], 0
        for place in sorted({at + step for at, each in found for step in range(len(each))}):
            pieces += [text[start : tokens[place].start()], "***"]
            start = tokens[place].end()
        return "".join([*pieces, text[start:]])


def quoting_items(items: Items, doomed: dict[int, Text]) -> set[int]:
    """Those with one of a text's first passages. What many have is a form's, or a footer."""
    found: set[int] = set()
    for text in doomed.values():
        said = f"{text.title}\n\n{text.body}\n\n{text.replies}"[:_LONGEST_READ]
        sentences = _SENTENCE_END.split(_QUERY_SYNTAX.sub(" ", said))
        pieces = (piece for each in sentences for piece in wrap(each, 45, break_on_hyphens=False))
        for piece in islice((e for e in pieces if len(e.encode()) >= _QUOTABLE), _QUOTES_TRIED):
            others = set(items.ids(f'is:any "{piece}"', _MANY + len(doomed))) - doomed.keys()
            found |= others if len(others) < _MANY else set()
    return found


def _in_prose(record: str, star: rewording.Reword) -> str:
    try:
        old = dict(json.loads(record))
    except (TypeError, ValueError):  # it has been damaged, as `verify` says
        return star(record)
    new = old | {name: rewording.within(old[name], star) for name in _PROSE if name in old}
    return record if new == old else json.dumps(new, ensure_ascii=False, separators=(",", ":"))


def _plain(token: str) -> str:
    if "\\" in token:
        token = "".join(filter(str.isalnum, _ESCAPE.sub(lambda e: chr(int(e[1], 16)), token)))
    return token.casefold()


def _words(text: str) -> Passage:
    return tuple(_plain(each) for each in _TOKEN.findall(text[:_LONGEST_READ]) if each)


def _passages_of(found: Iterable[Text]) -> set[Passage]:
    passages: set[Passage] = set()
    for text in found:
        for words in map(_words, (text.title, text.body, text.replies, text.quoted, text.attached)):
            passages.update(words[at : at + _RUN] for at in range(max(len(words) - _RUN, 0) + 1))
    return {each for each in passages if len(each) == _RUN or len("".join(each)) >= _TELLING}


def _occurrences(words: list[str], passages: set[Passage]) -> Iterator[tuple[int, Passage]]:
    openers = {each[0] for each in passages if each}
    lengths = {len(each) for each in passages if each}
    for at, word in enumerate(words):
        for length in lengths if word in openers else ():
            if (passage := tuple(words[at : at + length])) in passages:
                yield at, passage
