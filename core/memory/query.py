"""Reads any text as a query: what each word could stand for, given what the index holds."""

from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from triagedesk.core.base.text import storable
from triagedesk.core.language import terms, tokens
from triagedesk.core.language.stems import stem
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.words import FILLER
from triagedesk.storage import index, lexicon
from triagedesk.storage.driver import Store

LONGEST = 20_000
"""Characters of a query that are read."""
TYPED_WORDS = 12
"""More words than this were pasted, not typed: they are neither completed nor corrected."""
PASTED_WORDS = 32
PHRASE_WORDS = 8
COMPLETIONS, CORRECTIONS = 6, 3
EXACT, COMPLETED, SPLIT, CORRECTED = 1.0, 0.8, 0.8, 0.7
RARE, COMMON = 2, 10
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщэюя")


class QueryWord(NamedTuple):
    """One word or identifier of a query."""

    typed: str
    variants: dict[str, float]
    """Phrases of terms that would satisfy it, each with its credit, best first."""
    matches: int
    """About how many entries satisfy it."""
    weight: float = 1.0

    def met_by(self, padded: str) -> str | None:
        """The best variant found in a run of terms that has a space at each end."""
        return next((each for each in self.variants if _needle(each) in padded), None)


@dataclass(frozen=True, slots=True)
class SearchQuery:
    text: str
    words: list[QueryWord]
    compounds: list[QueryWord]
    """Identifiers of several words, such as `POL-358`, which count again when found whole."""
    phrase: str
    """Its terms in order, when there are several."""
    pasted: bool


def read(text: str, store: Store, rarity: Rarity) -> SearchQuery:
    text = storable(text[:LONGEST])
    words = terms.written(text)
    informative = [word for word in words if stem(word) not in FILLER] or words
    pasted = len(informative) > TYPED_WORDS
    unfinished = words[-1] if words and not pasted and text[-1].isalnum() else None
    variants = {
        word: {stem(word): EXACT} if pasted else _variants(word, word == unfinished, store, rarity)
        for word in dict.fromkeys(informative)
    }
    sought = sorted(_weighed(variants, rarity), key=lambda word: -word.weight)
    if pasted:
        sought = sought[:PASTED_WORDS]
    joined = {} if pasted else {token: terms.phrase(token) for token in text.split()}
    compounds = {token: {" ".join(run): EXACT} for token, run in joined.items() if len(run) > 1}
    # A paste may start in the middle of a word, so its phrase is taken from further in.
    run = [stem(word) for word in (words[1 : PHRASE_WORDS + 1] if pasted else words)]
    phrase = " ".join(run) if len(run) > 1 else ""
    return SearchQuery(text, sought, _weighed(compounds, rarity), phrase, pasted)


def _needle(variant: str) -> str:
    return f" {variant[:-1]}" if variant.endswith("*") else f" {variant} "


def _weighed(variants: dict[str, dict[str, float]], rarity: Rarity) -> list[QueryWord]:
    held = {term for each in variants.values() for phrase in each for term in phrase.split()}
    counts, weights = rarity.counts(held), rarity.weights(held)
    sought = []
    for typed, each in variants.items():
        rarest = [min(phrase.split(), key=counts.__getitem__) for phrase in each]
        weight = min(weights[term] for term in rarest)
        sought.append(QueryWord(typed, each, sum(counts[term] for term in rarest), weight))
    return sought


def _variants(word: str, unfinished: bool, store: Store, rarity: Rarity) -> dict[str, float]:
    term, folded = stem(word), tokens.fold(word)
    found = {term: EXACT}
    if parts := tokens.humps(word):
        found.setdefault(" ".join(map(stem, parts)), SPLIT)
    if tokens.unspaced(word):
        return found | ({f"{term}*": EXACT} if len(word) == 1 else {})
    if not word.isalpha():
        return found | ({f"{term}*": COMPLETED} if unfinished and len(word) > 1 else {})
    known = index.holds(store, term)
    if unfinished or not known:
        for completion in lexicon.completions(store, folded, COMPLETIONS):
            found.setdefault(completion, COMPLETED)
    if len(found) == 1 + bool(parts) and rarity.counts([term])[term] <= RARE:
        # Someone may have made the same typo before, so a rare word is corrected too.
        counts = rarity.counts(_corrections(folded, store))
        likeliest = sorted(counts, key=lambda each: (-counts[each], each))[:CORRECTIONS]
        for correction in likeliest:
            if not known or counts[correction] >= COMMON:
                found.setdefault(correction, CORRECTED)
    return found


def _corrections(word: str, store: Store) -> set[str]:
    """The terms of the known words that are fewest slips away: one, or two in a long word."""
    if len(word) < 4:
        return set()
    slips = 1 if len(word) < 8 else 2
    alphabet = next((each for each in _ALPHABETS if word[1] in each), "")
    first_letter_wrong = [word[1:], word[1] + word[0] + word[2:]]
    first_letter_wrong += [letter + rest for letter in alphabet for rest in (word, word[1:])]
    pool = lexicon.spelled_from(store, word[0], len(word) - slips, len(word) + slips)
    pool += lexicon.spelled(store, first_letter_wrong)
    pool = [each for each in pool if each != word]
    close = process.extract(word, pool, scorer=OSA.distance, score_cutoff=slips, limit=20)
    nearest = [each for each, distance, _ in close if distance == close[0][1]]
    return set(lexicon.spelled(store, nearest).values())
