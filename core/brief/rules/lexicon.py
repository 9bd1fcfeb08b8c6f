"""A profile's vocabulary, compiled for matching."""

from collections.abc import Iterable
from dataclasses import dataclass

from triagedesk.core.config.choices import expand
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.language.phrases import Match, Phrases

LOOSE = "~"
"""Ends the label of a deliverable's topics and of an intent's hints."""


@dataclass(frozen=True, slots=True)
class Lexicon:
    vocabulary: BriefVocabulary
    halves: Phrases
    """Each half of each pair, labelled `name~ number side`."""
    deliverables: Phrases
    intents: Phrases
    signs: Phrases
    hints: Phrases

    def paired(self, halves: list[Match]) -> list[Match]:
        """The topics whose two halves are both among these."""
        first = {half.label: half for half in reversed(halves)}
        found = {}
        for label, half in first.items():
            other = first.get(label[:-1] + "1") if label.endswith("0") else None
            if other and other.start != half.start:
                name = label.partition(" ")[0]
                found[name] = Match(min(half.start, other.start), max(half.end, other.end), name)
        return list(found.values())


_compiled: list[Lexicon] = []


def of(vocabulary: BriefVocabulary) -> Lexicon:
    """A vocabulary cannot be hashed and a process has very few, so they are found by identity."""
    for lexicon in _compiled:
        if lexicon.vocabulary is vocabulary:
            return lexicon
    deliverables, intents, signs, hints, halves = {}, {}, {}, {}, {}
    for name, terms in vocabulary.deliverables.items():
        deliverables[name] = _spelled(terms.phrases)
        deliverables[name + LOOSE] = _spelled(terms.topics)
        signs[name] = _spelled(terms.signs)
        hints[name] = _spelled(terms.hints)
        for number, pair in enumerate(terms.pairs):
            for side, half in enumerate(pair):
                halves[f"{name}{LOOSE} {number} {side}"] = expand(half)
    for name, intent in vocabulary.intents.items():
        intents[name] = _spelled(intent.phrases)
        intents[name + LOOSE] = _spelled(intent.hints)
    plain = map(Phrases, (deliverables, intents, signs, hints))
    lexicon = Lexicon(vocabulary, Phrases(halves, nested=True), *plain)
    _compiled[:] = [lexicon, *_compiled[:7]]
    return lexicon


def _spelled(phrases: Iterable[str]) -> list[str]:
    return [spelling for phrase in phrases for spelling in expand(phrase)]
