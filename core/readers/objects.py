"""Makes records of JSON values: finds them inside envelopes, and flattens them into rows."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import alerts, comments, layout, limits
from triagedesk.core.readers.layout import USUAL, LaidRow, Layout, Row
from triagedesk.core.readers.read_errors import Faults
from triagedesk.core.readers.records import Columns, Record
from triagedesk.core.readers.vocabulary import WORDS, all_folded, folded
from triagedesk.storage.messages import Message

_COLLECTIONS = frozenset(WORDS["json"]["collections"])
_WRAPPERS = _COLLECTIONS | frozenset(WORDS["json"]["wrappers"])
_TITLES_IN_FIELDS = {"summary", "System.Title"}
_SURROGATE = re.compile("[\ud800-\udfff]")
# Objects leave out empty keys, so a key is only missing when this many of them lack it.
_SAMPLE = 200

Pairs = list[tuple[str, str]]
Flattened = tuple[Pairs, tuple[Message, ...] | None, dict[str, Any]]
"""A ticket's scalars, its comments, and the object that they came from."""


def records(values: Iterable[Any], columns: Columns) -> Iterator[Record]:
    named = all_folded(filter(None, (columns.title, columns.body)))
    texts = frozenset(named or (*USUAL["title"], *USUAL["body"]))
    faults = Faults("record")

    def found() -> Iterator[Record | Flattened]:
        each = (each for value in values for each in _unwrapped(value, texts))
        for number, value in enumerate(each, 1):
            try:
                if taken := _taken_apart(value):
                    yield taken
            except InputError as error:
                faults.add(error, f"record {number}")

    yield from layout.records(_rows(found(), columns), columns)
    faults.report()


def _taken_apart(value: Any) -> Record | Flattened | None:
    if isinstance(value, InputError):  # from the parser, in place of a value that it had to skip
        raise value
    if not isinstance(value, dict):
        value = {"text": value}
    if shape := alerts.shape_of(value):
        return shape(dict(_gathered(flattened(value))))
    if comment := comments.alone(value, _words):
        return comment
    rest, messages = comments.taken_from(value, _words)
    return (pairs, messages, value) if (pairs := flattened(rest)) else None


def _words(value: Any) -> str:
    return _scalar(_rich_text(value))


def holds_records(key: str, element: Any) -> bool:
    """Whether an array under this key, with this element, is an export and not a record's list."""
    if not isinstance(element, dict):
        return False
    return (
        key in _WRAPPERS or "issue_url" in element or _is_record(element, frozenset(USUAL["title"]))
    )


def _rows(found: Iterator[Record | Flattened], columns: Columns) -> Iterator[LaidRow | Record]:
    sample = list(islice(found, _SAMPLE))
    keys = {key: None for each in sample if isinstance(each, tuple) for key, _ in each[0]}
    if keys and (len(sample) > 1 or columns.title or columns.body or columns.id or columns.pick):
        layout.require_columns(list(keys), columns)
    for each in chain(sample, found):
        if isinstance(each, Record):
            yield each
            continue
        pairs, messages, value = each
        whole = partial(_laid_whole, value, columns) if messages else None
        yield LaidRow(*_laid(pairs, columns), messages, whole)


def _laid(pairs: Pairs, columns: Columns) -> tuple[Layout, Row]:
    header, row = zip(*pairs, strict=True)
    if (meaning := layout_of(header, columns)).has_text:
        return meaning, row
    listed = "\n".join(f"{key}: {value}" for key, value in pairs)
    return layout_of((*header, columns.body or "body"), columns), (*row, listed)


def _laid_whole(value: dict[str, Any], columns: Columns) -> LaidRow:
    return LaidRow(*_laid(flattened(value), columns))


@lru_cache(maxsize=256)
def layout_of(header: tuple[str, ...], columns: Columns) -> Layout:
    return Layout(header, columns)


