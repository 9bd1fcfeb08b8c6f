"""JSON: one object, an array, an envelope around an array, or several of these in a row."""

import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

import ijson

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import envelopes, limits, objects
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.objects import Element
from triagedesk.core.readers.records import Columns, Record

Events = Iterator[tuple[str, Any]]

# An array this long holds the records whatever surrounds it, so the rest of it is streamed.
_LONG_ARRAY = 1000
_ESCAPE = re.compile(
    r"(?is)\\(?:(?P<unfinished>.{0,10}\Z)|\\|ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..))"
)
_WORD = re.compile(r"""[^\s"':,{}\[\]]+""")
_PLAIN = re.compile(r"[A-Z]?[a-z_]{0,14}[.!?]?|-?[\d.]{1,5}|NaN|\W{1,3}")
_OPENERS = ("start_array", "start_map")
TOO_LARGE = "a number of over 4,000 digits; shorten it"
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_TOO_LONG = b"0" * 4001
_BUFFER = 512 * 1024


def read(file: Input) -> Iterator[Record]:
    failures: list[InputError] = []
    with file.text() as text:
        yield from objects.records(_until_broken(text, file.columns, failures), file.columns)
    if failures:
        raise failures[0]


def _until_broken(text: IO[str], columns: Columns, failures: list[InputError]) -> Iterator[Any]:
    events = ijson.basic_parse(
        _Utf8(text), multiple_values=True, allow_comments=True, buf_size=_BUFFER
    )
    try:
        yield from _top_level(events, is_streamed=columns.records is None)
    except ArithmeticError:
        failures.append(InputError(f"has {TOO_LARGE}"))
    except ijson.JSONError as error:
        message = error.args[0]
        message = message.decode(errors="replace") if isinstance(message, bytes) else message
        cause, near, *_ = (*map(str.strip, message.splitlines()), "")
        where = f" near {_WORD.sub(_if_plain, near)}" if near else ""
        failures.append(
            InputError(f"is not valid JSON ({cause.rstrip('.')}){where}; correct or copy it again")
        )


def _if_plain(word: re.Match[str]) -> str:
    """The parser's excerpt may cut a credential or its label short, and then no rule knows it."""
    return word[0] if _PLAIN.fullmatch(word[0]) else "…"


class _Utf8:
    """The text as ijson needs it: in UTF-8, and without halves of surrogate pairs.

    PowerShell writes UTF-16, and a tracker that cuts a text inside an emoji leaves such a half.
    """

    def __init__(self, text: IO[str]) -> None:
        self._text, self._held_back, self._zeros = text, "", b""

    def read(self, size: int) -> bytes:
        more = self._text.read(size)
        chunk, self._held_back = self._held_back + more, ""
        if chunk and len(more) < size:
            chunk += " " * 12  # the end of the file, where nothing may be held back
        data = _ESCAPE.sub(self._mended, chunk).encode()
        # Python refuses to make an integer of so many digits, and ijson then crashes the process.
        zeros = self._zeros[-len(_TOO_LONG) :] + data.translate(_ZEROS)
        if _TOO_LONG in zeros:
            raise OverflowError
        self._zeros = zeros
        return data

    def _mended(self, escape: re.Match[str]) -> str:
        if escape.lastgroup == "unfinished":
            self._held_back = escape[0]
            return ""
        return "\ufffd" if escape.lastgroup == "half" else escape[0]


def _top_level(events: Events, is_streamed: bool) -> Iterator[Any]:
    for event, scalar in events:
        if event == "start_array":
            yield from map(Element, _elements(events, 1))
        elif event == "start_map" and is_streamed:
            whole = yield from _envelope(events, 1)
            yield whole
        else:
            yield _value(event, scalar, events, 0)


def _envelope(events: Events, depth: int) -> Generator[Any, None, dict[str, Any] | None]:
    """Returns the object, unless it wraps a long array of records: those it yields instead."""
    limits.NESTING.check(depth)
    members: dict[str, Any] = {}
    streamed = False
    sample: dict[str, Any] = {}
    while (key := next(events)[1]) is not None:
        event, scalar = next(events)
        if event == "start_map":
            members[key] = yield from _envelope(events, depth + 1)
            streamed |= members[key] is None
        elif event == "start_array":
            elements = _elements(events, depth + 1)
            members[key] = first = list(islice(elements, _LONG_ARRAY))
            if len(first) == _LONG_ARRAY and envelopes.holds_records(key, first[0]):
                del members[key]
                streamed = True
                if key == "alerts":  # one stays with the envelope, which may say that it was cut
                    sample = {key: [first.pop(0)]}
                yield from map(Element, chain(_held_records(members), first, elements))
            else:
                first += _bounded(elements)
        else:
            members[key] = scalar
        limits.COLUMNS.check(len(members))
    if not streamed:
        return members
    yield from map(Element, _held_records(members))
    if sample:
        yield members | sample
    return None


def _held_records(members: dict[str, Any]) -> Iterator[Any]:
    """Takes out the short arrays beside one that is streamed, which would be lost with it."""
    for key, value in list(members.items()):
        if isinstance(value, list) and value and envelopes.holds_records(key, value[0]):
            yield from members.pop(key)


def _bounded(elements: Iterator[Any]) -> list[Any]:
    held = list(islice(elements, limits.ELEMENTS.most + 1))
    limits.ELEMENTS.check(len(held))
    return held


def _elements(events: Events, depth: int) -> Iterator[Any]:
    """One that is past a limit is skipped, and its refusal stands in its place."""
    for event, scalar in events:
        if event == "end_array":
            return
        try:
            yield _value(event, scalar, events, depth)
        except limits.OverLimit as refusal:
            yield refusal


def _value(event: str, scalar: Any, events: Events, depth: int) -> Any:
    """Past a limit, it reads on to the value's end before it raises."""
    if event not in _OPENERS:
        return scalar
    try:
        limits.NESTING.check(depth + 1)
        if event == "start_map":
            members = {}
            while (key := next(events)[1]) is not None:
                members[key] = _value(*next(events), events, depth + 1)
            return members
        elements: list[Any] = []
        while (pair := next(events))[0] != "end_array":
            elements.append(_value(*pair, events, depth + 1))
            limits.ELEMENTS.check(len(elements))
        return elements
    except limits.OverLimit:
        unclosed = 1
        with suppress(ijson.JSONError, StopIteration):  # the limit is the first thing to mend
            while unclosed:
                event = next(events)[0]
                unclosed += (event in _OPENERS) - event.startswith("end_")
        raise
