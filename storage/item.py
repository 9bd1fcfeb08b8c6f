"""An item, the words for its states, and what follows from its fields. `items` stores it."""

import re
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, get_args

from triagedesk.storage import clock
from triagedesk.storage.texts import Kind

State = Literal[
    "received",
    "validated",
    "memory_check",
    "computing",
    "verifying",
    "committing",
    "completed",
    "rejected",
]
CLOSED: tuple[State, ...] = ("completed", "rejected")
Waiting = Literal["triage", "clarification", "approval", "owner"]
Status = Literal["inbox", "snoozed", "muted", "active", "done", "duplicate", "rejected"]
Via = Literal["person", "history", "auto", "rule", "agent"]
"""Who made a choice. Only a person's, and a tracker's history, teach the classifier."""

Priority = Literal["urgent", "high", "normal", "low"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
Closure = Literal["done", "rejected", "duplicate"]
BY_SOURCE = ("upstream", "history")
"""The gates of an item that its source closed: while it was here, or before it came."""
RISKS = ("critical", "high", "medium", "unknown", "low")
"""An item of a low-risk type is of unknown risk until a person confirms the type."""
HANDLED_AS = dict(zip(RISKS, ("critical", "high", "medium", "low", "low"), strict=True))
"""For each risk, the one whose priority, strictness and votes apply."""


@dataclass(frozen=True, slots=True)
class Upstream:
    """What an item's source last said of it."""

    state: Literal["open", "closed"] = "open"
    closed_as: Closure | None = None
    status: str = ""
    """The source's own word, as are `resolution` and `priority`."""
    resolution: str = ""
    priority: str = ""
    level: Priority | None = None
    """What its priority means here."""
    assignees: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.status, self.resolution)))) or self.state

    def __str__(self) -> str:
        words = self.words.casefold()
        state = self.words if words.startswith(self.state) else f"{self.state} ({self.words})"
        priority = self.priority and f"priority {self.priority}"
        assignees = self.assignees and f"assigned to {', '.join(self.assignees)}"
        return "; ".join(filter(None, (state, priority, assignees or "")))


