"""Reads the many spellings of a date. It never guesses between day and month."""

import calendar
import re
from datetime import UTC, datetime, timedelta, timezone

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.vocabulary import WORDS

_MONTHS = {
    name: number
    for number, names in enumerate(WORDS["dates"]["months"], 1)
    for name in names.split()
}
_ZONES = {name: hours * 3600 for name, hours in WORDS["dates"]["zones"].items()}
_NUMERIC = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]\d\d")
_DOTTED = re.compile(r"(?<![\d.])\d\d?\. ?\d\d?\. ?\d\d")
# What trackers and spreadsheets write in bulk, where dateutil would cost more than the whole row.
_COMMON = re.compile(
    r"(\d\d?)[/. -](\w+)\.?[/. -](\d{4}|\d\d)(?:,? (\d\d?):(\d\d)(?::(\d\d))?\s?([AaPp][Mm])?)?"
)
_NUMBER = re.compile(r"\d{5}(?:[.,]\d+)?|\d{9,10}(?:\.\d+)?|\d{12,13}")
_DOTNET = re.compile(r"/Date\((\d{1,13})(?:[+-]\d{4})?\)/")
_HALVES = {
    word: half
    for key, half in (("morning", "AM"), ("afternoon", "PM"))
    for word in WORDS["dates"][key]
}
_HALF = "|".join(map(re.escape, _HALVES))
_TIME_OF_DAY = re.compile(rf"(?:({_HALF}) ?)?(\d\d?:\d\d(?::\d\d)?)(?: ?({_HALF}))?")
_COUNTED_MONTH = re.compile(r"(?<=/)(\d\d?) ?[月월](?=/)")
_COUNTED_DATE = re.compile(r"(\d{4}) ?[年년.] ?(\d\d?) ?[月월.] ?(\d\d?) ?[日일.]")
_ZONE_NAME = re.compile(r"(?<=[+-]\d{4}) \(.*\)$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_LONGEST = 80
NO_ZONE = timezone(timedelta(0), "no zone")
"""Marks a time that named no zone. It is taken as UTC, and may be half a day out."""


class Dates:
    """The dates of one file, which share an order of day and month."""

    def __init__(self, day_first: bool | None = None) -> None:
        self.day_first = day_first

    def is_ambiguous(self, text: str) -> bool:
        """Whether the date could be read two ways. One that cannot settles the file's order."""
        if self.day_first is not None or not (match := _NUMERIC.search(text, 0, _LONGEST)):
            return False
        first, second = int(match[1]), int(match[2])
        if max(first, second) > 12:
            self.day_first = first > 12
            return False
        return first != second

    def parse(self, text: str) -> datetime | None:
        """The moment, or None when the text is no date. One without a zone is taken as UTC."""
        if not text or len(text) > 2 * _LONGEST:
            return None
        if not text.isascii() or text.endswith((")", ".")):
            text = _in_english(text)
        try:
            moment = self._parse(text)
            moment.utcoffset()  # dateutil lets an offset such as +9999 through until it is used
        except (ValueError, OverflowError):
            return None
        return plausible(moment)

    def _parse(self, text: str) -> datetime:
        if dotnet := _DOTNET.fullmatch(text):
            return datetime.fromtimestamp(int(dotnet[1]) / 1000, UTC)
        if _NUMBER.fullmatch(text):
            return _from_number(float(text.replace(",", ".")))
        match = _COMMON.fullmatch(text)
        if match and (month := _MONTHS.get(match[2].lower())):
            return _assembled(match, int(match[1]), month)
        if text[:4].isdigit():
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                return _spelled_out(text, day_first=False)
        if self.is_ambiguous(text):
            raise InputError(
                f'the date "{text}" can be read day first or month first; say which with '
                "--day-first or --month-first, or with day_first in triagedesk.toml"
            )
        day_first = bool(self.day_first or _DOTTED.search(text))
        if match and match[2].isdecimal():
            day, month = int(match[1]), int(match[2])
            if month > 12 or (day <= 12 and not day_first):
                day, month = month, day
            return _assembled(match, day, month)
        return _spelled_out(text, day_first)


def _in_english(text: str) -> str:
    """Without the words that JavaScript, and Jira in other languages, put in a date."""
    text = _ZONE_NAME.sub("", " ".join(text.split()))
    text = _COUNTED_MONTH.sub(lambda month: calendar.month_abbr[min(int(month[1]), 12)], text)
    text = _COUNTED_DATE.sub(r"\1/\2/\3", text)
    return _TIME_OF_DAY.sub(
        lambda time: f"{time[2]} {_HALVES.get(time[1] or time[3], '')}".rstrip(), text
    )


def plausible(moment: datetime | None) -> datetime | None:
    """The moment with a zone, unless it is a placeholder such as the year 1."""
    if moment is None or not 1970 <= moment.year < 2200:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=NO_ZONE)


def _from_number(number: float) -> datetime:
    if number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)


def _assembled(match: re.Match[str], day: int, month: int) -> datetime:
    year, hour, minute, second = (int(part or 0) for part in match.group(3, 4, 5, 6))
    if year < 100:
        year += 2000 if year < 70 else 1900
    if match[7]:
        hour = hour % 12 + (12 if match[7].lower() == "pm" else 0)
    return datetime(year, month, day, hour, minute, second)


def _spelled_out(text: str, day_first: bool) -> datetime:
    from dateutil import parser

    # dateutil reads GMT+2 the POSIX way, as two hours behind; exports mean ahead.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    # The default's year makes a date that has none implausible, so that it is not taken as today.
    return parser.parse(text, default=datetime(1, 1, 1), dayfirst=day_first, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None and name not in _ZONES:
        raise ValueError(f"unknown time zone {name}")
    return _ZONES.get(name) if offset is None else offset
