"""Applies "redo it" or "no, we have that" to the last deliverable that was named."""

from triagedesk.core.brief.rules.clauses import Clause
from triagedesk.core.language.word_lists import word_set

REACH = 5
"""How many clauses back an "it" may point."""


def resolve(clauses: list[Clause]) -> None:
    last, named_at = None, 0
    for at, clause in enumerate(clauses):
        if clause.terms:
            last, named_at = clause, at
        elif last and at - named_at <= REACH:
            unasked = last.modality in ("existing", "described", None) or last.mark("without")
            if unasked and clause.modality == "asked" and _asks_again(clause):
                last.modality, clause.modality = "asked", "described"
            elif last.modality in ("asked", None) and _withdraws(clause):
                last.modality, clause.modality = clause.modality, "described"


def _asks_again(clause: Clause) -> bool:
    if clause.has("another"):
        return True
    if clause.has("reworking"):
        content = (clause.forms[at] for at in clause.content)
        return clause.has("anaphor") or word_set("reworking").issuperset(content)
    return not clause.content and clause.mark("make", "want") is not None and clause.has("anaphor")


def _withdraws(clause: Clause) -> bool:
    if clause.modality == "declined":
        return clause.has("anaphor") and len(clause.content) < 2
    return clause.modality == "existing" and clause.retracts and clause.has("anaphor")
