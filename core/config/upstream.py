"""The [upstream] table of triagedesk.toml."""

from typing import Literal

from pydantic import Field

from triagedesk.core.config.tables import Settings
from triagedesk.storage.item import Priority


class UpstreamSettings(Settings):
    """What your tracker's words mean. A change also applies to the items that are already here."""

    statuses: dict[str, Literal["open", "done", "rejected", "duplicate"]] = Field(
        default_factory=dict
    )
    """Statuses or resolutions, as in `{ Shipped = "done" }`. An unknown status counts as open."""
    priorities: dict[str, Priority] = Field(default_factory=dict)
    """Priorities or severities, as in `{ "Sev A" = "urgent" }`."""
    bots: tuple[str, ...] = ()
    """Accounts whose comments are no news, besides the usual ones and those marked as bots."""
    pull_requests: bool = False
    """Whether new pull requests come to the inbox. If not, `kind:pull_request` lists them."""