@dataclass(slots=True)
class Item:
    """One thing to triage. Times are UTC, as `2024-05-01T09:30:00Z`."""

    id: int = 0
    external_id: str | None = None
    source: str = ""
    kind: Kind = "ticket"
    title: str = ""
    author: str | None = None
    url: str | None = None
    labels: tuple[str, ...] = ()
    file_id: int | None = None
    created_at: str = ""
    received_at: str = ""
    active_at: str = ""
    """When its source last had news of it."""
    repeats: int = 1
    regression: bool = False
    resolved: bool = False
    """Its source says that the alert has stopped firing."""
    revision: int = 1
    """Rises with each change to its title or body."""

    state: State = "received"
    entered_at: float = 0.0
    waiting_on: Waiting | None = None
    gate: str | None = None
    reason: str | None = None
    snoozed_until: str | None = None
    duplicate_of: int | None = None
    likely_duplicate: int | None = None
    assignee: str | None = None
    approved_by: str | None = None
    triaged_at: str | None = None
    closed_at: str | None = None

    type: str = ""
    confidence: float = 0.0
    unsure: bool = False
    rationale: str = ""
    stage: str = ""
    owner: str = ""
    chain: tuple[str, ...] = ()
    action: str = ""
    risk: str = "low"
    requires_approval: bool = False
    type_by: Via | None = None
    """None while the type is only a suggestion."""
    owner_by: Via | None = None
    due_at: str | None = None
    """When it should have been triaged. None once it has been."""
    completeness: float = 1.0
    needs_info: bool = False
    last_decision: int = 0

    priority: Priority = "normal"
    priority_by: Via | None = None
    """None while it follows the source's priority, or else the type's risk."""
    upstream: Upstream | None = None
    source_by: Literal["operator", "record"] | None = None
    """Who named its source. None if that is only its file's name."""
    dated: bool = False
    """Its source said when it was created."""
    aside: bool = False
    """It is listed only for a query that asks for it, as a pull request is."""
    news: int = 0
    """How many times something has happened to it that people should see."""
    history_until: str | None = None
    """It came without its conversation, so messages from before this time are no news."""
    rules_from: int = 0
    """Decisions before this one no longer keep rules from it, as its upstream state has changed."""
    pattern: str | None = None
    """What an alert or a logged error shares with the same problem elsewhere, or at other times."""
    storm: int | None = None
    """The number of its group."""
    flapping_until: str | None = None
    muted_until: str | None = None
    relabelled: tuple[str, ...] = ()
    """A person's changes of labels that its source has yet to agree with: "+name" or "-name"."""
    waiting_since: str | None = None
    """When its reporter was asked something, if it is snoozed until they answer."""
    unread: bool = False
    """For the user who read this row. It is not stored."""

    @property
    def ref(self) -> str | None:
        """How its source names it, such as `shop#12` or `OPS-7`."""
        name = self.external_id
        if not name or self.kind in ("mail", "request") or not _TYPABLE.fullmatch(name):
            return None
        if self.kind == "alert" and _FINGERPRINT.fullmatch(name):
            return None
        if name.isdecimal():
            return f"{typable(self.source.rpartition('/')[2])}#{name}"
        return name

    @property
    def group(self) -> int | None:
        return self.storm

    @property
    def severity(self) -> Priority | None:
        """The priority that its source gives it."""
        return self.upstream.level if self.upstream else None

    @property
    def muted(self) -> bool:
        return bool(self.muted_until and self.muted_until > clock.now())

    @property
    def flapping(self) -> bool:
        return bool(self.flapping_until and self.flapping_until > clock.now())

    @property
    def upstream_labels(self) -> tuple[str, ...]:
        """As its source has them."""
        theirs = (each for each in self.labels if f"+{each}" not in self.relabelled)
        return (*theirs, *(each[1:] for each in self.relabelled if each[0] == "-"))

    @property
    def closed_upstream(self) -> bool:
        return self.upstream is not None and self.upstream.state == "closed"

    @property
    def closed(self) -> bool:
        return self.state in CLOSED

    @property
    def started(self) -> bool:
        """Whether work on it is under way."""
        return not self.closed and self.state not in ("received", "validated")

    @property
    def in_triage(self) -> bool:
        return self.waiting_on in ("triage", "clarification")

    @property
    def awaits_approval(self) -> bool:
        return self.requires_approval and not self.approved_by

    @property
    def asks_approval(self) -> bool:
        """An alert does so only when work on it is about to run."""
        return self.awaits_approval and (self.kind != "alert" or self.waiting_on == "approval")

    @property
    def status(self) -> Status:
        if self.duplicate_of is not None:
            return "duplicate"
        if self.gate in BY_SOURCE and self.upstream and self.upstream.closed_as == "duplicate":
            return "duplicate" if self.state == "rejected" else "done"
        if self.closed:
            return "done" if self.state == "completed" else "rejected"
        if self.in_triage and self.muted:
            return "muted"
        if self.snoozed_until and self.snoozed_until > clock.now():
            return "snoozed"
        return "inbox" if self.in_triage else "active"

    def to_json(self) -> dict[str, Any]:
        public = {name: getattr(self, name) for name in _PUBLIC}
        return public | {"upstream": self.upstream and asdict(self.upstream)}


FIELDS = tuple(field.name for field in fields(Item))[:-1]
_INTERNAL = (
    "entered_at",
    "last_decision",
    "source_by",
    "dated",
    "aside",
    "news",
    "history_until",
    "rules_from",
    "pattern",
    "storm",
    "flapping_until",
    "muted_until",
    "relabelled",
)
_DERIVED = ("status", "ref", "unread", "group", "flapping", "muted")
_PUBLIC = (*(name for name in FIELDS if name not in _INTERNAL), *_DERIVED)
_TYPABLE = re.compile(r"[\w.-]{1,40}")
_FINGERPRINT = re.compile(r"(?i)[\da-f-]{16,}")


def typable(source: str) -> str:
    """A source's name with nothing that a shell or a query would need quoted."""
    return "-".join(re.findall(r"[\w./]+", source))
