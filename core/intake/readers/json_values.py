"""JSON: one object, an array, an envelope around an array, or several of these in a row."""

import re
from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import IO, Any

import ijson

from triagedesk.core.errors import InputError
from triagedesk.core.intake import limits
from triagedesk.core.intake.readers import objects
from triagedesk.core.intake.readers.input import Input
from triagedesk.core.intake.records import Record

Events = Iterator[tuple[str, Any]]

# An array this long holds the records whatever surrounds it, so the rest of it is streamed.
_LONG_ARRAY = 1000
_ESCAPES = re.compile(r"\\(?:\\|u[dD](?:[89abAB]..\\u[dD][c-fC-F]..|([89a-fA-F]..)))")
_PAIR = len(r"\ud83d\ude00")
_BUFFER = 512 * 1024


def read(file: Input) -> Iterator[Record]:
    failures: list[InputError] = []
    with file.text() as text:
        yield from objects.records(_until_broken(text, failures), file.columns)
    if failures:
        raise failures[0]


def _until_broken(text: IO[str], failures: list[InputError]) -> Iterator[Any]:
    events = ijson.basic_parse(
        _Utf8(text), multiple_values=True, allow_comments=True, buf_size=_BUFFER
    )
    try:
        yield from _top_level(events)
    except ijson.JSONError as error:
        message = error.args[0]
        message = message.decode(errors="replace") if isinstance(message, bytes) else message
        cause, near, *_ = (*map(str.strip, message.splitlines()), "")
        where = f" near {near}" if near else ""
        failures.append(
            InputError(f"is not valid JSON ({cause.rstrip('.')}){where}; correct or copy it again")
        )


class _Utf8:
    """ijson reads only UTF-8, and PowerShell writes UTF-16."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size)
        while "\\" in chunk[-_PAIR:] and size and (more := self._text.read(_PAIR)):
            chunk += more
        # A tracker that cuts a text inside an emoji leaves half of a pair, which ijson refuses.
        return _ESCAPES.sub(lambda found: "\ufffd" if found[1] else found[0], chunk).encode()


def _top_level(events: Events) -> Iterator[Any]:
    for event, scalar in events:
        if event == "start_array":
            yield from _elements(events, 1)
        elif event == "start_map":
            whole = yield from _envelope(events, 1)
            yield whole
        else:
            yield scalar


def _envelope(events: Events, depth: int) -> Generator[Any, None, dict[str, Any] | None]:
    """Returns the object, unless it wraps a long array of records: those it yields instead."""
    limits.NESTING.check(depth)
    members: dict[str, Any] = {}
    streamed = False
    while (key := next(events)[1]) is not None:
        event, scalar = next(events)
        if event == "start_map":
            members[key] = yield from _envelope(events, depth + 1)
            streamed |= members[key] is None
        elif event == "start_array":
            elements = _elements(events, depth + 1)
            members[key] = first = list(islice(elements, _LONG_ARRAY))
            if len(first) == _LONG_ARRAY and objects.holds_records(key, first[0]):
                streamed = True
                yield from chain(first, elements)
            else:
                first += _bounded(elements)
        else:
            members[key] = scalar
        limits.COLUMNS.check(len(members))
    return None if streamed else members


def _bounded(elements: Iterator[Any]) -> list[Any]:
    held = list(islice(elements, limits.COLUMNS.most + 1))
    limits.COLUMNS.check(len(held))
    return held


def _elements(events: Events, depth: int) -> Iterator[Any]:
    for event, scalar in events:
        if event == "end_array":
            return
        yield _value(event, scalar, events, depth)


def _value(event: str, scalar: Any, events: Events, depth: int) -> Any:
    if event not in ("start_array", "start_map"):
        return scalar
    limits.NESTING.check(depth + 1)
    if event == "start_array":
        return _bounded(_elements(events, depth + 1))
    members = {}
    while (key := next(events)[1]) is not None:
        members[key] = _value(*next(events), events, depth + 1)
    return members
