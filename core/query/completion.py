"""Finishes the last word of a query."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from triagedesk.core.query import parser
from triagedesk.storage import filters, texts

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

_LAST = re.compile(r'(?:^|\s)[-!]?(?:([\w.-]+):(?:[^\s"]*,)?)?("[^"]*|[^\s",:]*)$')
_EXAMPLES = {
    "age": (">1d", ">2d", ">1w", "<1h", "<1d"),
    "due": ("<4h", "<1d", "<1w"),
    "confidence": (">0.9", "<0.5"),
    "repeats": (">1", ">10"),
}


def complete(desk: Desk, query: str) -> list[str]:
    """Whole queries that continue this one, the likeliest first."""
    if not (last := _LAST.search(query[: parser.MAX_LENGTH])):
        return []
    name, typed = last.groups()
    slugs = texts.field_names(desk.store)
    if name:
        options = [_quoted(value) for value in _values(desk, name.lower(), slugs)]
    else:
        options = [f"{field}:" for field in dict.fromkeys([*parser.FIELDS, *slugs])]
    start = typed.lstrip('"').casefold()
    fitting = [each for each in options if each.lstrip('"').casefold().startswith(start)]
    return [query[: last.start(2)] + each for each in fitting if each != typed]


def _values(desk: Desk, name: str, slugs: Iterable[str]) -> Iterable[str]:
    if name in parser.CHOICES:
        return parser.CHOICES[name]
    if name == "entity":
        return [entity.name for entity in desk.entities.top(limit=200)]
    if name == "label" or name in parser.COLUMNS:
        seen = filters.common_values(desk.store, parser.COLUMNS.get(name, "labels"))
        extra = {"type": desk.classifier.types(), "assignee": ["me"]}.get(name, ())
        return dict.fromkeys([*seen, *extra])
    if (slug := name.removeprefix("field.")) in slugs and name not in parser.FIELDS:
        return filters.common_field_values(desk.store, slug)
    return _EXAMPLES.get(name, ())


def _quoted(value: str) -> str:
    value = value.partition("\n")[0].replace('"', "*")
    return f'"{value}"' if re.search(r"[\s,]", value) else value
