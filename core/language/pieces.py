"""Splits a text into prose, template, code and quote.

The pieces are in order and, joined, give the text back exactly. One that starts a line begins with
the line break before it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

from triagedesk.core.language import word_lists

KINDS: dict[str, Literal["prose", "template", "code", "quote"]] = {
    "text": "prose",
    "stock": "prose",  # wording that forms use, but so may an author: "Please make sure…"
    "heading": "template",
    "label": "template",  # "- Version of the client:", without the answer after it
    "checkbox": "template",
    "empty": "template",  # a heading or a line such as "Version:", with nothing under it
    "denied": "template",  # a form's question whose answer is "no" or "none"
    "blank": "template",  # such an answer on a line of its own, or a list's bare "1."
    "comment": "template",
    "footer": "template",  # a licence, a legal notice, "Sent from my phone"
    "courtesy": "template",  # a mail's greeting and signature
    "block": "code",  # fenced, with its fences
    "details": "code",  # what would be prose, but is hidden in a <details> element
    "trace": "code",
    "log": "code",
    "source": "code",
    "table": "code",
    "quote": "quote",
}
USUAL = frozenset(KINDS) - {"courtesy"}
"""Outside mail, what follows a "Thanks" is seldom a signature."""

FENCE = re.compile(
    r"(?:```+|~~~+)(?: ?[\w.+#-]{1,20}\r?(?=\n))?|\{(?:code|noformat)\b[^}\n]{0,80}\}"
)
_COMMENT = r"<!--[^-]*+(?:-(?!->)[^-]*+)*+(?:-->)?"
_BLOCKS = (
    ("comment", _COMMENT),
    # Inline code, or a fence that a sentence only mentions.
    ("text", r"```(?:(?<!\n...)[^`\n]{1,200}```|(?<=\w ...) (?!(?s:.*)```))"),
    ("block", r"```+[^`]*+(?:`(?!``)[^`]*+)*+`*(?:\w{1,20}$)?"),
    ("block", r"\{code\b[^}\n]{0,80}\}[^{]*+(?:\{(?!code\})[^{]*+)*+(?:\{code\})?"),
    ("block", r"\{noformat\}[^{]*+(?:\{(?!noformat\})[^{]*+)*+(?:\{noformat\})?"),
    ("details", r"</?details\b[^>\n]{0,80}>"),
)
_INDENT = r"\n[ \t\xa0]{0,40}+"
_REST = r"[^\n<`{]*+(?:(?!<!--|```|\{code|\{noformat).[^\n<`{]*+)*+"
"""The rest of a line, up to any comment or block that opens in it."""
_HEADING = (
    rf"(?:#{{1,6}} {_REST}|h[1-6]\. {_REST}"
    r"|(?:\*\*[^*\n].{0,400}\*\*|__.{2,400}__|\*[^*\s][^*\n]{1,80}+\*)[:?. \r]*+$)"
)
_HEADING_TEXT = re.compile(r"(?:#{1,6}|h[1-6]\.) +(.*)|(\*\*|__|\*(?!\s))(.{1,400})\2[\s:?.]*")
_FIELD = rf"(?:{_HEADING}|[^\n:]{{1,40}}+:(?![/\w]))"
_TRACE = r"(?:at [\w$.<>/]{1,300}+ ?\(|File \"|Traceback \(|#\d+ +(?:0x|[\w:.]{1,300}+ ?\()).*"
FRAMES = re.compile(_INDENT + _TRACE)
"""For finding a stack trace's lines inside a block."""
_LOG = (
    r"(?:\[?\d{2,4}+[-/:]\d\d[-/:]\d\d|\[?(?:INFO|WARN|WARNING|DEBUG|TRACE)\b|\[(?:ERROR|FATAL)\]"
    r"|Caused by: \w+\.|\$ ).*"
)
_SOURCE = (
    r"(?://|#include|[{}](?![{\w])|(?:import|from) [\w.]++(?:;?\r?$| import | as \w+\r?$)"
    r"|(?:def|class) \w+[(:]|(?:for|if|elif|while) [^:\n(<>=]*+[(<>=][^:\n]*+:\r?$"
    r"|(?:else|try):\r?$"
    r"|(?:const |let |var )?[\w.\[\]]{1,60}+(?:, \w{1,30}+){0,3}+(?: [+:]?= \S|\(.*\)\r?$)"
    r"|(?![-*•] |\d+[.)] ).++(?:(?<=\{)|(?<=[)\]}\"];)|(?<=[ ;]\}))).*"
)
_COURTESY = (
    r"(?i:(?:hi|hello|hey|dear) [^,\n]{1,40},"
    r"|(?:(?:\w{1,9} )?(?:regards|wishes|thanks)|thank you|cheers|sincerely|best|--)[,.! ]*"
    r"(?:\n(?!--- ).{0,400}){1,12}(?=\n--- |\s*\Z))"  # up to the next message of the thread
)


