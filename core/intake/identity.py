"""Gives each record the key by which it is recognised when it arrives again."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from hashlib import blake2b
from pathlib import Path

from rapidfuzz import fuzz

from triagedesk.core.readers.records import Record
from triagedesk.storage import clock, identities, items, purges, texts
from triagedesk.storage import files as stored_files
from triagedesk.storage.driver import Store
from triagedesk.storage.files import File
from triagedesk.storage.identities import Identity
from triagedesk.storage.items import Item

Pair = tuple[Item, Record]
"""A stored item, and a record that has its id."""

ALIKE = 60
"""rapidfuzz's ratio from which one text counts as an edit of another. Strangers score about 40."""

_MINUTE = len("2024-05-31T12:00")  # a CSV export has no seconds
_VERSION_MARKS = re.compile(
    r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[T_ -]?\d\d(?:[-_.:]?\d\d){1,2}Z?(?:[+-]\d{4})?)?"
    r"| \(\d+\)$|[-_ ]+(?:copy|new|old|final|latest|updated)$",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Arrival:
    record: Record
    key: str
    digest: str
    source: str
    file: File | None = None
    guessed: bool = False
    """Nothing but its file's name says which source its bare id belongs to."""
    whole_file: bool = False
    replaces: str | None = None
    """The key that this record had when its file was last read, cut short or since edited."""
    label: tuple[str, str | None] | None = None
    """The type and owner that a tracker's history gives it."""


def fingerprint(*parts: object) -> str:
    joined = "\0".join(map(str, parts)).encode(errors="replace")
    return blake2b(joined, digest_size=12).hexdigest()


def digest_of(record: Record) -> str:
    attached = [(each.name, len(each.data)) for each in record.attachments]
    facts = sorted(record.fields.items()), record.labels, record.resolved, record.fired_at, attached
    return fingerprint(record.title, record.body, record.quoted, record.created_at, facts)


def keyed(
    records: Iterable[Record], source: str, named: str | None, file: File | None
) -> Iterator[Arrival]:
    """`source` stands for records that name none; `named` is one that the operator gave."""
    titles: dict[int, int] = {}
    repeats: Counter[str] = Counter()
    for record in records:
        scope = named or record.source
        if record.global_id:
            key = record.global_id
        elif record.external_id:
            key = f"id:{(scope or source).casefold()}:{record.section}#{record.external_id}"
            # One id on two different rows of a file is no id, unless it dates them as versions.
            title = hash(record.title)
            if titles.setdefault(hash(key), title) != title and not record.updated_at:
                key += f"~{fingerprint(record.title)}"
        else:
            words = record.title, record.body, record.quoted, record.created_at, record.author
            attached = [blake2b(each.data).digest() for each in record.attachments]
            key = f"text:{fingerprint(scope, *words, attached)}"
            repeats[key] += 1
            if repeats[key] > 1:
                key += f"~{repeats[key]}"
        guessed = bool(file and not scope and not record.global_id and not record.section)
        yield Arrival(record, key, digest_of(record), scope or source, file, guessed)


def source_of(store: Store, path: Path, inbox: Path, head: Sequence[Record]) -> str:
    """The source of a file that names none, which scopes its bare ids.

    It is the file's name without dates and the like. But names mislead both ways, so the first
    records are compared with the items that have their ids: a file that repeats another source's
    records is a newer export of it, and one that contradicts its namesake's is not.
    """
    folder = path.parent.relative_to(inbox) if path.is_relative_to(inbox) else Path()
    bare = {each.external_id: each for each in head if each.external_id and not each.global_id}
    bare = {name: each for name, each in bare.items() if not each.source}
    if not bare and len(head) == 1:
        place = "inbox" if path.is_relative_to(inbox) else path.parent.name or path.name
        return str(folder) if folder.name else place
    name = str(folder / (_VERSION_MARKS.sub("", path.stem).strip("-_. ") or path.stem))
    pairs: dict[str, list[Pair]] = {}
    for item in items.with_external_ids(store, bare) if bare else ():
        if item.external_id in bare:
            pairs.setdefault(item.source, []).append((item, bare[item.external_id]))
    candidates = [name, str(Path(path.parent.name, name))]
    candidates += (f"{name} ({n})" for n in range(2, len(pairs) + 3))
    for source, known in sorted(pairs.items(), key=lambda pair: pair[0] != name):
        if _continues(store, known, namesake=re.sub(r" \(\d+\)$", "", source) in candidates):
            return source
    if name in pairs and len(pairs[name]) < 3 and _is_edit(store, pairs[name], path):
        return name
    return next(each for each in candidates if each not in pairs)


