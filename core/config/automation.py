"""The [rules.NAME] and [hooks.NAME] tables of triagedesk.toml."""

from typing import Self

from pydantic import Field, model_validator

from triagedesk.core.config.tables import Settings
from triagedesk.storage.item import Priority


class RuleSettings(Settings):
    """Acts on each inbox item that matches: once, and again when its upstream state changes."""

    query: str = Field(min_length=1)
    """Which items, in the query language."""
    type: str | None = None
    """Accept the item as this type."""
    accept: bool = False
    """Accept the item as the type that was suggested."""
    owner: str | None = None
    """Route it to this role or team."""
    assignee: str | None = None
    """Assign it to this Unix user."""
    priority: Priority | None = None
    """Give it this priority, and leave it in the inbox."""
    snooze: str | None = None
    """Snooze it for this long, such as "2d", or until "activity"."""
    reject: str | None = None
    """Reject it with this reason."""

    @model_validator(mode="after")
    def _acts(self) -> Self:
        actions = [name for name, value in self if value and name != "query"]
        if not actions:
            raise ValueError("it does nothing; add an action such as type, priority or reject")
        if self.reject and len(actions) > 1:
            raise ValueError("a rule that rejects cannot do anything else; split it in two")
        return self


class HookSettings(Settings):
    """Runs a command after an event, with `{"event": ..., "item": ...}` as JSON on stdin."""

    on: tuple[str, ...] = Field(min_length=1)
    """The events: "received", "updated", a decision such as "accept", "undo", "completed" or
    "rejected"."""
    command: tuple[str, ...] = Field(min_length=1)
    """An argument list, run without a shell. Paths in it are taken from the workspace."""
    query: str = ""
    """Only for items that match this query."""
    env: tuple[str, ...] = ()
    """Environment variables to pass on, such as GH_TOKEN."""
    timeout: float = Field(default=60, gt=0)
    """Seconds before the command is stopped and counts as failed."""


class TelemetrySettings(Settings):
    """Streams transitions as OpenTelemetry spans, with no item text. Needs the `otel` extra."""

    endpoint: str | None = Field(default=None, pattern=r"^https?://")
    """The full OTLP/HTTP address, such as "http://localhost:4318/v1/traces". Off unless set."""
    timeout: float = Field(default=5, gt=0)
    """Seconds to keep trying. What could not be sent is sent by a later run."""
