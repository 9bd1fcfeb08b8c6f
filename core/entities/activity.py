"""When an entity's items arrived, in periods that fit the room there is to draw them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

# Each unit numbers the period that a day falls in, and gives the first day of a period.
_UNITS: dict[str, tuple[Callable[[date], int], Callable[[int], date]]] = {
    "day": (date.toordinal, date.fromordinal),
    "week": (lambda day: (day.toordinal() - 1) // 7, lambda n: date.min + timedelta(weeks=n)),
    "month": (lambda day: day.year * 12 + day.month - 1, lambda n: date(n // 12, n % 12 + 1, 1)),
    "quarter": (
        lambda day: day.year * 4 + (day.month - 1) // 3,
        lambda n: date(n // 4, n % 4 * 3 + 1, 1),
    ),
    "year": (lambda day: day.year, lambda n: date(n, 1, 1)),
}


@dataclass(frozen=True, slots=True)
class Timeline:
    unit: str
    periods: list[tuple[date, int]]
    """The first day and the number of items of each, with no gaps."""

    @property
    def counts(self) -> list[int]:
        return [count for _, count in self.periods]

    @property
    def peak(self) -> int:
        return max(self.counts, default=0)


def over_time(days: Mapping[date, int], room: int) -> Timeline:
    """In the finest unit that needs no more than `room` periods, or else the latest years."""
    if not days:
        return Timeline("day", [])
    first, last = min(days), max(days)
    fitting = (unit for unit, (number, _) in _UNITS.items() if number(last) - number(first) < room)
    unit = next(fitting, "year")
    number, start = _UNITS[unit]
    counts = dict.fromkeys(range(number(first), number(last) + 1), 0)
    for day, count in days.items():
        counts[number(day)] += count
    return Timeline(unit, [(start(n), count) for n, count in counts.items()][-room:])
