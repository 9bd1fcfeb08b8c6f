"""Why an item's work is not moving, and the step by which a person can move it on."""

from dataclasses import dataclass
from typing import Literal

NextStep = Literal["approve", "brief", "retry", "claim", "confirm", "done"]
_COMMANDS: dict[NextStep, tuple[str, str]] = {
    "approve": ("give it with", "approve {}"),
    "brief": ("see", "brief {}"),
    "retry": ("run it again with", "task retry {}"),
    "claim": ("take it with", "task claim {}"),
    "confirm": ("confirm it with", "task confirm {}"),
    "done": ("close it with", 'done {} --notes "…"'),
}


@dataclass(frozen=True, slots=True)
class Wait:
    item: int
    why: str
    step: NextStep | None = None

    def by(self, means: str | None) -> str:
        """In a sentence, with the command or the key that takes the step."""
        return f"{self.why}; {_COMMANDS[self.step][0]} {means}" if self.step and means else self.why

    def __str__(self) -> str:
        return self.by(self.step and f"`triagedesk {_COMMANDS[self.step][1].format(self.item)}`")
