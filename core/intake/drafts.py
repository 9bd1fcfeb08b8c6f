"""What a batch will leave in the database, while it is being worked out."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from triagedesk.core.intake.arrivals import Arrival
from triagedesk.core.intake.conversation import Conversation
from triagedesk.core.readers.records import Attachment
from triagedesk.storage import identities, items, messages, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.firings import Firing
from triagedesk.storage.identities import Identity
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message
from triagedesk.storage.texts import Text


@dataclass(slots=True, eq=False)
class Draft:
    """An item as its source now describes it, and what has happened to it."""

    number: int
    """Its item's id, or a negative number until it has one."""
    item: Item
    text: Text
    stored: Text | None = None
    """Its text before this batch; None for a new item."""
    arrival: Arrival | None = None
    """The latest that changed it."""
    what: str = ""
    """That change, in a word or two for its history."""
    superseded: list[Text] = field(default_factory=list)
    attachments: list[tuple[str, Attachment]] = field(default_factory=list)
    """Each with the key of the record that brought it."""
    conversation: Conversation | None = None
    firings: int = 0
    """How many more times it has fired."""
    fired: list[Firing] = field(default_factory=list)
    """Those firings, and the ends of any, in the order in which they were heard."""
    recurred: bool = False
    """It was reopened upstream or fired anew, whatever has happened since."""
    rewritten: bool = False
    """Its file now tells of something else."""
    labelled: bool = False
    """Its source has said what its labels are."""
    doubt: "Draft | None" = None
    """The item that it may be after all."""
    continues: "Draft | None" = None
    """The item whose thread it has turned out to be a part of."""

    def rewrite(self, arrival: Arrival) -> None:
        """Takes a newer version's text. What that has no place for is unknown, and stays."""
        old, new, stated = self.text, arrival.text, arrival.record.stated
        dated = arrival.record.created_at and new.kind != "alert"
        moved = arrival.source_by and (new.source != old.source or not self.item.source_by)
        if moved and self.item.source_by != "operator":
            self.item.source_by, old = arrival.source_by, replace(old, source=new.source)
        self.item.dated |= bool(dated)
        self.labelled |= (labelled := not stated or "labels" in stated)
        self.text = replace(
            new,
            title=new.title if arrival.titled or old.body.startswith(old.title[:40]) else old.title,
            body=new.body or (old.body if stated else ""),
            kind=old.kind if old.kind == "pull_request" else new.kind,
            source=old.source,
            author=new.author or old.author,
            external_id=new.external_id or old.external_id,
            labels=new.labels if labelled else old.labels,
            fields=_unstated(old.fields, stated) | new.fields,
            created_at=(new if dated else old).created_at,
            replies=old.replies,
        )
        self.attach(arrival)

    def attach(self, arrival: Arrival) -> None:
        self.attachments += ((arrival.key, each) for each in arrival.record.attachments)

    @property
    def heard(self) -> list[Message]:
        return self.conversation.new if self.conversation else []


def _unstated(fields: dict[str, str], stated: Collection[str]) -> dict[str, str]:
    """`assignee: null` also speaks for `assignee.login`, and `Status` for `status`."""
    if not stated or not (others := fields.keys() - stated):
        return {}
    spoken = {name.casefold() for name in stated}
    return {
        name: value
        for name, value in fields.items()
        if name in others and spoken.isdisjoint(_stems(name.casefold()))
    }


