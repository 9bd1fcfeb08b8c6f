"""One item, whole."""

from dataclasses import asdict, dataclass
from typing import Any

from triagedesk.storage import decisions, events, files, items, messages, secrets, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.events import Event
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message
from triagedesk.storage.texts import AttachmentInfo, Revision, Text


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    actor: str
    at: str


@dataclass(frozen=True, slots=True)
class Detail:
    """What is stored about an item. Reading it costs no model and no search."""

    item: Item
    text: Text
    body: str
    """Its own words, then those of each item that was merged into it."""
    messages: list[Message]
    """After the opening text, oldest first, with those of its duplicates."""
    path: str | None
    """The file that brought it."""
    attachments: list[AttachmentInfo]
    duplicates: list[Item]
    revisions: list[Revision]
    notes: list[Note]
    history: list[Event]
    secrets: list[str]
    """The markers that stand for credentials in its text. `Items.reveal` gives their values."""

    def to_json(self) -> dict[str, Any]:
        return self.item.to_json() | {
            "body": self.body,
            "messages": [each.to_json() for each in self.messages],
            "quoted": self.text.quoted,
            "fields": self.text.fields,
            "path": self.path,
            "attachments": [asdict(each) for each in self.attachments],
            "duplicates": [each.id for each in self.duplicates],
            "revisions": [asdict(each) for each in self.revisions],
            "notes": [asdict(each) for each in self.notes],
            "secrets": self.secrets,
            "history": [each.to_json() for each in self.history],
        }


def gather(store: Store, item: Item) -> Detail:
    merged = items.merged_into(store, item.id)
    ids = [item.id, *(each.id for each in merged)]
    words = texts.get_many(store, ids)
    parts = [
        f"--- merged from #{each.id}: {each.title} ---\n{words[each.id].body}" for each in merged
    ]
    file = files.get(store, item.file_id)
    markers = list(dict.fromkeys(each.marker for each in secrets.of_items(store, ids)))
    return Detail(
        item=item,
        text=words[item.id],
        body="\n\n".join([words[item.id].body, *parts]),
        messages=messages.of_items(store, ids),
        path=file.path if file else None,
        attachments=texts.attachments(store, ids),
        duplicates=merged,
        revisions=texts.revisions(store, item.id),
        notes=[
            Note(each.reason or "", each.actor, each.at) for each in decisions.notes(store, item.id)
        ],
        history=events.of_item(store, item.id),
        secrets=markers,
    )


def describe(event: Event) -> str:
    """An event as a line of history, without its time and actor."""
    data = event.data
    if event.kind == "transition" and data:
        what = f"{data['from']} → {data['to']}"
    elif event.kind == "resuggest" and data:
        what = f"the classifier now suggests {data['type']} ({data['owner']})"
    else:
        changes = data.get("changes", {})
        shown = ("type", "owner", "assignee", "priority", "duplicate_of", "snoozed_until")
        facts = [f"{name.replace('_', ' ')} {changes[name]}" for name in shown if changes.get(name)]
        facts += [str(data[key]) for key in ("what", "file", "role") if data.get(key)]
        via = f" by {data['via']}" if data.get("via", "person") != "person" else ""
        what = f"{event.kind}{via}" + (f" ({', '.join(facts)})" if facts else "")
    return f"{what}: {data['reason']}" if data.get("reason") else what
