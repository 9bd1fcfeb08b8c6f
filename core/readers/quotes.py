"""Separates what a mail's author wrote from what they quoted.

What is forwarded counts as their own, since it is the very thing that they want triaged.
"""

import re
from itertools import dropwhile, takewhile

from triagedesk.core.readers.vocabulary import WORDS

_ANY = {name: "(?:" + "|".join(patterns) + ")" for name, patterns in WORDS["mail"].items()}
_WROTE = re.compile(rf"(?i){_ANY['wrote']}.*[:：]$|@[^@]*>\s?[:：]$")
_FORWARDED = re.compile(rf"(?i)(?:-+|begin|début du|anfang der|inicio del) ?{_ANY['forwarded']}")
_ORIGINAL = re.compile(rf"(?i)-+ ?{_ANY['original']} ?-+$")
_SENDER = re.compile(rf"(?i)\*?{_ANY['sender']}\s?[:：]")
_SENT = re.compile(rf"(?i)\*?{_ANY['sent']}\s?[:：]")
_HEADER = re.compile(r"\*?[^\W\d][^\d:：*]{0,24}[:：]\*?\s*(.*)")
_RULE = re.compile(r"[_-]{5,}(?:[^_-].{0,40}-{3,})?")
_DIRECTION = dict.fromkeys((0x61C, 0x200E, 0x200F, *range(0x202A, 0x202F)))
_NEXT_PART = "-------------- next part --------------"
_LIST_TAGS = r"(?:\[[^]]*\] *)*"
_REPLY_SUBJECT = re.compile(rf"(?i){_LIST_TAGS}{_ANY['reply_prefixes']}(?:\[\d+\])? ?[:：]")
_FORWARD_SUBJECT = re.compile(rf"(?i){_LIST_TAGS}{_ANY['forward_prefixes']} ?[:：]")
# "VS:" is a reply in Finnish. It is a forward in Danish and Norwegian, where "From" is "Fra".
_NORDIC_SUBJECT = re.compile(rf"(?i){_LIST_TAGS}vs ?:")
_NORDIC_SENDER = re.compile(r"(?m)^\*?Fra:")
_CLOCK = re.compile(r"\d:\d\d")
_YEAR = re.compile(r"\d{4}|/\d\d")
_LONGEST_MARKER = 300


def is_forward(subject: str, text: str = "") -> bool:
    is_nordic = _NORDIC_SUBJECT.match(subject) and _NORDIC_SENDER.search(text)
    return bool(_FORWARD_SUBJECT.match(subject) or is_nordic)


def is_reply(subject: str) -> bool:
    return bool(_REPLY_SUBJECT.match(subject))


def split(text: str, subject: str = "", is_reply: bool | None = False) -> tuple[str, str]:
    """The author's own words, and the quoted ones with the signature.

    `is_reply` is None for a text that came without its headers.
    """
    if is_forward(subject, text):
        return text.strip(), ""
    lines = text.split("\n")
    own: list[str] = []
    quoted: list[str] = []
    for place, line in enumerate(lines):
        marker = line.strip() if len(line) < _LONGEST_MARKER else ""
        # Outside a reply, such a line is more likely a prompt in pasted output.
        if line.startswith(">") and is_reply:
            quoted.append(line)
        elif _FORWARDED.match(marker.lstrip("> ")):
            own += lines[place:]
            break
        elif line in ("-- ", _NEXT_PART) or (
            # A first mail has no history, so any headers in it were pasted there.
            is_reply is not False and _opens_history(marker, lines[place + 1 : place + 9], subject)
        ):
            quoted += lines[place:]
            break
        elif (wrapped := _attribution(own, marker, bool(is_reply))) is not None:
            is_marked = any(each.startswith(">") for each in lines[place + 1 : place + 4])
            if not is_marked and not (is_reply and "@" in marker):
                own.append(line)
                continue
            quoted += [*own[len(own) - wrapped :], line]
            del own[len(own) - wrapped :]
            if not is_marked:
                quoted += lines[place + 1 :]
                break
            is_reply = True
        else:
            own.append(line)
    words = "\n".join(own).strip().rstrip("_").strip()
    if not words and not is_reply:
        return text.strip(), ""
    return words, "\n".join(quoted).strip()


def _opens_history(line: str, following: list[str], subject: str) -> bool:
    """Outlook writes who, when, to whom and about what, under labels in its user's language."""
    line = line if line.isascii() else line.translate(_DIRECTION)
    if _ORIGINAL.match(line):
        return True
    if _SENDER.match(line) and any(map(_SENT.match, following[:3])):
        return True
    is_ruled = bool(_RULE.fullmatch(line))
    if not is_ruled and not _HEADER.match(line):
        return False
    lines = [each[:_LONGEST_MARKER].translate(_DIRECTION).strip() for each in following]
    lines = list(dropwhile(lambda each: not each, lines if is_ruled else [line, *lines]))
    if not any(lines[1:6:2]):  # each label is a paragraph
        lines = lines[::2]
    block = [_HEADER.match(each) for each in takewhile(bool, lines)]
    values = [each[1] for each in block if each]
    if len(values) < 3 or not block[0] or _is_moment(values[0]):
        return False
    # A report's own list of facts can have a time in it too, but not these.
    topic = _topic(subject)
    is_addressed = "@" in values[0] and len(values) > 3 and _is_moment(values[1])
    # People type a row of dashes themselves.
    is_set_off = is_ruled and bool(line.strip("-") or "@" in values[0])
    is_mail = is_set_off or is_addressed or (topic and topic in map(_topic, values[2:]))
    return bool(is_mail) and any(map(_is_moment, values[1:4]))


def _is_moment(text: str) -> bool:
    return bool(_YEAR.search(text) and re.search(r"\d[:.]\d\d", text))


def _topic(subject: str) -> str:
    return re.split("[:：]", subject)[-1].strip().casefold()


def _attribution(before: list[str], line: str, in_reply: bool) -> int | None:
    """If the line ends an "On Monday, X wrote:", how many earlier lines it is wrapped from."""
    if not line.endswith((":", "：")):
        return None
    if not _WROTE.search(line) and not (in_reply and "@" in line and _is_moment(line)):
        return None
    if _CLOCK.search(line):
        return 0
    previous = before[-1] if before else ""
    if _CLOCK.search(previous) and _YEAR.search(previous) and len(previous) < _LONGEST_MARKER:
        return 1
    return 0
