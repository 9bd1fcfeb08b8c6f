"""A request read once, for every part of the brief to draw on."""

from collections import Counter
from dataclasses import dataclass

from triagedesk.core.brief import wording
from triagedesk.core.brief.rules import clause_splitter, deliverables, modality, outline
from triagedesk.core.brief.rules.clauses import Clause
from triagedesk.core.brief.rules.lexicon import LOOSE, Lexicon
from triagedesk.core.brief.rules.outline import Outline, Sentence
from triagedesk.core.brief.wording import Language
from triagedesk.core.config.vocabulary import IntentTerms

OTHER = "other"
_HINT, _DELIVERABLE, _PHRASE, _SECTION = 1, 2, 4, 7
_CHOSEN = 1000
EXPLICIT = 0.95
"""The confidence in an intent that is ordered outright, as in "analyse the niche"."""


@dataclass(frozen=True, slots=True)
class KnownType:
    """The item's type, which counts for more when a person chose it."""

    name: str
    confirmed: bool


@dataclass(slots=True)
class ParsedRequest:
    outline: Outline
    clauses: list[Clause]
    language: Language
    intent: str
    confidence: float
    terms: IntentTerms
    intent_clause: Clause | None
    """The clause that states the intent, if one does."""

    def marked(self, *labels: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.marks and clause.mark(*labels)]

    @property
    def form(self) -> str:
        """`request`, `question` or `fault`."""
        return self.terms.form

    @property
    def title(self) -> Sentence | None:
        first = self.outline.sentences[:1]
        return first[0] if first and first[0].line.section == "title" else None


def read(title: str, body: str, lexicon: Lexicon, known: KnownType | None = None) -> ParsedRequest:
    laid_out = outline.read(title, body)
    found = [c for sentence in laid_out.sentences for c in clause_splitter.split(sentence, lexicon)]
    modality.settle(found)
    scores, worded, explicit = _intent_scores(laid_out, found, lexicon, known)
    ranked = [*scores.most_common(2), (OTHER, 0), (OTHER, 0)]
    (intent, best), (_, second) = ranked[:2]
    # A heuristic, not a probability: it rises with the evidence and falls with a close rival.
    confidence = round((best + 1) / (best + second + 2), 2)
    intents = lexicon.vocabulary.intents
    terms = intents.get(intent) or IntentTerms()
    named = explicit.pop() if len(explicit) == 1 else intent if intent in explicit else None
    if named and intents[named].form == terms.form:
        intent, terms, confidence = named, intents[named], max(confidence, EXPLICIT)
    language = wording.of(" ".join(sentence.text for sentence in laid_out.sentences[:20]))
    return ParsedRequest(laid_out, found, language, intent, confidence, terms, worded.get(intent))


def _intent_scores(
    laid_out: Outline, found: list[Clause], lexicon: Lexicon, known: KnownType | None
) -> tuple[Counter[str], dict[str, Clause], set[str]]:
    """With the clause that words each intent, and those that are ordered in so many words."""
    explicit: set[str] = set()
    evidence: dict[tuple[str, str], int] = {}
    worded: dict[str, Clause] = {}
    sentence, matches = None, []
    for clause in found:
        if clause.sentence is not sentence:
            sentence = clause.sentence
            matches = lexicon.intents.find(sentence.words)
        for start, end, label in matches:
            if clause.start <= start < clause.end and not _is_declined(clause):
                name = label.removesuffix(LOOSE)
                weight = _PHRASE if name == label else _HINT
                weight *= 2 if sentence.line.section == "title" else 1
                evidence.setdefault((name, " ".join(sentence.words.stems[start:end])), weight)
                if name == label:
                    worded.setdefault(name, clause)
                    ordered = (
                        clause.modality == "asked"
                        or sentence.line.section == "title"
                        or (clause is found[0] and not clause.modality)
                    )
                    explicit |= {name} if ordered and end - start > 1 else set()
    scores: Counter[str] = Counter()
    for (name, _), weight in evidence.items():
        scores[name] += weight
    named = {
        term.label.removesuffix(LOOSE)
        for clause in found
        for term in clause.terms
        if clause.modality not in ("declined", "existing") and deliverables.counts(term, clause)
    }
    reproducible = any(line.section in ("steps", "log") for line in laid_out.lines)
    # It opens with a question, and not with a polite order such as "could you add this?"
    opening = [clause for clause in found if clause.sentence is found[0].sentence]
    inquires = bool(opening) and opening[0].sentence.text.endswith(("?", "？"))
    inquires = inquires and not any(clause.verb for clause in opening)
    for name, intent in lexicon.vocabulary.intents.items():
        scores[name] += _DELIVERABLE * len(named.intersection(intent.deliverables))
        if (reproducible and intent.form == "fault") or (inquires and intent.form == "question"):
            scores[name] += _SECTION
        if known and known.name in intent.types:
            scores[name] += _CHOSEN if known.confirmed else 2 * _PHRASE
    if known and known.confirmed:
        # A person's choice gives way only to an intent that no type stands for.
        intents = lexicon.vocabulary.intents
        explicit = {e for e in explicit if known.name in intents[e].types or not intents[e].types}
    return (
        Counter({name: score for name, score in scores.items() if score > _HINT}),
        worded,
        explicit,
    )


def _is_declined(clause: Clause) -> bool:
    """Whether it is explicitly declined. A bare "not" or "without" may describe a fault."""
    return clause.modality == "declined" and bool(clause.terms or clause.mark("decline"))
