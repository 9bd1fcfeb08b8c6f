"""Whether a subject has come up more often than chance would have it.

Of a subject's n reports, the number that fall in one stretch of time is binomial, if its rate is
steady. The stretch's share is that of the clock, or that of all other reports if it is larger, so
that a busy day or a bulk import makes no subject look busy.
"""

from dataclasses import dataclass
from math import inf, lgamma, log, log10

import numpy as np
from numpy.typing import NDArray

from triagedesk.core.base.times import DAY, HOUR

Times = NDArray[np.int64]
FEWEST = 4
_BURSTS = (HOUR, DAY)
"""Within the window, the busiest stretch of each of these lengths is tried too."""
_SMALL_DESK = 200
_HISTORY = 20
"""With fewer other reports than this to compare with, a usual rate is not known."""


@dataclass(frozen=True, slots=True)
class Rise:
    surprise: float
    """Minus the decimal logarithm of the chance of it."""
    count: int
    seconds: int
    """The stretch in which that many came."""


@dataclass(frozen=True)
class Period:
    """Times are in seconds since 1970."""

    times: Times
    """Of every report, rising."""
    first: int
    """Where the history that is compared with begins."""
    start: int
    end: int

    @property
    def is_new_desk(self) -> bool:
        return self.window_from < _HISTORY and len(self.times) <= _SMALL_DESK

    @property
    def window_from(self) -> int:
        return int(np.searchsorted(self.times, self.start, "right"))

    def usual(self, own: Times) -> float | None:
        """How many a window of this length has held."""
        if not self.window_from:
            return None
        before = int(np.searchsorted(own, self.start, "right"))
        return (
            before * (self.end - self.start) / max(self.start - self.first, self.end - self.start)
        )

    def rise(self, own: Times, chosen: int = 0, longest: float = inf) -> Rise | None:
        """`chosen` of them are there by construction, as a cluster's centre is."""
        recent, length = own[own > self.start], self.end - self.start
        if len(recent) < FEWEST:
            return None
        found = [self._tested(own, self.start, self.end, chosen)] if length <= longest else []
        for seconds in (each for each in _BURSTS if each <= min(length / 2, longest)):
            counts = np.searchsorted(recent, recent + seconds, "right") - np.arange(len(recent))
            if counts.max() >= FEWEST:
                began = int(recent[counts.argmax()])
                found.append(self._tested(own, began - 1, began + seconds, chosen))
        return max(found, key=lambda each: each.surprise, default=None)

    def _tested(self, own: Times, start: int, end: int, chosen: int) -> Rise:
        count, everything = _within(own, start, end), _within(self.times, start, end)
        others = len(self.times) - len(own)
        if others < _HISTORY:
            return Rise(0, count, end - start)
        by_clock = (end - start) / (self.end - self.first)
        share = min(max(by_clock, (everything - count + 0.5) / (others + 1)), 1 - 1e-9)
        # No more stretches can be busy than the window's reports can fill.
        fillable = (len(self.times) - self.window_from) / FEWEST
        stretches = min((self.end - self.start) / (end - start), fillable)
        chance = _tail(count - chosen, len(own) - chosen, share) + log10(stretches)
        return Rise(-chance, count, end - start)


def _within(times: Times, start: int, end: int) -> int:
    first, last = np.searchsorted(times, (start, end), "right")
    return int(last - first)


def _tail(k: int, n: int, p: float) -> float:
    """The decimal logarithm of the chance of k or more among n, bounded by a geometric series."""
    if k <= n * p:
        return 0
    exactly = lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(p) + (n - k) * log(1 - p)
    ratio = (n - k) * p / ((k + 1) * (1 - p))
    return min(0, (exactly - log(1 - ratio)) / log(10))
