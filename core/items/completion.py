"""Finishes the last word of a query."""

import re
from collections.abc import Callable, Iterable, Mapping

from triagedesk.core.items import columns, parser
from triagedesk.storage import filters, texts
from triagedesk.storage.driver import Store

_LAST = re.compile(r'(?:^|\s)[-!]?(?:([\w.-]+):(?:[^\s"]*,)?)?("[^"]*|[^\s",:]*)$')
_EXAMPLES = {
    "age": (">1d", ">2d", ">1w", "<1h", "<1d"),
    "due": ("<4h", "<1d", "<1w"),
    "confidence": (">0.9", "<0.5"),
    "repeats": (">1", ">10"),
}


Values = Mapping[str, Callable[[], Iterable[str]]]
"""For some fields, values to offer besides those in use."""


def complete(store: Store, query: str, further: Values) -> list[str]:
    """Whole queries that continue this one, the likeliest first."""
    if not (last := _LAST.search(query[: parser.MAX_LENGTH])):
        return []
    name, typed = last.groups()
    slugs = texts.field_names(store)
    if name:
        options = [_quoted(value) for value in _values(store, name.lower(), slugs, further)]
    else:
        options = [f"{field}:" for field in dict.fromkeys([*parser.FIELDS, *slugs])]
    start = typed.lstrip('"').casefold()
    fitting = [each for each in options if each.lstrip('"').casefold().startswith(start)]
    return [query[: last.start(2)] + each for each in fitting if each != typed]


def _values(store: Store, name: str, slugs: Iterable[str], further: Values) -> Iterable[str]:
    if name in parser.CHOICES:
        return parser.CHOICES[name]
    if name in ("columns", "group-by"):
        return [*(columns.NAMES if name == "columns" else filters.GROUPS), *slugs]
    if name == "entity":
        return further[name]()
    if name == "label" or name in parser.COLUMNS:
        seen = filters.common_values(store, parser.COLUMNS.get(name, "labels"))
        return dict.fromkeys([*seen, *further.get(name, list)()])
    if (slug := name.removeprefix("field.")) in slugs and name not in parser.FIELDS:
        return filters.common_field_values(store, slug)
    return _EXAMPLES.get(name, ())


def _quoted(value: str) -> str:
    value = value.partition("\n")[0].replace('"', "*")
    return f'"{value}"' if re.search(r"[\s,]", value) else value
