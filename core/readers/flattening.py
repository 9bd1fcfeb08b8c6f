"""A JSON object as a row: each scalar as text, under its dotted key."""

import re
from decimal import Decimal
from typing import Any

from triagedesk.core.readers import atlassian, limits

Pairs = list[tuple[str, str]]

_SURROGATE = re.compile("[\ud800-\udfff]")


def flattened(value: dict[str, Any]) -> Pairs:
    """The elements of an array repeat the array's key."""
    pairs: Pairs = []
    for key, each in value.items():
        _flatten(each, scalar(key), pairs, 1)
    return pairs


def _flatten(value: Any, key: str, pairs: Pairs, depth: int) -> None:
    limits.NESTING.check(depth)
    limits.COLUMNS.check(len(pairs))
    if not isinstance(value, dict | list):
        pairs.append((key, scalar(value)))
    elif not value or atlassian.is_document(value):
        pairs.append((key, words(value)))
    elif isinstance(value, dict):
        for name, each in value.items():
            _flatten(each, scalar(f"{key}.{name}"), pairs, depth + 1)
    else:
        for each in value:
            _flatten(each, key, pairs, depth + 1)


def words(value: Any) -> str:
    """The text of a scalar or of rich text."""
    if isinstance(value, list):
        return "".join(map(words, value))
    if isinstance(value, dict):
        value = (
            atlassian.text_of(value) if "type" in value else value.get("text") or value.get("raw")
        )
    return scalar(value)


def scalar(value: Any) -> str:
    if isinstance(value, str):
        # JSON can escape half of a surrogate pair, which cannot be stored.
        return str(value) if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Decimal):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