def _stems(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(".")[0]


class Drafts:
    """Read outside the write lock, and so checked under it with `holds`."""

    def __init__(self, store: Store, keys: list[str], external_ids: set[str], now: str) -> None:
        self.store, self._now = store, now
        self._asked = keys, external_ids
        self._found = names, numbered = self._look_up()
        self._names = {key: {each.item_id: each for each in found} for key, found in names.items()}
        self._numbered: dict[str, list[int]] = {}
        for item_id, name in numbered:
            self._numbered.setdefault(name, []).append(item_id)
        self._items: dict[int, Item] = {}
        self._drafts: dict[int, Draft] = {}
        self._renamed: set[tuple[str, int]] = set()
        self._keys_of: dict[int, set[str]] = {}
        self._read_whole: set[int] = set()
        self.dropped: list[Identity] = []
        self.new: list[Draft] = []

    def holds(self) -> bool:
        """False if another batch has meanwhile taken in some of the same."""
        stored = {number: each.stored for number, each in self._drafts.items() if each.stored}
        return self._look_up() == self._found and texts.get_many(self.store, stored) == stored

    def _look_up(self) -> tuple[dict[str, list[Identity]], list[tuple[int, str]]]:
        keys, external_ids = self._asked
        return identities.lookup(self.store, keys), items.numbered(self.store, external_ids)

    # Items

    @property
    def changed(self) -> list[Draft]:
        return [each for each in self._drafts.values() if each.stored and each.arrival]

    def item(self, number: int) -> Item:
        if number not in self._items:
            (self._items[number],) = items.get_many(self.store, [number])
        return self._items[number]

    def get(self, number: int) -> Draft:
        if number not in self._drafts:
            stored = texts.get_many(self.store, [number])[number]
            self._drafts[number] = Draft(number, self.item(number), stored, stored)
        return self._drafts[number]

    def add(self, arrival: Arrival) -> Draft:
        record, text, number = arrival.record, arrival.text, -1 - len(self.new)
        item = Item(source_by=arrival.source_by, dated=bool(record.created_at))
        text = text if text.created_at else replace(text, created_at=self._now)
        draft = Draft(number, item, text)
        draft.attach(arrival)
        self._items[number], self._drafts[number] = item, draft
        self.new.append(draft)
        self.note(draft, arrival, "received")
        return draft

    def note(self, draft: Draft, arrival: Arrival, what: str) -> None:
        """Says that this arrival has changed it."""
        item, text = draft.item, draft.text
        draft.arrival, draft.what = arrival, what
        if text.external_id and text.external_id != item.external_id:
            self._numbered.setdefault(text.external_id, []).append(draft.number)
        describe(item, text)
        if not arrival.record.is_comment:
            item.url = arrival.record.url or item.url
            item.file_id = arrival.file.id if arrival.file else item.file_id

    def keep(self, draft: Draft, text: Text) -> bool:
        """Keeps words that the item does not show, unless it holds them already."""
        versions = (draft.text, *draft.superseded)
        if any(each.title == text.title and text.body in each.body for each in versions):
            return False
        if draft.stored and texts.has_revision(self.store, draft.number, text):
            return False
        draft.superseded.append(text)
        return True

    def conversation(self, draft: Draft) -> Conversation:
        if draft.conversation is None:
            held = messages.of_ticket(self.store, draft.number) if draft.stored else ()
            draft.conversation = Conversation(held)
        return draft.conversation

    # Names

    def named(self, key: str) -> list[Identity]:
        """The newest item first."""
        found = self._names.get(key)
        return sorted(found.values(), key=_age) if found else []

    def numbered(self, external_id: str | None) -> list[int]:
        return self._numbered.get(external_id or "", [])

    def names_of(self, number: int) -> list[Identity]:
        keys = self._keys_of.setdefault(number, set())
        if number > 0 and number not in self._read_whole:
            self._read_whole.add(number)
            for each in identities.of_items(self.store, [number]):
                if each not in self.dropped:
                    self._names.setdefault(each.key, {}).setdefault(number, each)
                    keys.add(each.key)
        return [self._names[key][number] for key in keys if number in self._names[key]]

    def name(self, key: str, number: int, digest: str = "", when: str | None = None) -> None:
        name, names = Identity(key, number, digest, when), self._names.setdefault(key, {})
        if names.get(number) != name:
            names[number] = name
            self._renamed.add((key, number))
            self._keys_of.setdefault(number, set()).add(key)

    def unname(self, name: Identity) -> None:
        del self._names[name.key][name.item_id]
        self._renamed.discard(name[:2])
        self.dropped.append(name)

    def identities(self) -> list[Identity]:
        """Those to write, once the new items have their ids."""
        names = (self._names[key][number] for key, number in sorted(self._renamed))
        return [Identity(key, self.item_id(n), digest, when) for key, n, digest, when in names]

    def item_id(self, number: int) -> int:
        return number if number > 0 else self._items[number].id


def _age(name: Identity) -> tuple[bool, int]:
    return name.item_id > 0, -abs(name.item_id)


def describe(item: Item, text: Text) -> None:
    item.title, item.author, item.kind, item.source = (
        text.title,
        text.author,
        text.kind,
        text.source,
    )
    item.external_id, item.labels, item.created_at = text.external_id, text.labels, text.created_at