def _gathered(pairs: Pairs) -> Iterator[tuple[str, str]]:
    values: dict[str, list[str]] = {}
    for key, value in pairs:
        if value:
            values.setdefault(key, []).append(value)
    return ((key, ", ".join(each)) for key, each in values.items())


def _unwrapped(value: Any, texts: frozenset[str]) -> list[Any]:
    """The records that a top-level value holds, or else the value itself."""
    if isinstance(value, list):
        return [each for element in value for each in _unwrapped(element, texts)]
    if not isinstance(value, dict):
        return [] if value is None else [value]
    if (fired := alerts.within(value)) is not None:
        return list(fired)
    if inner := _within(value, texts):
        return inner
    if not _is_record(value, texts):
        for key in value.keys() & _WRAPPERS:
            if isinstance(value[key], list) and all(isinstance(v, dict) for v in value[key]):
                return list(value[key])
    return [value]


def _within(value: Any, texts: frozenset[str]) -> list[Any]:
    if isinstance(value, list):
        parts = [_within(each, texts) if isinstance(each, dict) else [] for each in value]
        if not any(parts):
            return []
        return [each for part, whole in zip(parts, value, strict=True) for each in part or [whole]]
    if not isinstance(value, dict):
        return []
    for key in sorted(value.keys() & _COLLECTIONS):
        if not alerts.shape_of(value) and (inner := _within(value[key], texts)):
            apart = value.get("comments") if isinstance(value[key], list) else None
            return inner + (apart if isinstance(apart, list) else [])
    if _is_record(value, texts):
        return [value]
    # A webhook sends the ticket beside its repository and sender, which have descriptions too.
    for key in ("issue", "ticket", "incident", "pull_request"):
        if inner := _within(value.get(key), texts):
            news = value.get("comment")
            said = {"replies": [news]} if isinstance(news, dict) else {}
            return [each | said if isinstance(each, dict) else each for each in inner]
    if "id" in value:
        return []
    keys = sorted(value.keys() & _WRAPPERS) or value
    return [each for key in keys for each in _within(value[key], texts)]


def _is_record(value: dict[str, Any], texts: frozenset[str]) -> bool:
    if isinstance(value.get("fields"), dict) and value["fields"].keys() & _TITLES_IN_FIELDS:
        return True
    if any(_folded(key) in texts and isinstance(each, str) for key, each in value.items()):
        return True
    return alerts.shape_of(value) is not None


_folded = lru_cache(maxsize=1024)(folded)


def flattened(value: dict[str, Any]) -> Pairs:
    """Each scalar under its dotted key. The elements of an array repeat the array's key."""
    pairs: Pairs = []
    _flatten(value, "", pairs, 0)
    return pairs


def _flatten(value: Any, key: str, pairs: Pairs, depth: int) -> None:
    limits.NESTING.check(depth)
    limits.COLUMNS.check(len(pairs))
    if isinstance(value, dict) and value.get("type") == "doc" and "content" in value:
        pairs.append((key, _scalar(_rich_text(value))))
    elif value == [] or value == {}:
        pairs.append((key, ""))
    elif isinstance(value, dict):
        for name, each in value.items():
            _flatten(each, _scalar(f"{key}.{name}" if key else name), pairs, depth + 1)
    elif isinstance(value, list):
        for each in value:
            _flatten(each, key, pairs, depth + 1)
    else:
        pairs.append((key, _scalar(value)))


def _scalar(value: Any) -> str:
    if isinstance(value, str):
        # JSON can escape half of a surrogate pair, which cannot be stored.
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Decimal):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _rich_text(node: Any) -> str:
    """The words of an Atlassian document, which is how Jira Cloud gives a description."""
    if isinstance(node, list):
        return "".join(map(_rich_text, node))
    if not isinstance(node, dict):
        return _scalar(node)
    if "text" in node:
        return str(node["text"])
    ending = "\n" if node.get("type") in ("paragraph", "heading", "codeBlock", "hardBreak") else ""
    return _rich_text(node.get("content")) + ending
