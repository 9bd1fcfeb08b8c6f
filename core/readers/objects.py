"""Makes records of JSON values."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import alerts, comments, layout, shapes
from triagedesk.core.readers.envelopes import Finder
from triagedesk.core.readers.flattening import Pairs, flattened
from triagedesk.core.readers.layout import LaidRow, Layout, Row, layout_of
from triagedesk.core.readers.read_errors import Faults, Unrecognised
from triagedesk.core.readers.records import Columns, Record
from triagedesk.core.readers.shapes import Object
from triagedesk.storage.messages import Message

# Objects leave out empty keys, so a key is only missing when this many of them lack it.
_SAMPLE = 200


class Element(NamedTuple):
    """A value from a list that is being streamed. Any other stands alone."""

    value: Any


class _Flat(NamedTuple):
    pairs: Pairs
    messages: tuple[Message, ...] | None
    whole: Object
    shape: str


def records(values: Iterable[Any], columns: Columns) -> Iterator[Record]:
    finder, faults = Finder(columns), Faults("record")

    def candidates() -> Iterator[Any]:
        for value in values:
            try:
                if columns.records is None:
                    _require_no_disguise(value)
                if isinstance(value, Element):
                    yield from finder.in_element(value.value)
                else:
                    yield from finder.in_document(value)
            except InputError as error:
                yield error

    def found() -> Iterator[Record | _Flat]:
        for number, value in enumerate(candidates(), 1):
            try:
                yield from _taken_apart(value)
            except InputError as error:
                faults.add(error, f"record {number}" if number > 1 else "")

    yield from layout.records(_rows(found(), columns), columns)
    faults.report()


def _require_no_disguise(value: Any) -> None:
    """A list of texts gives an item for each, and these two would pass for such texts."""
    if isinstance(value, str) and value.startswith(('{"', '[{"')):
        raise Unrecognised("is JSON inside a quoted text; unquote it, as jq -r does")
    row = value.value if isinstance(value, Element) else value
    if isinstance(row, list) and row[1:] and not any(isinstance(e, dict | list) for e in row):
        raise Unrecognised("has rows with no keys; give a list of objects, or save it as CSV")


def _taken_apart(value: Any) -> Iterator[Record | _Flat]:
    if isinstance(value, InputError):  # in the place of a value that could not be read
        raise value
    if isinstance(value, str):
        value = {"text": value}
    if not isinstance(value, dict):
        raise Unrecognised("has a bare number or truth value; give a list of objects or of texts")
    if alert := alerts.shape_of(value):
        yield alert(dict(_gathered(flattened(value))))
        return
    shape = shapes.shape_of(value)
    for each in shapes.rewritten(value, shape) if shape else [value]:
        if comment := comments.alone(each):
            yield comment
            continue
        rest, messages = comments.taken_from(each)
        if pairs := flattened(rest):
            yield _Flat(pairs, messages, each, shape["name"] if shape else "")


def _rows(found: Iterator[Record | _Flat], columns: Columns) -> Iterator[LaidRow | Record]:
    sample = list(islice(found, _SAMPLE))
    keys = {key: None for each in sample if isinstance(each, _Flat) for key, _ in each.pairs}
    if keys:
        layout.require_columns(list(keys), columns)
    for each in chain(sample, found):
        if isinstance(each, Record):
            yield each
            continue
        whole = partial(_laid_whole, each.whole, columns) if each.messages else None
        yield LaidRow(*_laid(each.pairs, columns), each.messages, whole, each.shape)


def _laid(pairs: Pairs, columns: Columns) -> tuple[Layout, Row]:
    """One that lacks the text that its neighbours have shows its keys, and is not lost."""
    header, row = zip(*pairs, strict=True)
    if (meaning := layout_of(header, columns)).has_text:
        return meaning, row
    listed = "\n".join(f"{key}: {value}" for key, value in pairs)
    return layout_of((*header, columns.body or "body"), columns), (*row, listed)


def _laid_whole(value: Object, columns: Columns) -> LaidRow:
    return LaidRow(*_laid(flattened(value), columns))


def _gathered(pairs: Pairs) -> Iterator[tuple[str, str]]:
    values: dict[str, list[str]] = {}
    for key, value in pairs:
        if value:
            values.setdefault(key, []).append(value)
    return ((key, ", ".join(each)) for key, each in values.items())
