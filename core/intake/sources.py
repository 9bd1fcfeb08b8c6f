"""Names the source of a file whose records do not."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from triagedesk.core.base.credentials import redact
from triagedesk.core.intake import comparing
from triagedesk.core.intake.comparing import Agreement
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock, items, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item

_VERSION_MARKS = re.compile(
    r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[T_ -]?\d\d(?:[-_.:]?\d\d){1,2}Z?(?:[+-]\d{4})?)?"
    r"| \(\d+\)$|[-_ ]+(?:copy|new|old|final|latest|updated)$",
    re.IGNORECASE,
)
_PERSUASIVE = 3
"""How many of a source's tickets a file of another name must repeat."""


def source_of(store: Store, path: Path, inbox: Path, head: Sequence[Record]) -> str:
    """The file's name without dates and the like, unless its first records say otherwise.

    A file that repeats another source's tickets is a newer export of it, and one that contradicts
    all of its namesake's is not.
    """
    folder = path.parent.relative_to(inbox) if path.is_relative_to(inbox) else Path()
    rows = {each.external_id: each for each in head if each.external_id and not each.source}
    rows = {name: each for name, each in rows.items() if each.kind != "mail"}
    place = "inbox" if path.is_relative_to(inbox) else path.parent.name or path.name
    place = redact(str(folder) if folder.name else place)
    if not rows and len(head) == 1:
        return place
    stem = _VERSION_MARKS.sub("", redact(path.stem)).strip("-_. ")
    name = redact(str(folder / stem)) if stem else place
    shared: dict[str, list[Item]] = {}
    for item in items.with_external_ids(store, rows) if rows else ():
        if item.external_id in rows and not item.source_by:
            shared.setdefault(item.source, []).append(item)
    names = [name, redact(str(Path(path.parent.name, name)))]
    names += (f"{name} ({n})" for n in range(2, len(shared) + 3))
    titled = {each.title: each for each in head}
    repeated = {source: _repeated(store, held, titled) for source, held in shared.items()}
    for source in sorted(shared, key=lambda each: (-repeated[each], each != name)):
        needed = 1 if source in names else max(_PERSUASIVE, len(shared[source]) // 2 + 1)
        if repeated[source] >= needed:
            return source
    pairs = [(item.title, rows[item.external_id or ""].title) for item in shared.get(name, ())]
    if len(pairs) < 2 or any(comparing.of_texts(*pair) >= Agreement.ALIKE for pair in pairs):
        return name
    return next(each for each in names if each not in shared)


def _repeated(store: Store, held: list[Item], titled: Mapping[str, Record]) -> int:
    """Repositories share titles such as "Update README", so a date or a body must not differ."""
    held = [item for item in held if item.title in titled]
    stored, count = texts.get_many(store, (item.id for item in held)), 0
    for item in held:
        old, new = stored[item.id], titled[item.title]
        if item.dated and new.created_at:
            count += comparing.of_moments(old.created_at, clock.stamp(new.created_at)) > 0
        else:
            count += not (old.body and new.body) or comparing.of_texts(old.body, new.body) > 0
    return count
