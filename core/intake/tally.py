"""What one run of intake did."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Failure:
    path: str
    error: str

    def __str__(self) -> str:
        return f"{self.path}: {self.error}"


@dataclass(slots=True)
class Tally:
    """`added`, `updated` and `unchanged` count records; failures are of whole files."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    failures: list[Failure] = field(default_factory=list)
    purged: int = 0
    """Records that were left out, because their items have been purged."""

    @property
    def failed(self) -> int:
        return len(self.failures)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.added + other.added,
            self.updated + other.updated,
            self.unchanged + other.unchanged,
            self.failures + other.failures,
            self.purged + other.purged,
        )

    def __str__(self) -> str:
        return (
            f"{self.added:,} added, {self.updated:,} updated, "
            f"{self.unchanged:,} unchanged, {self.failed:,} failed"
        ) + (f", {self.purged:,} left out as purged" if self.purged else "")

    def to_json(self) -> dict[str, Any]:
        return {
            "added": self.added,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "failed": self.failed,
            "purged": self.purged,
            "failures": [{"path": each.path, "error": each.error} for each in self.failures],
        }
