"""An iCalendar file, alone or as the part of a mail that invites to a meeting."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from icalendar import Calendar

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record


def read(file: Input) -> Iterator[Record]:
    calendar = Calendar.from_ical(file.whole_text())
    if not (entries := [*calendar.walk("VEVENT"), *calendar.walk("VTODO")]):
        raise InputError("has no event or task; export it again")
    for entry in entries:
        times = (_shown(entry[name]) for name in ("DTSTART", "DTEND", "DUE") if name in entry)
        is_off = calendar.get("METHOD") == "CANCEL" or entry.get("STATUS") == "CANCELLED"
        facts = {
            "Cancelled" if is_off else "When": " to ".join(times),
            "Where": entry.get("LOCATION"),
            "Organiser": str(entry.get("ORGANIZER", "")).split(":")[-1],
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
