"""Makes the requester's own words fit for a line of a brief."""

import re
from collections.abc import Iterable
from itertools import takewhile

from triagedesk.core.brief.rules.clauses import idle_words, marks
from triagedesk.core.brief.rules.reading import ParsedRequest
from triagedesk.core.language import tokens
from triagedesk.core.language.phrases import Tokens
from triagedesk.core.language.word_lists import word_set

LONGEST_ENTRY = 300
MOST_ENTRIES = 200

_TAGS = re.compile(
    r"(?:\[[^\]]{1,30}\]:?\s*|(?:re|fwd?|bug|issue|question|rfc|proposal|"
    r"(?:feature ?)?(?:request|idea|feature)"
    r"|баг|ошибка|вопрос|предложение)\s*(?::|- )\s*)+",
    re.IGNORECASE,
)


def headline(request: ParsedRequest) -> str:
    """The title, or else the first sentence that says something."""
    if request.title:
        return untagged(request.title.line.text)
    greetings = word_set("vague") | word_set("greeting")
    for clause in request.clauses:
        if any(clause.forms[place] not in greetings for place in clause.content):
            return tidy(untagged(clause.sentence.text))
    return ""


def untagged(title: str) -> str:
    """Without a leading `[Bug]`, `Re:` or the like."""
    tags = _TAGS.match(title)
    return clipped(title[tags.end() :] if tags and tags.end() < len(title) else title)


def clipped(words: str, longest: int = LONGEST_ENTRY) -> str:
    words = " ".join(words[: 2 * longest].split()).rstrip(" .,;:")
    if len(words) > longest:
        return words[:longest].rsplit(" ", 1)[0].rstrip(".,;:") + "…"
    return words


def tidy(words: str, longest: int = LONGEST_ENTRY) -> str:
    words = clipped(words, longest)
    first = words.partition(" ")[0].rstrip(",")
    # A word with a capital, digit or sign in it is a name from code, and its case matters.
    plain = first.replace("-", "").replace("'", "").isalpha() and first.islower()
    return words[0].upper() + words[1:] if plain else words


def bare(phrase: str) -> str:
    """The phrase without the words that ask: "I need a plan" is "A plan"."""
    words = Tokens(phrase)
    asking = next((mark for mark in marks().find(words) if mark.label in ("want", "hope")), None)
    if asking is None or not idle_words().issuperset(words.forms[: asking.start]):
        return tidy(phrase)
    rest = words.forms[asking.end :]
    start = asking.end + len(list(takewhile(word_set("lead_in").__contains__, rest)))
    return tidy(words.rest(start) or phrase)


def distinct(entries: Iterable[str]) -> list[str]:
    """Tidied, without those that an earlier one already contains."""
    kept: dict[str, str] = {}
    for entry in map(tidy, entries):
        if len(kept) == MOST_ENTRIES:
            break
        key = f" {' '.join(tokens.words(entry.lower()))} "
        if entry and not any(key in earlier for earlier in kept):
            kept[key] = entry
    return list(kept.values())
