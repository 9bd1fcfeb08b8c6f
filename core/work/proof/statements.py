"""Finds where a role's text gives a verdict. A failure counts anywhere; a pass must be plain."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from triagedesk.core.work.proof.wording import bare, either, says, sentences
from triagedesk.storage.tasks import Kind

Stance = Literal["for", "against", "unclear"]

MOST_READ = 2000
"""Lines that are read in full at each end. Between them only a verdict's own words are sought."""

_FENCE = re.compile(r"\s*(?:```|~~~)")
_PASSING_TEST = re.compile(r"^\s*(?:[✓✔√]|ok \d|# Subtest|=== RUN|--- PASS)|\.\.\. ok$| PASSED\b")
_CROSS = "❌✗✘"
_LEAD = re.compile(rf"^(?:[{_CROSS}\ufe0f ]+|(?:actually|so|overall|it's a),? )", re.IGNORECASE)
_THEN = r"(?=\s*(?:$|[,.:;!(\]<|\"'—–✅❌]|-+\s|because\b))"
_OBJECTIONS = ("objections", "mishaps")
_NONE = re.compile(r"\W*0\b")


@dataclass(frozen=True, slots=True)
class Statement:
    stance: Stance
    word: str
    line: str
    reason: str = ""
    """What else the line says."""


def find(
    text: str, kind: Kind, quoted: Collection[str] = (), tested: bool = False
) -> list[Statement]:
    """`quoted` holds the item's own lines, which a role may repeat without meaning them.

    `tested` is whether the text holds a run of tests, and so whatever those print.
    """
    lines = list(_lines(text))
    found: list[Statement] = []
    for at, (raw, fenced) in enumerate(lines):
        line, at_an_end = bare(raw), at in (0, len(lines) - 1)
        if _patterns().heading.fullmatch(line) and at + 1 < len(lines):
            line = f"{line.rstrip(':')}: {bare(lines[at + 1][0])}"
        borrowed = raw.strip() in quoted or raw.lstrip().startswith((">", "+"))
        if borrowed and kind == "work":
            continue
        said = list(_labelled(line, kind))
        if not said and (at_an_end or kind != "work" or not fenced):
            said = [*_unlabelled(line, kind, at_an_end), *_in_prose(line, kind, at_an_end, tested)]
        found += (each for each in said if not (borrowed and each.stance == "for"))
    return found


def stance_of(word: str, kind: Kind) -> Stance:
    """Of a verdict that stands alone, as in a reply's JSON."""
    said = _labelled(f"verdict: {bare(word)}", "check" if kind == "work" else kind)
    return next((each.stance for each in said), "unclear")


