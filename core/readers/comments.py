"""Finds a ticket's comments, in a JSON object or in the cells of a table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from triagedesk.core.base.errors import InputError
from triagedesk.core.base.text import printable, storable
from triagedesk.core.readers import ids
from triagedesk.core.readers.dates import Dates
from triagedesk.core.readers.flattening import words
from triagedesk.core.readers.records import Record
from triagedesk.core.readers.vocabulary import WORDS, all_folded, folded
from triagedesk.storage import clock
from triagedesk.storage.messages import Message

_KEYS = WORDS["comments"]
COLUMNS = frozenset(all_folded(_KEYS["columns"]))
_LISTS, _BODIES = frozenset(_KEYS["lists"]), frozenset(_KEYS["body"])
_JIRA_CELL = re.compile(r"([^;\n]{6,40});([^;\n]{0,120});(.*)", re.DOTALL)
_JOURNAL_ENTRY = re.compile(
    r"(?m)^(\d[\d/.-]{7,9} \d\d?:\d\d\S*(?: [AP]M)?) - (.+?) \([\w ]+\)\r?$"
)
"""ServiceNow keeps all of a ticket's comments in one cell, each under such a line."""


def taken_from(ticket: dict[str, Any]) -> tuple[dict[str, Any], tuple[Message, ...] | None]:
    """The rest of a ticket's object, and its comments: None if it does not hold them."""
    rest, found = dict(ticket), None
    if isinstance(ticket.get("fields"), dict):
        rest["fields"], found = taken_from(ticket["fields"])
    for key in sorted(_LISTS.intersection(ticket)):
        if (entries := _entries(rest[key])) is None:
            continue
        found = (*(found or ()), *filter(None, (_message(each) for each in entries)))
        # What has no key that we know a body by stays, to become fields.
        rest[key] = [e for e in entries if isinstance(e, dict) and _BODIES.isdisjoint(e)]
        if not rest[key]:
            del rest[key]
    return rest, () if found is None and ticket.get("comments") == 0 else found


def alone(value: dict[str, Any]) -> Record | None:
    """A comment that is listed apart from its ticket, which it names by URL or by number."""
    url = value.get("issue_url") or value.get("pull_request_url")
    number = (
        value.get("noteable_iid")
        or value.get("comment_on")
        or ("creator" in value and "text" in value and value.get("bug_id"))
    )
    if not (url or number) or "title" in value or not (message := _message(value)):
        return None
    record = Record("", messages=(message,), is_comment=True)
    if number:
        record.external_id = words(number)
        record.kind = "pull_request" if value.get("noteable_type") == "MergeRequest" else "ticket"
        record.fields = {"project_id": words(value["project_id"])} if "project_id" in value else {}
    else:
        ids.identify_by_url(record, words(url))
    record.title = f"Comments on {record.source or ''}#{record.external_id}"
    return record if record.external_id else None


def in_cell(cell: str, dates: Dates) -> Iterator[Message]:
    """Jira's `time;author;text`, ServiceNow's journal, or else the text alone."""
    entries: list[tuple[str | None, str, str]]
    if (jira := _JIRA_CELL.fullmatch(cell)) and (at := _time(jira[1], dates)):
        entries = [(at, jira[2], jira[3])]
    else:
        first, *rest = _JOURNAL_ENTRY.split(cell)
        journal = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
        entries = [
            (None, "", first),
            *[(_time(t, dates), who, said) for t, who, said in journal][::-1],
        ]
    for at, author, said in entries:
        if body := _tidy(said):
            yield Message(body, author or None, at)


def is_field(name: str) -> bool:
    """Whether a column or a dotted key is part of a conversation."""
    holder, dot, _ = name.partition(".")
    return folded(name) in COLUMNS or bool(dot and holder in _LISTS)


def holds_words(name: str) -> bool:
    return folded(name) in COLUMNS or name.rpartition(".")[2] in _KEYS["body"]


def _entries(value: Any) -> list[Any] | None:
    if isinstance(value, dict):
        return next((_entries(value[key]) for key in _KEYS["wrappers"] if key in value), None)
    if not isinstance(value, list):
        return None
    return [each.get("node", each) if isinstance(each, dict) else each for each in value]


def _message(entry: Any) -> Message | None:
    entry = entry if isinstance(entry, dict) else {"body": entry}
    if not (body := _tidy(words(_first(entry, "body")))):
        return None
    author = _first(entry, "author")
    about = author if isinstance(author, dict) else {}
    name = words(_first(about, "name") if about else author)
    flags = (each.get(key) for each in (entry, about) for key in _KEYS["automatic"])
    return Message(
        body,
        storable(name) or None,
        _time(words(_first(entry, "at")), Dates()),
        words(entry.get("id")) or None,
        automatic=any(flag in (True, "true", "Bot", "bot", "app") for flag in flags),
    )


def _first(entry: dict[str, Any], role: str) -> Any:
    return next((entry[key] for key in _KEYS[role] if entry.get(key)), None)


def _time(text: str, dates: Dates) -> str | None:
    with suppress(InputError):  # a time that could be read two ways is left out, and not guessed
        if moment := dates.parse(text):
            return clock.stamp(moment)
    return None


def _tidy(text: str) -> str:
    return (printable(text) if "\r" in text or "\x1b" in text or "\0" in text else text).strip()
