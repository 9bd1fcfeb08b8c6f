"""Applies "redo it" or "no, we have that" to the last deliverable that was named."""

from triagedesk.core.brief.rules.clauses import Clause
from triagedesk.core.language.word_lists import word_set

REACH = 5
"""How many clauses back an "it" may point."""


def resolve(clauses: list[Clause]) -> None:
    last, named_at = None, 0
    naming = {id(clause.sentence): clause for clause in clauses if clause.terms}
    for at, clause in enumerate(clauses):
        if clause.terms:
            last, named_at = clause, at
        elif last and at - named_at <= REACH:
            unasked = last.modality in ("existing", "described", None) or last.mark("without")
            # In "redo, please, the TAM" the object is still to come.
            refers = naming.get(id(clause.sentence), last) is last or _points_back(clause)
            if unasked and refers and clause.modality == "asked" and _asks_again(clause):
                last.modality, clause.modality = "asked", "described"
            elif last.modality in ("asked", None) and _withdraws(clause):
                last.modality, clause.modality = clause.modality, "described"


def _points_back(clause: Clause) -> bool:
    """Whether it has an "it" or a "that" as its object, unlike "for it" or "that plan"."""
    forms = clause.forms
    return any(
        forms[at] in word_set("anaphor")
        and forms[at - 1] not in word_set("preposition")
        and (at + 1 not in clause.content or not forms[at].isascii())
        for at in range(clause.start, clause.end)
    )


def _asks_again(clause: Clause) -> bool:
    if clause.has("another"):
        return True
    if clause.has("reworking"):
        content = (clause.forms[at] for at in clause.content)
        return _points_back(clause) or word_set("reworking").issuperset(content)
    return not clause.content and clause.mark("make", "want") is not None and _points_back(clause)


def _withdraws(clause: Clause) -> bool:
    return clause.modality == "existing" and clause.retracts and _points_back(clause)
