"""A profile's vocabulary, compiled for matching."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from triagedesk.core.config.choices import expand
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.language.phrases import Match, Phrases

if TYPE_CHECKING:
    from triagedesk.core.brief.resemblance import Resemblance
    from triagedesk.core.brief.senses import Sense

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
    _resemblances: dict[tuple[str, "Sense | None"], "Resemblance"] = field(
        default_factory=dict, kw_only=True
    )

    def resemblance(self, language: str, sense: "Sense | None") -> "Resemblance":
        from triagedesk.core.brief.resemblance import Resemblance

        if (language, sense) not in self._resemblances:
            self._resemblances[language, sense] = Resemblance(self.vocabulary, language, sense)
        return self._resemblances[language, sense]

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
    deliverables, intents, signs, halves = {}, {}, {}, {}
    for name, terms in vocabulary.deliverables.items():
        deliverables[name] = _spelled(terms.phrases)
        deliverables[name + LOOSE] = _spelled(terms.topics)
        signs[name] = _spelled(terms.signs)
        for number, pair in enumerate(terms.pairs):
            for side, half in enumerate(pair):
                halves[f"{name}{LOOSE} {number} {side}"] = expand(half)
    for name, intent in vocabulary.intents.items():
        intents[name] = _spelled(intent.phrases)
        intents[name + LOOSE] = _spelled(intent.hints)
    plain = map(Phrases, (deliverables, intents, signs))
    lexicon = Lexicon(vocabulary, Phrases(halves, nested=True), *plain)
    _compiled[:] = [lexicon, *_compiled[:7]]
    return lexicon


def _spelled(phrases: Iterable[str]) -> list[str]:
    return [spelling for phrase in phrases for spelling in expand(phrase)]
