"""Jira's wiki markup, respelt as Markdown so that one parser reads both."""

import re

from triagedesk.core.language import pieces

_JIRA = re.compile(
    r"(?m)\{(?:code|noformat|quote|panel|color)\b[^}\n]{0,80}\}|^h[1-6]\.|^\|\|\w|\[~[\w.:@-]+\]"
    r"|\|https?://[^\s\]]{1,500}\]"
)
_PERHAPS = re.compile(r"(?m)\{\{\S[^\n{}]{0,200}\}\}|^# .*\n# |^\*\w[^*\n]{1,60}\*:?$")
"""Elsewhere these are a template's variable, a script's comments and italics."""
_KEY = re.compile(r"[A-Z][A-Z\d_]+-\d+")
_MARKDOWN = re.compile(r"(?m)```|`[^`\n]{1,200}`|\]\(http|^#{2,6} |\*\*\w")
_CODE = re.compile(r"\{\{([^\n]{1,300}?)\}\}(?!\})")
_QUOTE = re.compile(r"(?s)\{quote\}\n?(.*?)\n?\{quote\}")
_RULES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^ *([*#-]{0,5})# +", lambda m: "    " * len(m[1]) + "1. "),
        (r"^ *([*#]{1,5})\* +", lambda m: "    " * len(m[1]) + "- "),
        (r"^ *h([1-6])\. *", lambda m: "#" * int(m[1]) + " "),
        (r"^bq\. +", "> "),
        (r"\{panel:[^}\n]{0,80}?title=([^|}\n]{1,80})[^}\n]{0,200}\}", r"#### \1\n"),
        (r"\{(?:color|panel|anchor)(?::[^}\n]{0,200})?\}", ""),
        (r"(?<![\w*])\*(?=[^\s*])([^*\n]{1,300})(?<=\S)\*(?![\w*])", r"**\1**"),
        (r"\[~(?:accountid:)?([\w.:@-]{1,130})\]", r"@\1"),
        (r"\[([^\[\]|\n]{1,200})\|(\w{2,9}:[^\s\]|]{1,900})[^\]\n]{0,40}\]", r"[\1](<\2>)"),
        (r"\[(https?://[^\s\]|]{1,900})\](?!\()", r"<\1>"),
        (r"!([^\s!|][^!|\n]{0,200}\.(?:png|jpe?g|gif|svg))(?:\|[^!\n]{0,80})?!", r"![\1]()"),
        (r"^\|\|(.*)", lambda m: "|" + m[1].replace("||", "|")),
    )
]


def is_jira(text: str, ref: str | None) -> bool:
    """A key such as OPS-7 does not settle it: Jira Cloud's text arrives as Markdown."""
    parts = pieces.split(text, frozenset())
    outside = "".join(_fence(piece) if tag == "block" else piece for tag, piece in parts)
    signs = len(_JIRA.findall(outside))
    if ref and _KEY.fullmatch(ref):
        signs += len(_PERHAPS.findall(outside))
    return signs > len(_MARKDOWN.findall(outside))


def _fence(block: str) -> str:
    return "{code}" if block.lstrip().startswith("{") else "```"


def as_markdown(text: str) -> str:
    """Blocks of code stay as they are, since the outline knows Jira's fences too."""
    parts = pieces.split(text, frozenset())
    return "".join(piece if tag == "block" else _prose(piece) for tag, piece in parts)


def _prose(text: str) -> str:
    spans: list[str] = []

    def set_aside(code: re.Match[str]) -> str:
        spans.append(code[1])
        return "\0"

    text = _CODE.sub(set_aside, text)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    text = _QUOTE.sub(lambda quote: "\n> " + quote[1].replace("\n", "\n> ") + "\n\n", text)
    text = text.replace("{quote}", "")  # its other half is beyond a block of code
    return re.sub("\0", lambda _: f"`{spans.pop(0)}`", text)
