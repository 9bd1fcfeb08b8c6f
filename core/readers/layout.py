"""Finds which column or key plays which role, and makes a record of each row."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import comments, forms, limits
from triagedesk.core.readers.dates import Dates
from triagedesk.core.readers.ids import identify
from triagedesk.core.readers.read_errors import Unrecognised
from triagedesk.core.readers.records import Columns, Record
from triagedesk.core.readers.vocabulary import WORDS, all_folded, folded
from triagedesk.storage.messages import Message

USUAL = {role: all_folded(names) for role, names in WORDS["columns"].items()}
WEAK_TITLES = all_folded(WORDS["tables"]["weak_titles"])
# Rows wait in memory for a later date that tells day from month, but only so many of them.
_MOST_HELD = 10_000
PERSON = all_folded(WORDS["tables"]["person"])
_PULL_REQUEST = all_folded(WORDS["tables"]["pull_request"])
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")

Row = Sequence[str]
Places = Sequence[int]


class Layout:
    """The meaning of one header. A name that is repeated gathers all of its cells."""

    def __init__(self, header: Sequence[str], columns: Columns) -> None:
        limits.COLUMNS.check(len(header))
        self._names = [name.strip() or f"column {n}" for n, name in enumerate(header, 1)]
        self._places: dict[str, list[int]] = {}
        for place, name in enumerate(self._names):
            self._places.setdefault(folded(name) or name, []).append(place)

        named = {"title": columns.title, "body": columns.body, "id": columns.id}
        self._roles = {role: folded(name) for role, name in named.items() if name}
        if has_job_title(self._places):
            self._cast("title", ["subject"])
        for role, usual in USUAL.items():
            self._cast(role, usual)
        # In a list of tickets, a column called Comment is never the opening text.
        if (
            self._roles.get("body") in comments.COLUMNS
            and not columns.body
            and {"title", "id"} <= self._roles.keys()
        ):
            del self._roles["body"]
        # Beside a message, a column called Name is who wrote it.
        is_form = forms.is_form(header)
        of_a_person = is_form or not self._places.keys().isdisjoint(PERSON)
        if self._roles.get("body") in (None, "notes", "description"):
            self._cast("title", (key for key in WEAK_TITLES if key != "name" or not of_a_person))
        self._is_form = is_form and self._roles.keys().isdisjoint(("title", "body"))
        self._cast("author", (*PERSON, "name") if of_a_person else ())

        self._title, self._body, self._id, self._url, self._source = map(
            self._playing, ("title", "body", "id", "url", "source")
        )
        self._author, self._labels, self._created, self._updated = map(
            self._playing, ("author", "labels", "created", "updated")
        )
        # Zendesk, known by its requester, separates tags with spaces.
        spaced = self._roles.get("labels") == "tags" and "requester" in self._places
        self._label_separator = re.compile(r"[,;\s]" if spaced else r"[,;\n]")
        self._picked = [(name, self._places.get(folded(name), ())) for name in columns.pick]
        mapped = {key for role, key in self._roles.items() if role != "source"}
        spoken = frozenset() if self._is_form else comments.COLUMNS - mapped
        talk = {key: at for key, at in self._places.items() if key in spoken}
        self._talk = {self._names[places[0]]: places for places in talk.values()}
        self._comments = [place for places in talk.values() for place in places]
        self._fields = [
            (_field_name(self._names[places[0]]), places)
            for key, places in self._places.items()
            if key not in mapped and key not in talk
        ]
        self._stated = frozenset(
            [*(name for name, _ in self._fields), *self._roles.keys() & {"title", "body", "labels"}]
        )
        self._shown_roles = {
            role: self._names[places[0]] for role in USUAL if (places := self._playing(role))
        }
        self._pull = [at for key in _PULL_REQUEST for at in self._places.get(key, ())]

    @property
    def has_text(self) -> bool:
        return bool(self._title or self._body or self._is_form)

    def has_text_in(self, row: Row) -> bool:
        places = (self._title, self._body, *(at for _, at in self._fields if self._is_form))
        return any(_cell(row, each) for each in places)

    def _cast(self, role: str, usual: Iterable[str]) -> None:
        free = (key for key in usual if key in self._places and key not in self._roles.values())
        if role not in self._roles and (key := next(free, None)):
            self._roles[role] = key

    def _playing(self, role: str) -> Places:
        return self._places.get(self._roles.get(role, ""), ())

    def has_ambiguous_date(self, row: Row, dates: Dates) -> bool:
        created = dates.is_ambiguous(_cell(row, self._created))
        updated = dates.is_ambiguous(_cell(row, self._updated))
        return (created or updated) and dates.day_first is None

    def record(self, row: Row, dates: Dates) -> Record:
        """The row must be at least as long as the header."""
        fields = {name: value for name, places in self._fields if (value := _cell(row, places))}
        for place in range(len(self._names), len(row)):
            if value := row[place].strip():
                fields[f"column {place + 1}"] = value
        record = Record(
            _cell(row, self._title),
            _cell(row, self._body),
            source=_cell(row, self._source) or None,
            author=_cell(row, self._author) or None,
            url=_cell(row, self._url) or None,
            fields=fields,
            stated=self._stated,
            roles=self._shown_roles,
        )
        if self._is_form:
            record.title, record.body = forms.told(fields)
        if self._comments:
            self._add_comments(record, row, dates)
        if self._pull and _cell(row, self._pull) not in ("", "false"):
            record.kind = "pull_request"
        if created := _cell(row, self._created):
            record.created_at = dates.parse(created)
            if not record.created_at:
                fields[self._names[self._created[0]]] = created
        if updated := _cell(row, self._updated):
            record.updated_at = dates.parse(updated)
            if not record.updated_at:
                fields[self._names[self._updated[0]]] = updated
        if labels := _cell(row, self._labels):
            parts = map(str.strip, self._label_separator.split(_unbracketed(labels)))
            record.labels = tuple(dict.fromkeys(filter(None, parts)))
        if self._picked:
            record.picked = {name: _cell(row, places) for name, places in self._picked}
        identify(record, _cell(row, self._id), self._roles.get("id", ""))
        return record

    def _add_comments(self, record: Record, row: Row, dates: Dates) -> None:
        cells = {place: row[place].strip() for place in self._comments}
        if len(cells) == 1 and (count := cells[self._comments[0]]).isdecimal():
            record.fields[self._names[self._comments[0]]] = count  # it only says how many
        else:
            found = (each for cell in cells.values() for each in comments.in_cell(cell, dates))
            record.messages = tuple(found)
            record.with_comments = lambda: (
                record.fields
                | {name: cell for name, at in self._talk.items() if (cell := _cell(row, at))}
            )


def has_job_title(names: Collection[str]) -> bool:
    """A help desk lists a ticket's Subject beside the name and Title of whoever sent it."""
    return "subject" in names and "title" in names and any(name in names for name in PERSON)


