"""Gives each record its text, and the names by which it is found when it arrives again.

| Key                      | Leads to                             | Its digest is        |
|--------------------------|--------------------------------------|----------------------|
| url: alert: split:       | one item, for certain                | the latest record's  |
| jira: id: text:          | items that identity.py has to weigh  | that, or - if passed |
| was: alert:…@            | a version or notice; see series.py   | that record's        |
| ~ tag: re: awaited:      | items that are worth comparing       | empty                |
| mail:                    | its thread, or one that awaits it    | the mail's, or empty |
"""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Literal

from triagedesk.core.base.credentials import Credential
from triagedesk.core.base.text import storable
from triagedesk.core.intake.differences import Echo
from triagedesk.core.intake.redaction import redacted
from triagedesk.core.readers.ids import KEY
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock
from triagedesk.storage.files import File
from triagedesk.storage.texts import Text

TITLE_LENGTH = 300
NO_TITLE = "(no title)"
TRACKED = ("ticket", "pull_request")
"""The kinds of record that a tracker holds, and edits."""
NOTES = ("document", "log")
INNER_IDS = ("Issue id", "id", "node_id", "sys_id")
"""Fields with a tracker's own id for a ticket, which outlasts a move."""
INFERRED = ("id:", "jira:")
"""How the keys begin that another ticket can have too."""


@dataclass(slots=True)
class Siblings:
    """The records that have been read from one file so far."""

    keys: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each key's first position, and the hash of its title there."""
    words: dict[int, str] = field(default_factory=dict)
    """The first key with each `words_of`."""
    notices: Counter[str] = field(default_factory=Counter)
    """How many notices of each alert it holds."""
    known: bool = False
    """One of them is an item that is already here, so this is no stranger's export."""


@dataclass(slots=True)
class Arrival:
    record: Record
    text: Text
    """Its `created_at` is empty if the record has no date."""
    key: str
    digest: str
    siblings: Siblings
    hints: list[str]
    source_by: Literal["operator", "record"] | None = None
    file: File | None = None
    repeat: int = 1
    """How many times its file has now held this very record."""
    credentials: Sequence[Credential] = ()
    """What the markers in its record and text stand for."""
    whole_file: bool = False
    replaces: str | None = None
    """The key that this record had when its file was last read, cut short or since edited."""
    misread: "Arrival | None" = None
    """What it was taken for when its file was last read, in another encoding."""
    label: tuple[str, str | None] | None = None
    """The type and owner that a tracker's history gives it."""
    sent_at: float = field(default_factory=time.time)
    """When its file was written, which is all that dates a notice with no time in it."""
    delivered: bool = True
    """It has come from its sender, and not in what may be a copy of an old file."""
    echo: Echo | None = None
    first_sync: bool = False
    """Its conversation goes back further than any export that brought its item."""

    @property
    def titled(self) -> bool:
        """False if its export has no titles, so that its own is only its body's first line."""
        return not self.record.stated or "title" in self.record.stated


def fingerprint(*parts: object, size: int = 12) -> str:
    joined = "\0".join(map(str, parts)).encode(errors="replace")
    return blake2b(joined, digest_size=size).hexdigest()


def digest_of(record: Record) -> str:
    attached = [(each.name, len(each.data)) for each in record.attachments]
    facts = sorted(record.fields.items()), record.labels, record.resolved, record.fired_at, attached
    said = [(each.body, each.at) for each in record.messages or ()]
    return fingerprint(record.title, record.body, record.quoted, record.created_at, facts, *said)


def words_of(text: Text, dated: bool) -> int:
    return hash((text.title, text.body, text.author, dated and text.created_at))


def keyed(
    records: Iterable[Record], source: str, named: str | None, file: File | None
) -> Iterator[Arrival]:
    """`source` stands for records that name none; `named` is one that the operator gave."""
    siblings = Siblings()
    repeats: Counter[str] = Counter()
    for position, record in enumerate(records, 1):
        # Its names are made of what it really says, so a changed key is a change.
        clean, credentials = redacted(record)
        scope = named or clean.source
        text, digest, repeat = _text(clean, scope or source), digest_of(record), 1
        title = hash(text.title)
        if record.global_id:
            key = record.global_id
            if record.kind == "alert":
                repeat = repeats[key + digest] = repeats[key + digest] + 1
                siblings.notices[key] += 1
        elif name := clean.external_id:
            key = f"jira:{name}" if KEY.fullmatch(name) else scoped(clean, text.source)
            # One id on two different rows of a file is no id, unless it dates them as versions.
            if siblings.keys.get(key, (0, title))[1] != title and not record.updated_at:
                key += f"~{fingerprint(record.title)}"
        else:
            words = record.title, record.body, record.quoted, record.created_at, record.author
            attached = [blake2b(each.data).digest() for each in record.attachments]
            key = f"text:{fingerprint(scope, *words, attached)}"
            repeat = repeats[key] = repeats[key] + 1
            key += f"~{repeat}" if repeat > 1 else ""
        if not record.is_comment:
            siblings.keys.setdefault(key, (position, title))
            siblings.words.setdefault(words_of(text, bool(record.created_at)), key)
        by: Literal["operator", "record"] | None = "record" if scope else None
        near = hints(text, bool(record.created_at))
        by = "operator" if named else by
        yield Arrival(clean, text, key, digest, siblings, near, by, file, repeat, credentials)


def redact_again(arrival: Arrival, known: Sequence[Credential]) -> bool:
    """Whether it had any of these. Its key and digest stay those of what it really says."""
    clean, found = redacted(arrival.record, known)
    if not (new := [each for each in found if each not in arrival.credentials]):
        return False
    text = replace(_text(clean, arrival.text.source), file_name=arrival.text.file_name)
    arrival.record, arrival.text, arrival.credentials = clean, text, [*arrival.credentials, *new]
    return True


def hints(text: Text, dated: bool) -> list[str]:
    """Keys that lead to a ticket whose id has changed, or that has none and was edited."""
    if text.kind not in TRACKED:
        return []
    born = text.created_at[: len("2024-05-31T12:00")] if dated else ""
    found = [(text.title, born)]
    if not text.external_id and (text.body or born):
        found.append((text.body or born, text.author or ""))
    inner = (text.fields[name] for name in INNER_IDS if name in text.fields)
    if KEY.fullmatch(text.external_id or "") and (inner_id := next(inner, None)):
        found.append((inner_id, born))
    return [f"~{fingerprint(*parts, size=8)}" for parts in found]


def scoped(record: Record, source: str) -> str:
    return f"id:{source.casefold()}:{record.section}#{record.external_id}"


def _text(record: Record, source: str) -> Text:
    title, body = " ".join(storable(record.title).split()), storable(record.body)
    if len(title) > TITLE_LENGTH:
        title, body = f"{title[: TITLE_LENGTH - 1]}…", joined(title, body)
    attached = "\n".join(f"{each.name}\n{each.text}".strip() for each in record.attachments)
    created = record.created_at or record.updated_at
    return Text(
        title=title or NO_TITLE,
        body=body,
        quoted=storable(record.quoted),
        attached=storable(attached),
        kind=record.kind,
        source=storable(source),
        author=record.author and storable(record.author),
        external_id=record.external_id and storable(record.external_id),
        labels=tuple(map(storable, record.labels)),
        fields={storable(key): storable(value) for key, value in record.fields.items()},
        created_at=clock.stamp(created) if created else "",
    )


def joined(first: str, second: str) -> str:
    """Both, unless the first holds the second."""
    return first if second in first else f"{first}\n\n{second}".strip()
