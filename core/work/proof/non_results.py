"""Tells a result from a refusal, an error message, or a report with nothing under its headings."""

import re
from collections.abc import Iterator

from triagedesk.core.work.proof.wording import bare, says, sentences

LONGEST = 20_000
"""An answer is judged by this many characters."""
FEW_WORDS = 40
"""An error message may go on for this long with advice, and still be only an error message."""

_HEADING = re.compile(r"\s*(?:#+ .*|\*\*[^*]+\*\*:?|[^:]{1,60}:|[-=| :]+)\s*")
_LABEL = re.compile(r"^[^:|—.]{1,60}(?::|\s[—–-])\s+|^[^|]*\|\s*")
_TRACE = re.compile(r"^Traceback \(most recent.*\n(?:\s.*\n)*.*", re.MULTILINE)
_NO_VALUE = re.compile(r'"\w+"\s*:|\bnull\b|```\w*|[\s{}\[\],"]')


def is_hollow(text: str) -> bool:
    """Whether it is JSON with no value in it, such as `{}`, which says as much as silence."""
    return len(text) < LONGEST and not _NO_VALUE.sub("", text)


def why(text: str, changed_files: bool = False) -> str | None:
    """Why the text is no result. Beside changed files, any word of substance makes it one."""
    text = _TRACE.sub(lambda trace: f"Error: {trace[0].splitlines()[-1]}", text[:LONGEST])
    said = [each for each in _sentences(text) if not _is_courtesy(each)]
    void = [each for each in said if _is_void(each)]
    if not void:
        return None
    rest = [each for each in said if each not in void]
    if rest and changed_files:
        return None
    brief = sum(len(each.split()) for each in rest) <= FEW_WORDS
    for sentence in said[: 2 if brief else 1] if rest else said:
        if says("void.refusals", sentence) and (sentence == said[0] or _is_own(sentence)):
            return f"it declined: {sentence}"
    if says("void.errors", said[0]) and brief:
        return f"it gave only an error: {said[0]}"
    figures = any(re.search(r"\d", each) for each in rest)
    if not rest or (len(void) >= 2 * len(rest) and not figures):
        return f"it has nothing to report: {void[0]}"
    return None


def _sentences(text: str) -> Iterator[str]:
    lines = [line for line in text.splitlines() if line.strip()]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        words = bare(line)
        underlined = re.fullmatch(r"[-=| :]{3,}", following.strip())
        titles = len(words.split()) <= 5 and words[-1:].isalpha() and _is_blank(bare(following))
        heading = _HEADING.fullmatch(line[:200]) or underlined or (titles and ":" not in words)
        if words and (not heading or _is_void(words)):
            yield from sentences(words)


def _is_void(sentence: str) -> bool:
    stopped = says("void.refusals", sentence) or says("void.errors", sentence)
    return stopped or _is_blank(_LABEL.sub("", sentence, count=1))


def _is_blank(words: str) -> bool:
    cells = [each.strip() for each in words.split("|") if each.strip()]
    return bool(cells) and all(says("void.blanks", each) for each in cells)


def _is_courtesy(sentence: str) -> bool:
    return says("void.courtesies", sentence) and not _is_void(sentence) and len(sentence) < 80


def _is_own(sentence: str) -> bool:
    """After an answer, "could you share the log?" is a follow-up, but "I cannot" takes it back."""
    return bool(re.search(r"\b(?:I|я|меня)\b", sentence, re.IGNORECASE))
