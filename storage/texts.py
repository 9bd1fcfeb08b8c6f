"""An item's words, kept apart from its row so that lists stay small."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["ticket", "mail", "alert", "document", "log", "request"]


@dataclass(slots=True)
class Text:
    """What the classifier, the index, the entity extractor and the brief all read."""

    title: str
    body: str = ""
    quoted: str = ""
    attached: str = ""
    """The names and text of attachments."""
    kind: Kind = "ticket"
    source: str = ""
    file_name: str = ""
    """The name of the file, when the whole file is this one item."""
    author: str | None = None
    external_id: str | None = None
    labels: tuple[str, ...] = ()
    fields: dict[str, str] = field(default_factory=dict)
    created_at: str = ""