def tells_of(lists: Collection[str], sentence: str) -> bool:
    """Whether it has a failure from one of these lists of prose, and no excuse for it."""
    failed = any(says(f"prose.{each}", sentence) for each in lists)
    return failed and not says("prose.excuses", sentence)


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line that says something, and whether it is in a fenced block."""
    fenced, lines = False, text.strip().splitlines()
    if text.count("```") == 2 and lines[0].startswith("```") and lines[-1] == "```":
        lines = lines[1:-1]  # a fence around the whole answer sets nothing apart
    for at, line in enumerate(lines):
        if _FENCE.match(line) and line.count("```") < 2:
            fenced = not fenced
        elif MOST_READ <= at < len(lines) - MOST_READ and not _patterns().telling.search(line):
            continue
        elif line.strip() and not _PASSING_TEST.search(line):
            yield line, fenced


def _labelled(line: str, kind: Kind) -> Iterator[Statement]:
    for found in _patterns().verdict.finditer(line):
        before, rest = line[: found.start()], line[found.end() :]
        opens = bool(_patterns().opening.search(before))
        word, stance = _word(rest, kind)
        reason = rest[len(word) :].lstrip(" ,.:;!—–-").removesuffix("</verdict>") or before.strip()
        if stance == "against":
            if opens or kind != "work":
                yield Statement(stance, word, line, reason)
        elif opens and kind != "work":
            plain = stance == "for" and _is_plain(rest[len(word) :])
            yield Statement("for" if plain else "unclear", word if plain else rest, line, reason)


def _unlabelled(line: str, kind: Kind, at_an_end: bool) -> Iterator[Statement]:
    label = _patterns().outcome.match(line)
    rest = line[label.end() :] if label else _LEAD.sub("", line)
    word, stance = _word(rest, kind)
    after = rest[len(word) :]
    reason, set_off = after.lstrip(" ,.:;!]—–-"), re.match(_THEN, after)
    if stance == "against" and not _NONE.match(after):
        failure = _patterns().failed.fullmatch(word)
        # Amid a report, "Build: failed at 03:00" is its content.
        labelled = label and (set_off or at_an_end or kind != "work")
        loud = failure and (labelled or (word.isupper() and not word.endswith("ING")))
        answers = at_an_end or (kind != "work" and bool(failure or (label and kind == "vote")))
        if loud or (set_off and answers):
            yield Statement(stance, word, line, reason)
    elif line.startswith(tuple(_CROSS)) and kind != "work" and not _NONE.match(after):
        yield Statement("against", "fail", line, rest)
    elif stance == "for" and kind != "work" and at_an_end and set_off and _is_plain(after):
        yield Statement(stance, word, line, reason)


def _in_prose(line: str, kind: Kind, at_an_end: bool, tested: bool) -> Iterator[Statement]:
    if kind == "adversary" or (kind == "work" and not at_an_end):
        return
    lists = ["admissions"] if kind == "work" else ["objections"] if tested else _OBJECTIONS
    for sentence in sentences(line):
        if tells_of(lists, sentence):
            yield Statement("against", "fail", line, sentence)


def _word(text: str, kind: Kind) -> tuple[str, Stance]:
    """The verdict with which the text begins."""
    patterns = _patterns()
    choices: list[tuple[re.Pattern[str], Stance]] = [(patterns.failed, "against")]
    if kind not in ("work", "adversary"):
        choices += [(patterns.no, "against"), (patterns.yes, "for")]
    for pattern, stance in (*choices, (patterns.passed, "for")):
        if found := pattern.match(text):
            # "No issues found" is not a no.
            if found[0].casefold() in ("no", "нет") and not re.match(_THEN, text[found.end() :]):
                break
            return found[0], stance
    return "", "unclear"


def _is_plain(after: str) -> bool:
    """Whether what follows a pass leaves it standing."""
    first = sentences(after)[0]
    if re.match(r"\s*[:=]\s*(?:no|false)\W*$", after, re.IGNORECASE):
        return False
    taken_back = tells_of(_OBJECTIONS, after)
    hedged = says("prose.hedges", first) or first.endswith("?")
    return bool(re.match(_THEN, after)) and not hedged and not taken_back


class _Patterns:
    def __init__(self) -> None:
        verdict, outcome = either("labels.verdict"), either("labels.outcome")
        joint = r"[\"']?(?: \(\w+\))?\s*(?:[:=>|—–→]|-+\s|\bis\b:?)\W*"
        self.verdict = _compiled(rf"(?<!\w)(?:{verdict}{joint}|i vote\W+)")
        self.outcome = _compiled(rf"[\"']?(?:\w+ ){{0,2}}{outcome}{joint}")
        self.heading = _compiled(rf"<?(?:\w+ )?(?:{verdict}|result|status|conclusion|итог)[:>]?")
        self.opening = _compiled(r"(?:^|[.!;,{]\s*|\\n)[\"'<]?(?:[\w']+ ){0,2}$")
        self.telling = re.compile(rf"FAIL|(?i:{verdict})")
        self.passed, self.failed, self.yes, self.no = (
            _compiled(rf"{either(f'verdicts.{name}')}(?![\w/]|-\w)")
            for name in ("passed", "failed", "yes", "no")
        )


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_patterns = cache(_Patterns)
