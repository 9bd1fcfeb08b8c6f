"""Two items, with what sets each apart from the other."""

from __future__ import annotations

from dataclasses import dataclass

from triagedesk.core.language import terms
from triagedesk.core.language.stems import stem
from triagedesk.core.memory import hits, search
from triagedesk.core.memory.search import Memory
from triagedesk.core.memory.words import FILLER
from triagedesk.storage import marks, observations, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item
from triagedesk.storage.texts import Text

SHOWN = 12_000
MOSTLY_SHARED = 0.5


@dataclass(frozen=True, slots=True)
class Side:
    item: Item
    body: str
    is_cut: bool
    own_words: list[str]
    """Words that the other side lacks: of the title, and of the body when the two are close."""
    observation: str
    """The last thing that was learned from it."""


@dataclass(frozen=True, slots=True)
class Comparison:
    left: Side
    right: Side
    score: float
    why: str


def compare(store: Store, memory: Memory, left: Item, right: Item) -> Comparison:
    words = texts.get_many(store, [left.id, right.id])
    alike = memory.similarity_of(left.id, right.id)

    def side(item: Item, own: Text, other: Text) -> Side:
        body = hits.prose(own)
        # Between unlike bodies nearly every word differs, and marking them all would say nothing.
        close = alike.words >= MOSTLY_SHARED
        own_words = _lacking(own.title, other.title)
        if close:
            own_words += _lacking(body[:SHOWN], f"{other.title} {hits.prose(other)[:SHOWN]}")
        learned = observations.of_items(store, [item.id])
        observation = learned[0].summary if learned else ""
        return Side(item, body[:SHOWN], len(body) > SHOWN, own_words, observation)

    reasons = [f"{alike.words:.0%} of the wording shared", *search.explain(alike)]
    if chance := marks.chance(store, left.id, right.id):
        reasons.insert(0, f"{chance:.0%} likely the same")
    return Comparison(
        left=side(left, words[left.id], words[right.id]),
        right=side(right, words[right.id], words[left.id]),
        score=alike.score,
        why="; ".join(reasons),
    )


def _lacking(text: str, other: str) -> list[str]:
    known = FILLER.union(terms.phrase(other))
    return [word for word in dict.fromkeys(terms.written(text)) if stem(word) not in known]
