"""Tells what an item says for itself from what many items share.

Every tracker has forms and pasted build output of its own, which no list could foresee. So the
lines that recur under many different titles are counted, as rare words are, and then left out.
"""

import json
import re
import zlib
from collections import defaultdict

from triagedesk.core.language import pieces
from triagedesk.storage import items, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text

SAMPLE = 1000
FEWEST_TITLES, LEAST_SHARE = 5, 0.004
GROWTH = 1.25
READ = 5000
"""Characters of a body that are looked at."""
OWN = 1000
"""Characters of an item's own words that stand for it."""

_CENSUS = "boilerplate"
_NOT_LETTERS = bytes(c for c in range(128) if not chr(c).isalpha() and chr(c) != "\n")
_BLOCK = re.compile(r"```|~~~|</?details|\{code|\{noformat|<!--|-->")
"""A line that opens or closes a block stays, or what is inside would pass for prose."""
_MARKUP = re.compile(r"</?[a-z]{1,10}\b[^<>\n]{0,200}>|https?://\S+")


def _digests(text: str) -> list[int]:
    """One for each line, of its letters alone: numbers differ between pastes of the same output."""
    letters = text.encode(errors="replace").translate(None, _NOT_LETTERS).lower()
    return list(map(zlib.crc32, letters.split(b"\n")))


class SharedLines(frozenset[int]):
    def dropped_from(self, text: str) -> str:
        lines = zip(text.split("\n"), _digests(text), strict=True)
        return "\n".join(
            line
            for line, digest in lines
            if not digest or digest not in self or _BLOCK.search(line)
        )

    def own_words(self, text: Text) -> str:
        """The opening of its prose and then of what was pasted, with no template and no links."""
        parts: dict[str, list[str]] = defaultdict(list)
        for tag, piece in pieces.split(self.dropped_from((text.body or text.attached)[:READ])):
            parts[pieces.KINDS[tag]].append(piece)
        own = _MARKUP.sub(" ", " ".join(parts["prose"] + parts["code"])[: 2 * OWN])
        return " ".join(own.split())[:OWN]


class Boilerplate:
    def __init__(self, store: Store) -> None:
        self._store = store

    def lines(self) -> SharedLines:
        return SharedLines(self._census()[1])

    def recount_if_grown(self) -> None:
        if items.next_id(self._store) - 1 > max(FEWEST_TITLES, self._census()[0] * GROWTH):
            self.recount()

    def recount(self) -> None:
        size = items.next_id(self._store) - 1
        drawn = texts.get_many(self._store, range(size, 0, -(size // SAMPLE + 1))).values()
        # What alerts share is their subject.
        sample = [text for text in drawn if text.kind != "alert"]
        titles: dict[int, set[int]] = defaultdict(set)
        for text in sample if len(sample) > FEWEST_TITLES else ():
            # A flood of one report has one title, but for its numbers, and keeps its words.
            title = _digests(text.title)[0]
            for digest in _digests(text.body[:READ]):
                titles[digest].add(title)
        least = max(FEWEST_TITLES, LEAST_SHARE * len(sample))
        shared = sorted(digest for digest, under in titles.items() if len(under) >= least)
        self._store.set_fact(_CENSUS, json.dumps([size, shared]))

    def _census(self) -> tuple[int, list[int]]:
        size, shared = json.loads(self._store.fact(_CENSUS) or "[0, []]")
        return size, shared
