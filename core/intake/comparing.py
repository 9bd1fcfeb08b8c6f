"""How alike two texts, or two moments, are."""

import re
from enum import IntEnum

from rapidfuzz import fuzz

from triagedesk.storage import clock

_EDITED, _REWRITTEN = 80, 55
"""rapidfuzz's ratios. Strangers score about 40."""
_COMPARED = 2000
_NUMBERS = re.compile(r"\d+")
_WORDS = re.compile(r"[^\W\d]{4,}")
_ZONE_STEP_S, _DAY_S = 15 * 60, 26 * 3600
"""Time zones differ by quarters of an hour, and by up to 26 hours."""


class Agreement(IntEnum):
    UNLIKE = 0
    PARTLY = 1
    ALIKE = 2
    SAME = 3


def of_texts(old: str, new: str) -> Agreement:
    """ALIKE is an edit or an addition. Texts that differ in a number are siblings, and so less."""
    if old == new:
        return Agreement.SAME
    old, new = (" ".join(each[:_COMPARED].casefold().split()) for each in (old, new))
    ratio = fuzz.ratio(old, new)
    if ratio < _EDITED and not (old and new and (new.startswith(old) or old.startswith(new))):
        return Agreement.PARTLY if ratio >= _REWRITTEN else Agreement.UNLIKE
    fewer, more = sorted((set(_NUMBERS.findall(each)) for each in (old, new)), key=len)
    return Agreement.ALIKE if fewer <= more else Agreement.PARTLY


def of_titles(old: str, new: str) -> Agreement:
    """A title is short, so one word in common is something."""
    if (found := of_texts(old, new)) > Agreement.UNLIKE:
        return found
    shared = set(_WORDS.findall(old.casefold())) & set(_WORDS.findall(new.casefold()))
    return Agreement.PARTLY if shared else Agreement.UNLIKE


def of_moments(old: str, new: str) -> Agreement:
    """ALIKE may be one moment, as a day or in another zone. PARTLY is merely close."""
    one, other = clock.moment(old), clock.moment(new)
    apart = abs(one.replace(second=0) - other.replace(second=0)).total_seconds()
    if apart > _DAY_S:
        return Agreement.UNLIKE
    days = [each.endswith("T00:00:00Z") for each in (old, new)]
    if any(days):
        return Agreement.PARTLY if all(days) and apart else Agreement.ALIKE
    # A CSV export has no seconds.
    if apart % _ZONE_STEP_S or (one.second and other.second and one.second != other.second):
        return Agreement.PARTLY
    return Agreement.ALIKE if apart else Agreement.SAME
