"""What a package needs to add a connector. docs/reference/connections.md has an example."""

from triagedesk.core.connectors.connector import (
    Change,
    Connector,
    Gone,
    OutgoingReply,
    Page,
    Rejected,
    Ticket,
    TryLater,
    Uncertain,
)
from triagedesk.core.readers.records import Record
from triagedesk.storage.messages import Message

__all__ = [
    "Change",
    "Connector",
    "Gone",
    "Message",
    "OutgoingReply",
    "Page",
    "Record",
    "Rejected",
    "Ticket",
    "TryLater",
    "Uncertain",
]
