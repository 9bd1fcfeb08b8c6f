"""Lets "redo it" or "no, we have that" speak for the last thing that was named."""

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
            # In "redo, please, the TAM" the order has a thing of its own to come.
            goes_on = naming.get(id(clause.sentence), last) is not last and not _points_back(clause)
            idle = last.stance in ("given", "told", None) or last.mark("without")
            if idle and not goes_on and _revives(clause):
                last.stance, clause.stance = "asked", "told"
            elif last.stance in ("asked", None) and _withdraws(clause):
                last.stance, clause.stance = clause.stance, "told"


def _points_back(clause: Clause) -> bool:
    forms = clause.words.forms
    return any(
        forms[at] in word_set("anaphor")
        and forms[at - 1] not in word_set("preposition")
        and (at + 1 not in clause.content or not forms[at].isascii())
        for at in range(clause.start, clause.end)
    )


def _revives(clause: Clause) -> bool:
    if clause.stance != "asked":
        return False
    if clause.has("likeness") and not clause.mark("is"):
        return True
    if clause.has("reworking"):
        forms = clause.words.forms
        return _points_back(clause) or word_set("reworking").issuperset(
            forms[at] for at in clause.content
        )
    return not clause.content and clause.mark("make", "want") is not None and _points_back(clause)


def _withdraws(clause: Clause) -> bool:
    if clause.stance == "declined":
        return _points_back(clause) and len(clause.content) < 2
    return (
        clause.stance == "given"
        and clause.retracts
        and (_points_back(clause) or not clause.content)
    )
