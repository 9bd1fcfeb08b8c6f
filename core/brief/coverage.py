"""Says which must-have deliverables a result addresses.

This catches the half of a request that was forgotten. Whether the work is any good is for checks
and reviewers to say.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from triagedesk.core.brief.model import Brief, Deliverable
from triagedesk.core.brief.rules import lexicon
from triagedesk.core.brief.rules.clauses import idle_words, marks
from triagedesk.core.brief.rules.lexicon import LOOSE, Lexicon
from triagedesk.core.brief.rules.outline import LONGEST_SENTENCE, MOST_TEXT
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.language.phrases import Tokens, covered, stem_set
from triagedesk.core.language.tokens import SENTENCE_END

MOST_READ = 2_000_000
_CODE_JOINT = re.compile(r"_|(?<=[a-z])(?:\.(?=[a-z])|(?=[A-Z]))")
# JSON on one line, or indented over many.
_DOCUMENT = re.compile(r'\{\n(?: [^\n]*\n)+\}?|\{"[^\n]*')
NEW_WORDS = 2
"""How many words of its own a passage needs, beyond those of the request. A figure is enough."""


@dataclass(frozen=True, slots=True)
class Coverage:
    addressed: list[Deliverable]
    missing: list[Deliverable]

    @property
    def passed(self) -> bool:
        return not self.missing


@dataclass(frozen=True, slots=True)
class _Passage:
    stems: frozenset[str]
    names: frozenset[str]
    """The vocabulary's deliverables that it mentions."""
    novelty: int
    heading: bool
    evades: bool
    """It puts the work off, or says that it was not done."""


def check(brief: Brief, result: str, vocabulary: BriefVocabulary) -> Coverage:
    wanted = brief.must_haves
    compiled = lexicon.of(vocabulary)
    asked = named_outright(brief)
    keys = {each.name: _keys(each, asked) for each in wanted}
    # With a single thing asked for and no signs to know it by, the whole result is about it.
    sole = {e.name for e in asked if len(asked) == 1 and not _has_signs(e.name, vocabulary)}
    result = _without_the_brief(result[:MOST_READ])
    changed = "\n+++ " in f"\n{result}"
    by_change = {name for name, terms in vocabulary.deliverables.items() if terms.by_change}
    open_names = set(keys) - (by_change if changed else set())
    headed: set[str] = set()
    for passage in _passages(brief, result, compiled):
        mentioned = sole | {
            name for name in keys if _mentions(passage, name, keys[name], vocabulary)
        }
        if passage.evades:
            headed = set()
        elif passage.novelty >= (1 if sole else NEW_WORDS):
            open_names -= mentioned | headed
        elif passage.heading or mentioned:
            headed = mentioned if passage.heading else set()
        if not open_names:
            break
    return Coverage(
        addressed=[each for each in wanted if each.name not in open_names],
        missing=[each for each in wanted if each.name in open_names],
    )


def named_outright(brief: Brief) -> list[Deliverable]:
    """The must-haves without the guesses beside them, which must not make their coverage harder."""
    return [e for e in brief.must_haves if e.name not in brief.inferred] or brief.must_haves


def _without_the_brief(result: str) -> str:
    """A role is given the brief as JSON, and may print it back."""
    return _DOCUMENT.sub(lambda found: "" if '"raw_query"' in found[0] else found[0], result)


def _has_signs(name: str, vocabulary: BriefVocabulary) -> bool:
    terms = vocabulary.deliverables.get(name)
    return bool(terms and terms.signs)


def _mentions(passage: _Passage, name: str, keys: set[str], vocabulary: BriefVocabulary) -> bool:
    if name in passage.names:
        return True
    if _has_signs(name, vocabulary):
        return passage.stems.issuperset(_words(name).stems)
    return bool(keys) and len(keys & passage.stems) >= min(2, (len(keys) + 1) // 2)


def _keys(deliverable: Deliverable, wanted: list[Deliverable]) -> set[str]:
    """The words that tell this deliverable from the others."""
    own = _named(_words(deliverable.raw_phrase))
    others = [_named(_words(each.raw_phrase)) for each in wanted if each is not deliverable]
    return own.difference(*others) or own


def _words(text: str) -> Tokens:
    """With names from code taken apart, so that `sort_rows` speaks of sorting."""
    return Tokens(_CODE_JOINT.sub(" ", text))


def _named(words: Tokens) -> set[str]:
    idle = idle_words()
    marked = covered(mark for mark in marks().find(words) if mark.label != "act")
    return {
        stem
        for at, (form, stem) in enumerate(zip(words.forms, words.stems, strict=True))
        if form not in idle and at not in marked and form[0].isalnum()
    }


def _passages(brief: Brief, result: str, compiled: Lexicon) -> Iterator[_Passage]:
    """The result's sentences, without those that only repeat the request or the brief."""
    names = (each.name.replace("_", " ") for each in brief.deliverables)
    spec = (*names, *brief.requirements, *brief.acceptance, *brief.constraints)
    sent = _words(" ".join([brief.raw_query[:MOST_TEXT], *spec]))
    known, pairs = set(sent.stems), set(pairwise(sent.stems))
    for line in filter(None, result.splitlines()):
        for sentence in SENTENCE_END.split(line.strip()):
            words = _words(sentence[:LONGEST_SENTENCE])
            if not words:
                continue
            new = _named(words) - known - stem_set("framing") - stem_set("acknowledging")
            novelty = len(new) + any(stem[0].isdigit() and stem != words.stems[0] for stem in new)
            repeated = sum(pair in pairs for pair in pairwise(words.stems))
            echo = repeated >= 4 and novelty <= NEW_WORDS and repeated > len(words) / 2
            title_like = len(words) <= 8 and (sentence[0] in "#*" or sentence[-1] not in ".!?…")
            found = (*compiled.deliverables.find(words), *compiled.signs.find(words))
            yield _Passage(
                stems=frozenset(words.stems),
                names=frozenset(match.label.removesuffix(LOOSE) for match in found),
                novelty=0 if echo else novelty,
                heading=title_like and not echo,
                evades=any(mark.label == "evasion" for mark in marks().find(words)),
            )
