"""A result as people see it: what it is, where it matched and why."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from triagedesk.core.base.progress import batches
from triagedesk.core.base.text import one_line
from triagedesk.core.language import terms, tokens
from triagedesk.core.memory import corpus
from triagedesk.storage import items, keys, observations
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text

SNIPPET = 140
LEAD_IN = 30
SCANNED = 200_000
NAMED = 4
HIGHLIGHTED = 8


@dataclass(frozen=True, slots=True)
class Scored:
    key: int
    score: float
    terms: Sequence[str]
    """The terms that matched, most informative first. One that ends in `*` is a prefix."""
    reasons: Sequence[str]


@dataclass(frozen=True, slots=True)
class Hit:
    kind: keys.Kind
    id: int
    title: str
    score: float
    """From 0 to 1."""
    snippet: str
    why: str
    matched: tuple[str, ...]
    """The words that matched, as this text spells them."""
    external_id: str | None = None
    ref: str | None = None
    status: str | None = None
    type: str | None = None
    """An item's type, or an observation's category."""
    path: str | None = None
    """A document's path inside knowledge/."""
    item_id: int | None = None
    """The item that an observation came from."""
    created_at: str | None = None

    @property
    def name(self) -> str:
        """What to call it beside its title."""
        return {"item": f"#{self.id}", "knowledge": "doc", "observation": "observation"}[self.kind]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def describe(store: Store, ranking: Sequence[Scored], limit: int) -> list[Hit]:
    """The best of a ranking, with one passage for each document."""
    found: list[Hit] = []
    documents: set[str] = set()
    for page in batches(ranking, limit):
        texts = corpus.read(store, [scored.key for scored in page])
        details = _details(store, list(texts))
        for scored in page:
            if (text := texts.get(scored.key)) is None:
                continue
            detail = details.get(scored.key, {})
            if keys.kind_of(scored.key) == "knowledge":
                if text.file_name in documents:
                    continue
                documents.add(text.file_name)
                detail = {"path": text.file_name}
            found.append(_hit(scored, text, detail))
            if len(found) == limit:
                return found
    return found


def prose(text: Text) -> str:
    return "\n\n".join(filter(None, (text.body, text.replies, text.attached, text.quoted)))


def spelled_in(text: str, wanted: Sequence[str]) -> dict[str, list[str]]:
    """For each of the terms that a text holds, the words that it is written as."""
    exact = set(wanted)
    prefixes = [term for term in wanted if term.endswith("*")]
    found: dict[str, list[str]] = {}
    for chunk in dict.fromkeys(tokens.chunks(text[:SCANNED])):
        held = terms.of_chunk(chunk)
        if not prefixes and exact.isdisjoint(held):
            continue
        begun = [each for each in prefixes if any(term.startswith(each[:-1]) for term in held)]
        for term in [*exact.intersection(held), *begun]:
            bare = term.removesuffix("*")
            words = [bare] if tokens.unspaced(bare) else _holding(chunk, bare)
            found.setdefault(term, []).extend(words)
    return found


def pattern(words: Sequence[str]) -> re.Pattern[str]:
    """Finds these words where they stand alone, for snippets and highlighting."""
    longest_first = sorted(words, key=len, reverse=True)
    each = (
        re.escape(word)
        if tokens.unspaced(word)
        else rf"(?<![A-Za-z\d]){re.escape(word)}(?![A-Za-z\d])"
        for word in longest_first
    )
    return re.compile("|".join(each) or "(?!)")


def _holding(chunk: str, term: str) -> list[str]:
    words = terms.written(chunk)
    if len(words) == 1:
        return [chunk] if chunk.isascii() else words
    return [word for word in words if f" {term}" in f" {terms.analyse(word)}"]


def _details(store: Store, entry_keys: list[int]) -> dict[int, dict[str, Any]]:
    details: dict[int, dict[str, Any]] = {
        item.id: {name: getattr(item, name) for name in ("external_id", "ref", "status", "type")}
        for item in items.get_many(store, corpus.ids(entry_keys, "item"))
    }
    for each in observations.get_many(store, corpus.ids(entry_keys, "observation")):
        details[keys.key("observation", each.id)] = {"type": each.category, "item_id": each.item_id}
    return details


def _hit(scored: Scored, text: Text, detail: dict[str, Any]) -> Hit:
    wanted = scored.terms[:HIGHLIGHTED]
    body = prose(text)[:SCANNED]
    names = (text.external_id, text.author, text.file_name, *text.labels, *text.fields.values())
    spelled = spelled_in("\n".join(filter(None, (text.title, body, *names))), wanted)
    matched = [spelled[term] for term in wanted if spelled.get(term)]
    named = ", ".join(list(dict.fromkeys(words[0] for words in matched))[:NAMED])
    return Hit(
        kind=keys.kind_of(scored.key),
        id=keys.id_of(scored.key),
        title=text.title,
        score=round(scored.score, 3),
        snippet=_snippet(body, matched),
        why=one_line("; ".join(filter(None, [named and f"words: {named}", *scored.reasons]))),
        matched=tuple(dict.fromkeys(word for words in matched for word in words)),
        created_at=text.created_at or None,
        **detail,
    )


def _snippet(body: str, matched: list[list[str]]) -> str:
    """The stretch that holds the most of the matched terms, or else the opening."""
    # Plain `find`: compiling a pattern for each result would cost more than the search did.
    places = [at for words in matched for word in words[:3] if (at := _first(body, word)) >= 0]
    reach = SNIPPET - 2 * LEAD_IN
    best = max(places, key=lambda at: sum(0 <= other - at < reach for other in places), default=0)
    start = 0 if best < 2 * LEAD_IN else body.find(" ", best - LEAD_IN, best) + 1 or best
    shown = one_line(body[start : start + 3 * SNIPPET])
    more = len(shown) > SNIPPET or start + 3 * SNIPPET < len(body)
    return ("…" if start else "") + shown[:SNIPPET].rstrip() + ("…" if more else "")


def _first(body: str, word: str) -> int:
    """Where the word first stands alone, or else where it first occurs."""
    alone = body.find(f" {word} ")
    return alone + 1 if alone >= 0 else body.find(word)
