"""What the classifier says about an item."""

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
