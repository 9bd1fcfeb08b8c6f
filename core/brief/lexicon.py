"""A profile's vocabulary, compiled for matching."""

from collections.abc import Iterable
from dataclasses import dataclass

from triagedesk.core.brief.choices import expand
from triagedesk.core.brief.vocabulary import BriefVocabulary
from triagedesk.core.brief.words import Phrases

LOOSE = "~"
"""Ends the label of a deliverable's topics and of an intent's hints."""


@dataclass(frozen=True, slots=True)
class Lexicon:
    vocabulary: BriefVocabulary
    deliverables: Phrases
    intents: Phrases
    signs: Phrases


_compiled: list[Lexicon] = []


def of(vocabulary: BriefVocabulary) -> Lexicon:
    """A vocabulary cannot be hashed and a process has very few, so they are found by identity."""
    for lexicon in _compiled:
        if lexicon.vocabulary is vocabulary:
            return lexicon
    deliverables, intents, signs = {}, {}, {}
    for name, terms in vocabulary.deliverables.items():
        deliverables[name] = _spelled(terms.phrases)
        deliverables[name + LOOSE] = _spelled(terms.topics)
        signs[name] = _spelled(terms.signs)
    for name, intent in vocabulary.intents.items():
        intents[name] = _spelled(intent.phrases)
        intents[name + LOOSE] = _spelled(intent.hints)
    lexicon = Lexicon(vocabulary, Phrases(deliverables), Phrases(intents), Phrases(signs))
    _compiled[:] = [lexicon, *_compiled[:7]]
    return lexicon


def _spelled(phrases: Iterable[str]) -> list[str]:
    return [spelling for phrase in phrases for spelling in expand(phrase)]
