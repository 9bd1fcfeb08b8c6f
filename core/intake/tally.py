"""What one run of intake did."""

from dataclasses import asdict, dataclass, field
from typing import Any

from triagedesk.core.base.text import counted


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
    closed: int = 0
    """Of those added, the ones that their source had already closed."""
    closed_upstream: int = 0
    """Open items that have now been closed, because their source closed them."""
    messages: int = 0
    unknown_statuses: list[str] = field(default_factory=list)
    """Seen for the first time, and counted as open."""
    truncated: int = 0
    """Alerts that their sender says it left out."""
    secrets: int = 0
    """Records that brought a new credential, which was redacted."""
    guesses: list[str] = field(default_factory=list)
    """A line for each file whose encoding was guessed."""

    @property
    def failed(self) -> int:
        return len(self.failures)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))

    def __str__(self) -> str:
        more = (
            (self.purged, f"{self.purged:,} left out as purged"),
            (self.closed, f"{self.closed:,} arrived closed"),
            (self.closed_upstream, f"{self.closed_upstream:,} closed upstream"),
            (self.messages, counted(self.messages, "new message")),
            (self.truncated, f"truncated: the sender left out at least {self.truncated:,}"),
            (self.secrets, f"{self.secrets:,} with credentials (is:secret)"),
        )
        return (
            f"{self.added:,} added, {self.updated:,} updated, "
            f"{self.unchanged:,} unchanged, {self.failed:,} failed"
        ) + "".join(f", {words}" for number, words in more if number)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"failed": self.failed}