def _unbracketed(cell: str) -> str:
    """A script that writes a list into a cell leaves it as `['bug', 'ui']`."""
    if cell[0] == "[" and cell[-1] == "]" and not _QUOTED.sub("", cell[1:-1]).strip(", "):
        return ",".join(each[1:-1] for each in _QUOTED.findall(cell))
    return cell


def _field_name(name: str) -> str:
    """Jira's API says `fields.priority.name` for the column that its CSV calls Priority."""
    if name.startswith("fields."):
        return name.removeprefix("fields.").removesuffix(".name")
    return name


def _cell(row: Row, places: Places) -> str:
    if len(places) == 1:
        return row[places[0]].strip()
    if not places:
        return ""
    values = [value for place in places if (value := row[place].strip())]
    are_prose = any(len(value) > 40 or "\n" in value for value in values)
    return ("\n\n" if are_prose else ", ").join(values)


@lru_cache(maxsize=256)
def layout_of(header: tuple[str, ...], columns: Columns) -> Layout:
    return Layout(header, columns)


def require_columns(header: Sequence[str], columns: Columns) -> None:
    """Fails unless the header has what the operator named, and something to make a title of."""
    present = set(all_folded(header))
    for name in (columns.title, columns.body, columns.id, *columns.pick):
        if name and folded(name) not in present:
            raise InputError(f'no column "{name}" among {_listed(header)}; name one of those')
    if not layout_of(tuple(header), columns).has_text:
        raise Unrecognised(f"no title column among {_listed(header)}; name one with --title")


def _listed(header: Sequence[str]) -> str:
    names = list(dict.fromkeys(name.strip()[:40] for name in header if name.strip()))
    return '"' + ", ".join(names[:30]) + (', …"' if len(names) > 30 else '"')


class LaidRow(NamedTuple):
    """A row, with any comments that were taken out of it."""

    layout: Layout
    row: Row
    messages: tuple[Message, ...] | None = None
    whole: "Callable[[], LaidRow] | None" = None
    """Gives the row as it was before that."""
    shape: str = ""

    def record(self, dates: Dates) -> Record:
        record = self.layout.record(self.row, dates)
        if self.shape:  # whose keys are our own, and would tell an operator nothing
            record.read_as, record.roles = self.shape, {}
        if self.messages is not None:
            record.messages = (*self.messages, *(record.messages or ()))
        if whole := self.whole:
            record.with_comments = lambda: whole().record(dates).fields
        return record


def records(rows: Iterable[LaidRow | Record], columns: Columns) -> Iterator[Record]:
    """A record for each row, in order. Records that need no layout pass through."""
    dates = Dates(columns.day_first)
    held: list[LaidRow] = []
    for entry in rows:
        if isinstance(entry, Record):
            yield entry
            continue
        ambiguous = dates.day_first is None and entry.layout.has_ambiguous_date(entry.row, dates)
        if (ambiguous or held) and dates.day_first is None and len(held) < _MOST_HELD:
            held.append(entry)
            continue
        yield from (earlier.record(dates) for earlier in held)
        held.clear()
        yield entry.record(dates)
    yield from (earlier.record(dates) for earlier in held)
