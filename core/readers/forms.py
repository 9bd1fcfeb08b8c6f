"""The responses to a form: a table whose columns are questions, and none a title."""

from collections.abc import Mapping, Sequence

from triagedesk.core.readers.vocabulary import WORDS, all_folded, folded

_STAMPS = frozenset(all_folded(WORDS["tables"]["form_stamps"]))
_OF_A_FORM = frozenset(all_folded([*WORDS["tables"]["person"], "comments", "rating"]))
_PERSONAL = frozenset(all_folded([*WORDS["tables"]["person"], "name"]))


def is_form(header: Sequence[str]) -> bool:
    names = all_folded(header)
    asks = any(map(_is_question, header)) or not _OF_A_FORM.isdisjoint(names)
    return asks and not _STAMPS.isdisjoint(names)


def _is_question(name: str) -> bool:
    return name.rstrip().endswith(("?", "？")) or len(name.split()) > 3


def told(answers: Mapping[str, str]) -> tuple[str, str]:
    """The first line of the fullest answer as a title, and every answer under its question."""
    answers = {name: said for name, said in answers.items() if folded(name) not in _PERSONAL}
    fullest = max(answers.values(), key=lambda each: (len(each.split()), len(each)), default="")
    body = "\n\n".join(f"{question}\n{answer}" for question, answer in answers.items())
    return fullest.partition("\n")[0], body
