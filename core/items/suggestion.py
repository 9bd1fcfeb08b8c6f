"""What the classifier says about an item."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Suggestion:
    type: str
    """The best guess, even when unsure."""
    owner: str
    confidence: float
    unsure: bool
    rationale: str
    auto_accept: bool = False
    least_risk: str = "low"
    """Above that of its type if it may be of a graver one."""


WARNED_RISK = "high"


def warning_of(matter: str) -> str:
    """The last sentence of a rationale, for an item that may be of this graver type."""
    return f"May be a {matter} matter."


def warning_in(rationale: str) -> str:
    found = re.search(r"May be a [^.]+ matter\.$", rationale)
    return found[0] if found else ""
