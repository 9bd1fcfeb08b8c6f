"""What every reader yields, whatever the format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from triagedesk.storage.messages import Message
from triagedesk.storage.texts import Kind

OPTIONS = ("title", "body", "id", "day_first", "encoding", "records")
"""Those of `Columns` that an operator can give, as options or as settings."""


@dataclass(frozen=True, slots=True)
class Columns:
    """Columns or keys that the operator named, in place of those found by their usual names."""

    title: str | None = None
    body: str | None = None
    id: str | None = None
    day_first: bool | None = None
    """How to read 01/02/2024 when no other date in the file settles it."""
    encoding: str | None = None
    """The file's encoding, in place of a guess."""
    records: str | None = None
    """The dotted path of the list that holds a JSON file's records, or `.` for the whole."""
    pick: tuple[str, ...] = ()
    """Columns that must exist and whose cells are wanted in `Record.picked`, mapped or not."""

    @classmethod
    def of(cls, given: object) -> "Columns":
        """From a settings table that has these names."""
        return cls(**{name: getattr(given, name) for name in OPTIONS})

    def __post_init__(self) -> None:
        # Stored options come back from JSON with a list, and layouts are cached by these.
        object.__setattr__(self, "pick", tuple(self.pick))


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    media_type: str
    data: bytes
    text: str = ""


@dataclass(slots=True)
class Record:
    """One ticket, message, alert or document, as its source gave it."""

    title: str
    body: str = ""
    """The author's own words."""
    quoted: str = ""
    """Quoted mail: kept and searchable, but it does not drive classification."""
    kind: Kind = "ticket"
    external_id: str | None = None
    """The id as people know it: `12`, `POL-358`, a Message-ID, a fingerprint."""
    global_id: str | None = None
    """Set when the id means the same in any file, as `url:…`, `mail:…` or `alert:…`."""
    source: str | None = None
    """The origin, when the record names it (a repository, say). It scopes a bare `external_id`."""
    section: str = ""
    """The further sheet or archive member that holds the record."""
    replies_to: tuple[str, ...] = ()
    """Global ids of earlier messages in the same thread, the nearest last."""
    messages: tuple[Message, ...] | None = None
    """Its comments. None if the source does not say what they are."""
    with_comments: Callable[[], dict[str, str]] | None = field(default=None, compare=False)
    """Gives its fields with its comments among them, as the purges of format 10 knew it."""
    is_comment: bool = False
    """It is only `messages`, for the ticket that its ids name."""
    automatic: bool = False
    """A mail that no person wrote, such as an auto-reply or a bounce."""
    stated: frozenset[str] = frozenset()
    """The fields, and "title", "body" and "labels", that its source has a column or key for."""
    author: str | None = None
    url: str | None = None
    labels: tuple[str, ...] = ()
    created_at: datetime | None = None
    updated_at: datetime | None = None
    resolved: bool = False
    """The source says that this alert has stopped firing."""
    fired_at: datetime | None = None
    """When this firing started, if the alert is older than that: Sentry's `lastSeen`."""
    follow_up: bool = False
    """News of an alert that is no new firing, such as an acknowledgement or a note."""
    standing: bool = False
    """Its sender says how the alert stands, and does not name each firing by its start."""
    series: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The labels of an alert that is made of them."""
    fingerprinted: bool = field(default=False, compare=False)
    """Its sender gave it an id, as Alertmanager does and Prometheus does not."""
    left_out: int = 0
    """How many alerts, at least, its sender says that it cut from the same notice or page."""
    fields: dict[str, str] = field(default_factory=dict)
    """Every column or key that is not mapped above, under its own name."""
    attachments: tuple[Attachment, ...] = ()
    read_as: str = field(default="", compare=False)
    """Its file's format, and the shape that it was known by."""
    roles: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The column or key that gave its title, its body and so on."""
    picked: dict[str, str] = field(default_factory=dict)
    """The cells that `Columns.pick` asked for, under the names that it gave."""
