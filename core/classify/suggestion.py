"""What the classifier says about an item, and about its own cues."""

from dataclasses import dataclass

from triagedesk.storage.learning import CueChange


@dataclass(frozen=True, slots=True)
class Suggestion:
    type: str
    """The best guess, even when unsure."""
    owner: str
    confidence: float
    unsure: bool
    rationale: str
    auto_accept: bool = False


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
