"""How often the suggestions were right, counted over the items that people reviewed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from triagedesk.storage.learning import CueChange, Review

TREND_POINTS = 20
FEWEST_A_POINT = 5
REPEATED = 2
BANDS = (0.9, 0.7, 0.5, 0.0)


@dataclass(frozen=True, slots=True)
class Rate:
    total: int
    corrected: int
    accuracy: float | None
    """None until something has been reviewed."""

    @classmethod
    def of(cls, reviews: Sequence[Review]) -> Self:
        corrected = sum(each.suggested != each.decided for each in reviews)
        return cls(len(reviews), corrected, _share(len(reviews) - corrected, len(reviews)))


@dataclass(frozen=True, slots=True)
class TypeRate:
    """`total`, `corrected` and `accuracy` are of the items that were suggested as this type."""

    total: int
    corrected: int
    accuracy: float | None
    decided: int
    """Items that turned out to be of this type."""
    recall: float | None
    """The share of those that had been suggested as it."""


@dataclass(frozen=True, slots=True)
class Confusion:
    suggested: str
    decided: str
    count: int


@dataclass(frozen=True, slots=True)
class Stretch:
    """Consecutive reviews."""

    since: str
    total: int
    accuracy: float


def by_type(reviews: Sequence[Review]) -> dict[str, TypeRate]:
    """The most reviewed first."""
    suggested = Counter(each.suggested for each in reviews)
    decided = Counter(each.decided for each in reviews)
    right = Counter(each.decided for each in reviews if each.decided == each.suggested)
    return {
        name: TypeRate(
            suggested[name],
            suggested[name] - right[name],
            _share(right[name], suggested[name]),
            decided[name],
            _share(right[name], decided[name]),
        )
        for name, _ in (suggested + decided).most_common()
    }


def by_confidence(reviews: Sequence[Review]) -> dict[str, Rate]:
    """Keyed by the lowest confidence of each band."""
    bands: dict[float, list[Review]] = {floor: [] for floor in BANDS}
    for each in reviews:
        bands[next(floor for floor in BANDS if each.confidence >= floor)].append(each)
    return {str(floor): Rate.of(band) for floor, band in bands.items() if band}


def matrix(reviews: Sequence[Review]) -> list[Confusion]:
    pairs = Counter((each.suggested, each.decided) for each in reviews)
    return [Confusion(*pair, count) for pair, count in pairs.most_common()]


def repeated(cells: Sequence[Confusion]) -> list[Confusion]:
    return [each for each in cells if each.suggested != each.decided and each.count >= REPEATED]


def trend(reviews: Sequence[Review]) -> list[Stretch]:
    """Stretches of equal length, oldest first."""
    points = min(TREND_POINTS, max(1, len(reviews) // FEWEST_A_POINT))
    cuts = [len(reviews) * point // points for point in range(points + 1)]
    stretches = (reviews[start:end] for start, end in pairwise(cuts))
    return [
        Stretch(each[0].at, len(each), Rate.of(each).accuracy or 0) for each in stretches if each
    ]


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


@dataclass(frozen=True, slots=True)
class Advice:
    """A change to one type's cues, against the confusion of `suggested` with `decided`."""

    type: str
    phrase: str
    list: str
    """The list that the phrase would go in. `false_cues` drops it."""
    suggested: str
    decided: str
    text: str

    @property
    def change(self) -> CueChange:
        return CueChange(self.type, self.phrase, self.list)
