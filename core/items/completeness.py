"""D, how complete a text is: how much it names, less what a report of its type leaves out.

Every item passes through here at intake, so it reads little and mostly tests for substrings.
"""

import re
from collections.abc import Sequence

from triagedesk.core.language import pieces, tokens, word_lists
from triagedesk.core.language.word_lists import word_set
from triagedesk.storage.texts import Text

# By the number of distinct words that name something. Two ("write a haiku") pass at medium
# risk, and three ("compare our plans with the market") at any.
SUBSTANCE = (0.0, 0.3, 0.65, 0.8, 0.86, 0.9, 0.94, 0.97, 1.0)
CLEAR = 0.5
"""With less substance than this, a text does not say what it is about."""
# By the number of things that a report lacks. One is a small gap, but with no steps, expected
# behaviour or version, a bug report of four words gives nothing to start from.
LACKING = (1.0, 0.92, 0.84, 0.68)

_GLANCE, _READ = 160, 4000
_UNFILLED = frozenset({"comment", "empty", "denied", "blank"})
_TAG = re.compile(r"\bv\d")
_NUMBERS = {
    "steps": re.compile(r"\n ?1[.)] "),
    "version": re.compile(r"\.(?<=\d\.)\d"),
    "since": re.compile(r":(?<=\d:)\d\d"),
    "timeline": re.compile(r"[-./](?<=\d[-./])\d\d"),
}


def substance(text: Text, answers: str = "") -> float:
    lead = f"{answers} {text.title[:_READ]}"
    named = _named(f"{lead} {text.asked[:_GLANCE]}"[:_GLANCE].partition("<!--")[0])
    if named < len(SUBSTANCE):
        stated = " ".join(text.fields.values()) if text.kind in ("request", "alert") else ""
        more = f"{stated[:_READ]} {text.attached[:_READ]} {text.quoted[:_READ]}"
        whole = f"{lead} {_filled_in(text.asked[:_READ])} {more}"
        if (named := _named(whole[: 2 * _GLANCE])) < len(SUBSTANCE):
            named = _named(whole)
    return SUBSTANCE[min(named, len(SUBSTANCE) - 1)]


def unmet(text: Text, needs: Sequence[str]) -> list[str]:
    """An alert or a log has no author to ask, and an instruction of one line is not a report."""
    if not needs or text.kind in ("alert", "log"):
        return []
    if text.kind == "request" and "\n" not in text.body.strip():
        return []
    stated = " ".join(name for name, value in text.fields.items() if value)
    words = f"{stated} {text.title[:_READ]}\n{_filled_in(text.asked[:_READ])}".lower()
    return [need for need in needs if not _states(words, need)]


def needless(text: Text) -> set[str]:
    """What a report may lack, and a maintainer would still not ask its author for."""
    words = f"{text.title[:_READ]}\n{_filled_in(text.asked[: 5 * _READ])}".lower()
    evident = word_lists.lists("readiness", "evident")
    fault, way, place, mended = (
        any(map(words.__contains__, evident[each])) for each in ("fault", "way", "place", "mended")
    )
    spared = {
        "steps": way or place,
        "expected": fault or _states(words, "expected"),
        "version": place or _states(words, "version") or _TAG.search(words),
    }
    return {need for need, answered in spared.items() if answered or mended}


def degree(substance: float, unmet: int) -> float:
    return round(substance * LACKING[min(unmet, len(LACKING) - 1)], 3)


def _filled_in(form: str) -> str:
    """Without a template's instructions, and its fields that have no answer."""
    return "".join([piece for tag, piece in pieces.split(form, _UNFILLED) if tag not in _UNFILLED])


def _named(text: str) -> int:
    found = set(tokens.words(text.lower()))
    naming = found - word_set("empty", "readiness")
    named = len(naming)
    if not text.isascii():  # in a script without spaces, a word is about two characters long
        named += sum((len(run) - 1) // 2 for run in filter(tokens.unspaced, naming))
    return named + (named > 0 and not word_set("acting", "readiness").isdisjoint(found))


def _states(words: str, need: str) -> bool:
    if need in _NUMBERS and _NUMBERS[need].search(words):
        return True
    return any(map(words.__contains__, word_lists.lists("readiness", "needs")[need]))