def split(text: str, wanted: frozenset[str] = USUAL) -> Iterator[tuple[str, str]]:
    """Each piece as its tag, a key of KINDS, and its text.

    A line whose tag is not `wanted` stays text, which saves time. Blocks are always found.
    """
    pattern, tags = _grammar(wanted)
    padded, done, plain = f"\n{text}", 1, "text"
    for match in pattern.finditer(padded):
        tag, (start, end) = tags[match.lastindex or 0], match.span()
        if tag == "text":
            continue
        if start > done:
            yield plain, padded[done:start]
        if tag == "details":
            plain = "text" if padded[start + 1] == "/" else "details"
        elif tag == "heading":
            plain = "text"  # some forms wrap a whole report in <details>
        yield tag, padded[start or 1 : end]
        done = end
    if done < len(padded):
        yield plain, padded[done:]


def heading_of(line: str) -> str:
    """A heading without its markup. Empty if the line has none."""
    match = _HEADING_TEXT.fullmatch(line.strip())
    return (match[1] or match[3] or "").strip() if match else ""


@cache
def _grammar(wanted: frozenset[str]) -> tuple[re.Pattern[str], list[str]]:
    """One pattern for all that is not plain text, and the tag for each of its groups."""
    worded = word_lists.patterns("text")
    nothing = rf"[_*]{{0,2}}(?i:{worded['nothing']})[._* \r]*+$"
    question = rf"(?:{_HEADING}|[^\n:?]{{1,200}}+[:?]++\*{{0,2}}+)"
    bare = r"(?:\d[.)]|-)[ \r]*+$"
    gap = rf"(?:\s{{0,8}}+(?:{_COMMENT}|{bare})){{0,9}}+"
    lines = [
        ("courtesy", _COURTESY),
        ("block", r"~~~+[^~]*+(?:~(?!~~)[^~]*+)*+~*"),
        ("quote", _run(r">.*")),
        ("table", _run(r"\|.*")),
        ("checkbox", rf"[-*] ?\[[ xX]?\](?!\(){_REST}"),
        ("trace", _run(_TRACE)),
        ("log", _run(_LOG)),
        ("text", rf"#(?:(?<= #) {_REST}| {_REST}(?:\n# {_REST})++)"),  # Jira's numbered list
        ("blank", rf"(?:{nothing}|{bare})"),
        ("denied", rf"{question}(?: *+{nothing}|(?={gap}\s{{0,8}}+{nothing}))"),
        ("empty", rf"{_FIELD}(?={gap}\s{{0,8}}(?:\n{_FIELD}|\Z))"),
        ("heading", _HEADING),
        ("footer", rf"\W{{0,4}}+(?i:{worded['footer']}).*"),
        ("stock", rf"\W{{0,4}}+(?i:{worded['stock']}){_REST}"),
        ("source", _SOURCE),
        ("label", r"(?:- |\*\*)[\w/()]{1,30}+ [^:\n<`{]{0,90}+:(?!//)"),
    ]
    lines = [(tag, each) for tag, each in lines if tag in wanted or tag in ("block", "text")]
    # An empty group after each alternative tells which one matched.
    blocks, line = ("|".join(f"{each}()" for _, each in rules) for rules in (_BLOCKS, lines))
    pattern = re.compile(rf"{blocks}|{_INDENT}(?!\n)(?:{line})", re.MULTILINE)
    return pattern, ["", *(tag for tag, _ in (*_BLOCKS, *lines))]


def _run(line: str) -> str:
    """Any number of such lines in a row, which make one piece."""
    return rf"{line}(?:{_INDENT}{line})*+"
