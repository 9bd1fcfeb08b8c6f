"""One line of the trends, and all of them."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

POINTS = 28
WINDOWS = 4
"""A plot covers this many windows, the last being the one that was asked about."""


@dataclass(frozen=True, slots=True)
class Trend:
    kind: Literal["entity", "area", "cluster", "alert", "item"]
    name: str
    count: int
    """Reports, firings or messages in the window."""
    usual: float | None
    """As many for a window of the same length before. None if there was no time before."""
    words: str
    plot: list[int]
    items: list[int]
    query: str


@dataclass(frozen=True, slots=True)
class TrendReport:
    since: str
    until: str
    new: list[Trend]
    growing: list[Trend]
    noisy: list[Trend]
    discussed: list[Trend]

    @property
    def sections(self) -> dict[str, list[Trend]]:
        """Those that have anything."""
        headings = ("New", "Growing", "Noisiest alerts", "Most discussed")
        found = (self.new, self.growing, self.noisy, self.discussed)
        return {heading: each for heading, each in zip(headings, found, strict=True) if each}


def plotted(times: Sequence[int], start: int, end: int) -> list[int]:
    """`times` rise."""
    step = (end - start) * WINDOWS / POINTS
    edges = (bisect_right(times, end - step * back) for back in range(POINTS, -1, -1))
    return [after - before for before, after in pairwise(edges)]


def usually(count: float) -> str:
    if count >= 1:
        return f"usually {count:,.0f}"
    return "usually under 1" if count else ""