def _continues(store: Store, known: list[Pair], namesake: bool) -> bool:
    """Repositories share titles such as "Update README", so dates or bodies must agree too."""
    titled = [(item, record) for item, record in known if item.title == record.title]
    dated = sum(_same_date(*pair) for pair in titled)
    if 2 * dated > len(known) or (namesake and dated and all(_same_date(*p) for p in known)):
        return True
    stored = texts.get_many(store, (item.id for item, _ in titled))
    agreeing = 0
    for item, record in titled:
        old, new = stored[item.id].body, record.body
        if _created_apart(item, record):
            agreeing += namesake and old == new
        else:
            agreeing += namesake or _same_date(item, record) or not new or alike(old, new)
    return 2 * agreeing >= len(known) if namesake else agreeing >= 3 and 2 * agreeing > len(known)


def _is_edit(store: Store, known: list[Pair], path: Path) -> bool:
    """Whether records too few for a vote are their namesakes, rewritten."""
    earlier = stored_files.get(store, known[0][0].file_id)
    if not earlier or Path(earlier.path).parent != path.parent:
        return False
    stored = texts.get_many(store, (item.id for item, _ in known))
    for item, record in known:
        if alike(item.title, record.title) or _same_date(item, record):
            return True
        if record.body and alike(stored[item.id].body or item.title, record.body):
            return True
    # A file's name vouches for it, unless its dates say otherwise. A pipe has none.
    return path.is_absolute() and not any(_created_apart(*pair) for pair in known)


def _same_date(item: Item, record: Record) -> bool:
    return bool(record.created_at and clock.stamp(record.created_at) == item.created_at)


def _created_apart(item: Item, record: Record) -> bool:
    """By more than two exports differ that were saved in different time zones."""
    if not record.created_at or item.created_at == item.received_at:
        return False
    return abs(record.created_at - clock.moment(item.created_at)) > timedelta(days=1)


def set_apart(store: Store, arrivals: Iterable[Arrival], known: dict[str, Identity]) -> bool:
    """Gives its own key to each record that has only its number in common with an item.

    A source is guessed from a file's first records, and the numbers may only meet further down.
    """
    contested = [
        (each, known[each.key].item_id)
        for each in arrivals
        if each.guessed and each.key in known and each.digest != known[each.key].digest
    ]
    if not contested:
        return False
    stored = {item.id: item for item in items.get_many(store, {n for _, n in contested})}
    apart = [
        (each, each.record.created_at)
        for each, number in contested
        if stored[number].gate != purges.GATE
        if each.record.title != stored[number].title and each.replaces != each.key
        if each.record.created_at and _created_apart(stored[number], each.record)
    ]
    for each, created in apart:
        each.key += f"~{created.date()}"
    return bool(apart)


def twins(store: Store, strangers: Iterable[Arrival]) -> dict[str, Identity]:
    """By key, the tickets that are already here under another: same id, title and creation time.

    That happens where a source was guessed from a file's name, or an export has gained its URLs.
    """
    wanted = {
        (record.external_id, clock.stamp(record.created_at)[:_MINUTE], record.title): each
        for each in strangers
        if (record := each.record).external_id and record.created_at and record.kind == "ticket"
        if each.guessed or record.global_id
    }
    found = {}
    for item in items.with_external_ids(store, {name for name, _, _ in wanted}) if wanted else ():
        arrival = wanted.get((item.external_id or "", item.created_at[:_MINUTE], item.title))
        if arrival and (names := identities.of_item(store, item.id)):
            was_bare = all(each.key.startswith("id:") for each in names)
            if arrival.guessed or was_bare:
                found[arrival.key] = max(names, key=lambda each: each.updated_at or "")
    return found


def alike(old: str, new: str) -> bool:
    return new.startswith(old) or fuzz.ratio(old[:2000], new[:2000]) >= ALIKE
