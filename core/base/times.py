"""Spans and moments as operators type and read them."""

import re
from datetime import UTC, datetime, time, timedelta

from triagedesk.core.base.errors import UsageError
from triagedesk.storage import clock

HOUR, DAY = 3600, 86400
_SECONDS = {"y": 365 * DAY, "mo": 30 * DAY, "w": 7 * DAY, "d": DAY, "h": HOUR, "m": 60, "s": 1}
_SPAN = re.compile(
    r"(\d{1,5}(?:\.\d+)?) ?(mo|[ywdhms])(?:onth|ear|eek|ay|our|r|in|inute|ec|econd)?s?"
)
_LONGEST = timedelta(days=200 * 365)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MORNING = time(9)


def span(text: str) -> timedelta | None:
    """`90m`, `4h`, `2 days` and the like, or None."""
    if found := _SPAN.fullmatch(text.strip().lower()):
        return min(timedelta(seconds=float(found[1]) * _SECONDS[found[2]]), _LONGEST)
    return None


def date(text: str) -> str | None:
    """The stored form of an ISO date or time, taken as local unless it has a zone, or None."""
    try:
        return clock.stamp(datetime.fromisoformat(text.strip().upper()).astimezone())
    except (ValueError, OverflowError):
        return None


def until(text: str) -> str:
    """When a snooze ends."""
    word = text.strip().lower()
    now = datetime.now()
    if word in ("", "activity"):
        return clock.NEVER
    if length := span(word):
        return clock.after(length)
    days = [
        (number - now.weekday() - 1) % 7 + 1
        for number, name in enumerate(_WEEKDAYS)
        if len(word) >= 3 and name.startswith(word)
    ]
    if days or word == "tomorrow":
        day = now.date() + timedelta(days=days[0] if days else 1)
        return clock.stamp(datetime.combine(day, MORNING).astimezone())
    if (moment := date(word)) is None:
        raise UsageError(
            f'"{text}" is not a time; try 4h, 2d, tomorrow, mon, 2030-01-31 or activity'
        )
    if moment <= clock.now():
        raise UsageError(f'"{text}" has already passed; name a time in the future')
    return moment


def since(text: str) -> str:
    """A moment in the past, from how long ago it was or from its date."""
    length = span(text)
    if moment := clock.after(-length) if length else date(text):
        return moment
    raise UsageError(f'"{text}" is not a time; try 4h, 2d or 2024-05-31')


def short(seconds: float) -> str:
    """A span in its largest unit: `3h`."""
    unit = next((unit for unit, size in _SECONDS.items() if abs(seconds) >= size), "s")
    return f"{int(abs(seconds) // _SECONDS[unit])}{unit}"


def local(stamped: str) -> str:
    """On this machine's clock, with the date unless it is within a few days: `Sat 21:43`."""
    moment = clock.moment(stamped).astimezone()
    near = abs(datetime.now(UTC) - moment) < timedelta(days=3)
    return f"{moment:%a %H:%M}" if near else f"{moment:%Y-%m-%d %H:%M}"


def age(stamped: str) -> str:
    """How far a stored time is from now, in either direction."""
    return short((datetime.now(UTC) - clock.moment(stamped)).total_seconds())
