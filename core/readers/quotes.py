"""Separates what a mail's author wrote from what they quoted.

What is forwarded counts as their own, since it is the very thing that they want triaged.
"""

import re

from triagedesk.core.readers.vocabulary import WORDS

_ANY = {name: "(?:" + "|".join(patterns) + ")" for name, patterns in WORDS["mail"].items()}
_WROTE = re.compile(rf"(?i){_ANY['wrote']}.*[:：]$|@[^@]*>\s?[:：]$")
_FORWARDED = re.compile(rf"(?i)(?:-+|begin|début du|anfang der|inicio del) ?{_ANY['forwarded']}")
_ORIGINAL = re.compile(rf"(?i)-+ ?{_ANY['original']} ?-+$")
_SENDER = re.compile(rf"(?i)\*?{_ANY['sender']}\s?[:：]")
_SENT = re.compile(rf"(?i)\*?{_ANY['sent']}\s?[:：]")
_FORWARD_SUBJECT = re.compile(rf"(?i)(?:\[[^]]*\] *)?{_ANY['forward_prefixes']} ?[:：]")
_CLOCK = re.compile(r"\d:\d\d")
_YEAR = re.compile(r"\d{4}|/\d\d")
_LONGEST_MARKER = 300


def is_forward(subject: str) -> bool:
    return bool(_FORWARD_SUBJECT.match(subject))


def split(text: str, subject: str = "", is_reply: bool = False) -> tuple[str, str]:
    """The author's own words, and the quoted ones with the signature."""
    if is_forward(subject):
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
        elif line == "-- " or _opens_earlier_message(marker, lines[place + 1 : place + 4]):
            quoted += lines[place:]
            break
        elif (wrapped := _attribution(own, marker)) is not None:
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


def _opens_earlier_message(line: str, following: list[str]) -> bool:
    if _ORIGINAL.match(line):
        return True
    return bool(_SENDER.match(line)) and any(_SENT.match(each) for each in following)


def _attribution(before: list[str], line: str) -> int | None:
    """If the line ends an "On Monday, X wrote:", how many earlier lines it is wrapped from."""
    if not line.endswith((":", "：")) or not _WROTE.search(line):
        return None
    if _CLOCK.search(line):
        return 0
    previous = before[-1] if before else ""
    if _CLOCK.search(previous) and _YEAR.search(previous) and len(previous) < _LONGEST_MARKER:
        return 1
    return 0
