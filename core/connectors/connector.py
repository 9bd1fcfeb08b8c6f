"""What a connector is. It speaks one service's protocol, and decides nothing.

A package adds one as a subclass of `Connector`, under the entry point `triagedesk.connectors`.
"""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from triagedesk.core.base.errors import DeskError, UsageError
from triagedesk.core.readers.records import Record
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings

Aspect = Literal["type", "owner", "priority"]
Cursor = dict[str, Any]


class TryLater(DeskError):
    """Nothing was done, and it may work later. `wait_s` is how long the service asks for."""

    def __init__(self, message: str, wait_s: float = 0) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class Uncertain(TryLater):
    """A write left, and no answer says whether it arrived."""


class Rejected(DeskError):
    """The service has refused this, and would again."""


class Gone(Rejected):
    """The ticket is no longer there. `status` says why, as "deleted" does."""

    def __init__(self, status: str) -> None:
        super().__init__(f"it has been {status} there, or this account cannot see it")
        self.status = status


@dataclass(slots=True)
class Page:
    """Tickets are named by keys of the connector's choosing, which must outlast an edit."""

    tickets: dict[str, Record] = field(default_factory=dict)
    comments: dict[str, list[Message]] = field(default_factory=dict)
    """Those that are listed apart from their tickets."""
    unreadable: dict[str, bytes] = field(default_factory=dict)
    """By a file name, under which each is kept and listed as a failure."""
    bounces: list[Record] = field(default_factory=list)
    """Those of its tickets that say that a mail which they reply to was not delivered."""
    open_keys: Collection[str] | None = None
    """Given once a listing of all that is open has come to its end. The others are fetched."""
    history: bool = False
    """It was all there before we first connected, so none of it is news."""


@dataclass(frozen=True, slots=True)
class Ticket:
    key: str
    item: Item
    text: Text
    messages: list[Message]


@dataclass(frozen=True, slots=True)
class Change:
    """`field` is "labels", "assignees", "state", or a value of `Connector.FIELDS`.

    A state is "open", "done", "rejected" or "duplicate".
    """

    field: str
    add: tuple[str, ...]
    remove: tuple[str, ...]
    original: str = ""
    """The key of the ticket that it duplicates, or did until now, if that is this connection's."""


@dataclass(frozen=True, slots=True)
class OutgoingReply:
    text: str
    to: str
    token: str
    """Unique, and the same at each attempt."""


class Connector(ABC):
    """Only `pull` is needed for reading. Any method may raise TryLater or Rejected."""

    SECRETS: ClassVar[tuple[str, ...]] = ()
    """The environment variables that may hold its secret, in order."""
    PROFILE: ClassVar[str] = "rnd"
    """For a workspace that `connect` has to make."""
    FIELDS: ClassVar[Mapping[Aspect, str]] = {}
    """Where it keeps each: in "labels", or in one of a record's fields."""
    WRITES: ClassVar[frozenset[str]] = frozenset()
    """The fields that `update` can change, and "reply" and "silence" if it has those."""
    LINKS_DUPLICATES: ClassVar[bool] = True
    """If not, a comment names the original."""
    every_s: float = 60

    def __init__(
        self, settings: ConnectionSettings, secret: str | None, stop: threading.Event
    ) -> None:
        """It must not use the network yet. It waits only on `stop`, which a shutdown sets."""
        self.settings, self.secret, self.stop = settings, secret, stop

    @classmethod
    def check(cls, settings: ConnectionSettings) -> str:
        """Raises UsageError if they cannot work, and else gives a name for the connection."""
        return settings.kind

    @classmethod
    def usual_secret_command(cls, settings: ConnectionSettings) -> list[str]:
        """Tried when no variable holds the secret. If it fails, there is none."""
        return []

    @classmethod
    def recipient(cls, settings: ConnectionSettings, ticket: Ticket) -> str:
        """Whom or what a reply reaches. Raises Refused if nobody."""
        return ticket.item.ref or settings.target

    @abstractmethod
    def pull(self, cursor: Cursor) -> Iterator[Page]:
        """What has changed; at first everything, open tickets before closed ones.

        The cursor starts empty, is changed in place, and is saved as JSON once each page is in.
        """

    def vocabulary(self) -> Mapping[str, list[str]]:
        """The values that each of its FIELDS can have. `connect` calls this first, as its test."""
        return {}

    def fetch(self, key: str) -> Record:
        """One ticket as it is now. Raises Gone."""
        raise NotImplementedError

    def account(self) -> str:
        """Whose the secret is, as that person's tickets and comments name them."""
        raise NotImplementedError

    def person(self, name: str, ticket: Ticket) -> str:
        """How a ticket would name this assignee."""
        return name

    def update(self, ticket: Ticket, change: Change) -> None:
        """The ticket is fetched before and after, so this need check nothing."""
        raise NotImplementedError

    def reply(self, ticket: Ticket, reply: OutgoingReply) -> Message:
        """Gives the message as `pull` would. Raises Uncertain, and never tries twice."""
        raise NotImplementedError

    def replies(self, ticket: Ticket) -> list[Message] | None:
        """The ticket's messages, to look for a reply among. None if ours never show there."""
        return None

    def silence(self, ticket: Ticket, until: str | None, user: str) -> None:
        """Replaces the silence that we gave this alert, if any. With no time, only ends that."""
        raise NotImplementedError

    def wakeups(self) -> Iterator[bool]:
        """Yields about once a second until `stop`: True if the service says that there is news."""
        while not self.stop.wait(1):
            yield False

    def without_secret(self, words: str) -> str:
        """A service's error may repeat what it was sent."""
        return words.replace(self.secret, "…") if self.secret else words

    def close(self) -> None:  # noqa: B027 (there may be nothing to close)
        """Lets go of sockets."""


def require_url(settings: ConnectionSettings, *schemes: str) -> str:
    if not settings.url or settings.url.partition(":")[0] not in schemes:
        raise UsageError(f"{settings.kind} needs its address, as in --url {schemes[0]}://HOST")
    return settings.url
