"""Works out what a batch of arrivals means: new items, revisions, replies and repeated alerts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import storable
from triagedesk.core.intake.identity import Arrival, set_apart, twins
from triagedesk.core.readers.records import Attachment, Record
from triagedesk.storage import clock, identities, purges, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.identities import Identity
from triagedesk.storage.texts import Text

TITLE_LENGTH = 300
_BEFORE_REPLY = re.compile(r"\n\n(?=--- .*, \d{4}-\S+ ---(?:\n|$))")


@dataclass(slots=True, eq=False)
class Draft:
    """An item as it will be once the batch is written."""

    text: Text
    arrival: Arrival
    """The latest that brought news of it."""
    item_id: int = 0
    stored: Text | None = None
    """Its text before this batch; None for a new item."""
    superseded: list[Text] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    news: str = ""
    repeats: int = 0
    resolved: bool | None = None
    recurred: bool = False
    replied: bool = False


@dataclass(slots=True)
class _Name:
    """An identity whose item may have no id yet."""

    item: Draft | int
    digest: str
    updated_at: str | None


class MergePlan:
    """Made outside the write lock, and so checked under it with `holds`."""

    def __init__(self, store: Store, arrivals: Sequence[Arrival]) -> None:
        self._store = store
        self._purges = purges.begun(store)
        self._look_up(arrivals)
        if set_apart(store, arrivals, self._known):
            self._look_up(arrivals)
        self._barred = purges.barring(store, ((each.key, each.digest) for each in arrivals))
        self.purged = [each for each in arrivals if (each.key, each.digest) in self._barred]
        arrivals = [each for each in arrivals if (each.key, each.digest) not in self._barred]
        self._names = {
            key: _Name(known.item_id, known.digest, known.updated_at)
            for key, known in self._known.items()
        }
        self._renamed: set[str] = set()
        strangers = (each for each in arrivals if each.key not in self._known)
        for key, twin in twins(store, strangers).items():
            self._names[key] = _Name(twin.item_id, twin.digest, twin.updated_at)
            self._renamed.add(key)
        self._taken: set[str] = set()
        self._existing: dict[int, Draft] = {}
        self._now = clock.now()
        self.new: list[Draft] = []
        self.dropped: list[str] = []
        self.labels: list[tuple[Draft | int, tuple[str, str | None]]] = []
        self.updated = self.unchanged = 0
        for arrival in arrivals:
            self._take(arrival)
            if arrival.label:
                self.labels.append((self._names[arrival.key].item, arrival.label))

    @property
    def changed(self) -> list[Draft]:
        return list(self._existing.values())

    def holds(self) -> bool:
        """False if another process has meanwhile taken in some of the same, or purged anything."""
        stored = {item_id: draft.stored for item_id, draft in self._existing.items()}
        return (
            purges.begun(self._store) == self._purges
            and identities.lookup(self._store, self._asked) == self._known
            and texts.get_many(self._store, stored) == stored
        )

    def identities(self) -> list[Identity]:
        """Those to write, once the new drafts have their ids."""
        names = ((key, self._names[key]) for key in sorted(self._renamed))
        return [
            Identity(key, id_of(name.item), name.digest, name.updated_at) for key, name in names
        ]

    def item_id(self, arrival: Arrival) -> int:
        if purged := self._barred.get((arrival.key, arrival.digest)):
            raise Refused(f"this was purged as item {purged}, and is not taken in again")
        return id_of(self._names[arrival.key].item)

    def _look_up(self, arrivals: Sequence[Arrival]) -> None:
        self._asked = [key for arrival in arrivals for key in _keys(arrival)]
        self._known = identities.lookup(self._store, self._asked)

    def _take(self, arrival: Arrival) -> None:
        record, name = arrival.record, self._names.get(arrival.key)
        # An id that was cut short can be that of an earlier row, which keeps its item.
        if name is None and arrival.replaces in self._names and arrival.replaces not in self._taken:
            name = self._names[arrival.key] = self._names.pop(arrival.replaces)
            name.digest = arrival.replaces  # it has changed, if only in its id
            self._renamed = self._renamed - {arrival.replaces} | {arrival.key}
            self.dropped.append(arrival.replaces)
        self._taken.add(arrival.key)
        thread = (self._names[key] for key in record.replies_to if key in self._names)
        if name and name.digest:
            if record.kind == "alert":
                self._fire(arrival, name)
            else:
                self._revise(arrival, name)
        elif relative := name or next(thread, None):
            self._join(arrival, relative, opens_thread=not record.replies_to)
        else:
            draft = Draft(self._text(arrival), arrival, attachments=list(record.attachments))
            draft.resolved = record.resolved
            self.new.append(draft)
            self._name(arrival, draft)

    def _revise(self, arrival: Arrival, name: _Name) -> None:
        when = _dated(arrival.record)
        stale = when and name.updated_at and when < name.updated_at
        # A message never changes; another copy of it differs only in how it was delivered.
        copy = arrival.record.kind == "mail" and arrival.record.global_id and not arrival.replaces
        if name.digest == arrival.digest or stale or copy:
            if when and when > (name.updated_at or ""):
                name.updated_at = when  # or a version from between the two would pass as newer
                self._renamed.add(arrival.key)
            self.unchanged += 1
            return
        draft = self._draft(name, arrival, "revised")
        old = draft.text
        draft.superseded.append(old)
        if old.kind == "mail" and _BEFORE_REPLY.search(old.body):
            self._complete(draft, arrival)
        else:
            self._rewrite(draft, arrival)
        # A log or a script's report that now tells of something else must not stay closed.
        if arrival.replaces and arrival.whole_file and not arrival.record.external_id:
            draft.replied |= draft.text.title != old.title
        self._name(arrival, draft)

    def _fire(self, arrival: Arrival, name: _Name) -> None:
        """Each distinct notice of an alert counts once, in whatever order they arrive."""
        record, started = arrival.record, _dated(arrival.record)
        if _firing_key(arrival) in self._names:
            self.unchanged += 1
            return
        if record.follow_up:
            self._name(arrival, self._draft(name, arrival, "follow-up"), name.updated_at)
            return
        earlier = bool(started and name.updated_at and started < name.updated_at)
        same_firing = started is not None and started == name.updated_at
        draft = self._draft(name, arrival, "resolved" if record.resolved else "fired again")
        if record.resolved:
            draft.resolved = draft.resolved if earlier else True
        else:
            draft.repeats += 1
            if not earlier and not same_firing:
                draft.resolved, draft.recurred = False, True
                self._rewrite(draft, arrival)
        self._name(arrival, draft, max(started or "", name.updated_at or "") or None)

    def _join(self, arrival: Arrival, relative: _Name, opens_thread: bool) -> None:
        draft, message = self._draft(relative, arrival, "reply"), self._text(arrival)
        first, second = (message, draft.text) if opens_thread else (draft.text, message)
        draft.text = replace(
            first,
            body=f"{first.body}\n\n{_heading(second)}\n{second.body}".strip(),
            quoted=_joined(first.quoted, "" if second.quoted in first.quoted else second.quoted),
            attached=_joined(first.attached, second.attached),
        )
        draft.attachments += arrival.record.attachments
        draft.replied = not opens_thread
        self._name(arrival, draft)

    def _complete(self, draft: Draft, arrival: Arrival) -> None:
        """Puts a whole message in the place of its beginning, and leaves the rest of its thread."""
        thread, message = draft.text, self._text(arrival)
        parts, heading = _BEFORE_REPLY.split(thread.body), _heading(message)
        whole = f"{heading}\n{message.body}"
        own = [n for n, part in enumerate(parts) if n and whole.startswith(part[:-1].rstrip())]
        if thread.external_id == message.external_id:
            parts[0] = message.body
        elif own:
            parts[own[-1]] = whole
        else:
            parts.append(whole)
        draft.text = replace(
            thread,
            body="\n\n".join(parts).strip(),
            quoted=_joined(
                thread.quoted, "" if message.quoted in thread.quoted else message.quoted
            ),
            attached=_joined(thread.attached, message.attached),
        )
        draft.attachments += arrival.record.attachments

    def _rewrite(self, draft: Draft, arrival: Arrival) -> None:
        old, new = draft.text, self._text(arrival)
        dated = arrival.record.created_at and arrival.record.kind != "alert"
        draft.text = replace(
            new,
            source=old.source,
            created_at=(new if dated else old).created_at,
            # An export of fewer columns does not say that these are gone.
            body=new.body or (old.body if new.kind == "ticket" else ""),
            author=new.author or old.author,
        )
        draft.attachments += arrival.record.attachments

    def _draft(self, name: _Name, arrival: Arrival, news: str) -> Draft:
        if isinstance(name.item, Draft):
            draft = name.item
        elif name.item in self._existing:
            draft = self._existing[name.item]
        else:
            stored = texts.get_many(self._store, [name.item])[name.item]
            draft = self._existing[name.item] = Draft(stored, arrival, name.item, stored)
        draft.arrival, draft.news = arrival, news
        self.updated += 1
        return draft

    def _name(self, arrival: Arrival, draft: Draft, when: str | None = None) -> None:
        names = {arrival.key: _Name(draft, arrival.digest, when or _dated(arrival.record))}
        if arrival.record.kind == "alert":
            names[_firing_key(arrival)] = _Name(draft, arrival.digest, None)
        for key in arrival.record.replies_to:
            if key not in self._names and key not in names:
                names[key] = _Name(draft, "", None)
        self._names.update(names)
        self._renamed.update(names)

    def _text(self, arrival: Arrival) -> Text:
        record = arrival.record
        title, body = " ".join(storable(record.title).split()), storable(record.body)
        if len(title) > TITLE_LENGTH:
            title, body = f"{title[: TITLE_LENGTH - 1]}…", _joined(title, body)
        attached = "\n".join(f"{each.name}\n{each.text}".strip() for each in record.attachments)
        created = record.created_at or record.updated_at
        return Text(
            title=title or "(no title)",
            body=body,
            quoted=storable(record.quoted),
            attached=storable(attached),
            kind=record.kind,
            source=storable(arrival.source),
            file_name=Path(arrival.file.path).name if arrival.file and arrival.whole_file else "",
            author=record.author and storable(record.author),
            external_id=record.external_id and storable(record.external_id),
            labels=tuple(map(storable, record.labels)),
            fields={storable(key): storable(value) for key, value in record.fields.items()},
            created_at=clock.stamp(created) if created else self._now,
        )


def id_of(item: Draft | int) -> int:
    return item.item_id if isinstance(item, Draft) else item


def _keys(arrival: Arrival) -> list[str]:
    keys = [arrival.key, *arrival.record.replies_to]
    if arrival.replaces:
        keys.append(arrival.replaces)
    if arrival.record.kind == "alert":
        keys.append(_firing_key(arrival))
    return keys


def _firing_key(arrival: Arrival) -> str:
    return f"{arrival.key}@{arrival.digest}"


def _dated(record: Record) -> str | None:
    """What orders the versions of a record: an alert's start, or anything else's last update."""
    when = (record.fired_at or record.created_at) if record.kind == "alert" else record.updated_at
    return clock.stamp(when) if when else None


def _heading(message: Text) -> str:
    return f"--- {message.author or 'reply'}, {message.created_at} ---"


def _joined(first: str, second: str) -> str:
    return f"{first}\n\n{second}".strip()
