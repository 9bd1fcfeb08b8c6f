"""An iCalendar file, alone or as the part of a mail that invites to a meeting."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from icalendar import Calendar

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record

# In a text, a space at a line's end counts, since the text may go on in the next.
_PADDED = re.compile(r"(?m)^((?:BEGIN|END|DT\w+|DUE|METHOD|STATUS)[:;].*\S)[ \t]+$")
# A script leaves a text's line breaks as they are, and the library would drop what follows one.
_TEXT = re.compile(r"(?m)^(?:DESCRIPTION|SUMMARY|LOCATION)[:;].*(?:\n(?![\w.-]+[:;]).*)+")
_STRAY_BREAK = re.compile(r"(?<!\n)\n++(?=\S)")


def read(file: Input) -> Iterator[Record]:
    unpadded = _PADDED.sub(r"\1", file.whole_text())
    text = _TEXT.sub(lambda found: _STRAY_BREAK.sub(r"\\n", found[0]), unpadded)
    entries = [
        (calendar, entry)
        for calendar in Calendar.from_ical(text, multiple=True)
        for entry in (*calendar.walk("VEVENT"), *calendar.walk("VTODO"))
    ]
    marks = f"\n{text.upper()}"
    if marks.count("\nBEGIN:VCALENDAR") > marks.count("\nEND:VCALENDAR"):
        raise InputError("is cut short; export it again")
    if not entries:
        raise InputError("has no event or task; export it again")
    for calendar, entry in entries:
        times = (_shown(entry[name]) for name in ("DTSTART", "DTEND", "DUE") if name in entry)
        is_off = calendar.get("METHOD") == "CANCEL" or entry.get("STATUS") == "CANCELLED"
        facts = {
            "Cancelled" if is_off else "When": " to ".join(times),
            "Where": str(entry.get("LOCATION", "")).strip(),
            "Organiser": str(entry.get("ORGANIZER", "")).split(":")[-1].strip(),
        }
        lines = "\n".join(f"{name}: {value}" for name, value in facts.items() if value)
        body = f"{lines}\n\n{entry.get('DESCRIPTION', '')}"
        yield Record(str(entry.get("SUMMARY", "")), body, kind="document")


def _shown(time: Any) -> str:
    moment = getattr(time, "dt", time)
    if not isinstance(moment, datetime):
        return str(moment)
    # Outlook defines its zones, and gives them no short name.
    zone = moment.tzname() or getattr(time, "params", {}).get("TZID", "")
    return f"{moment:%Y-%m-%d %H:%M} {zone}".strip()
