"""Hands a service's objects to the readers, so that a ticket reads as it does in an export."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from triagedesk.core.base.errors import InputError
from triagedesk.core.connectors.connector import Page
from triagedesk.core.readers import comments, formats
from triagedesk.core.readers.records import Record
from triagedesk.storage.messages import Message

Json = dict[str, Any]


def record(value: Json) -> Record:
    return formats.of_json(value)


def messages(said: list[Json]) -> list[Message]:
    return list(comments.taken_from({"comments": said})[1] or ())


def page(values: Mapping[str, Json], read: Callable[[Json], Record]) -> Page:
    """One ticket that cannot be read fails alone."""
    found = Page()
    for key, value in values.items():
        try:
            found.tickets[key] = read(value)
        except InputError:
            found.unreadable[f"{key}.json"] = json.dumps(value).encode()
    return found


def only(value: Json, paths: Iterable[str]) -> Json:
    """Just these keys. With `labels.name`, each label keeps just its name.

    Most of an API's object is addresses and counters, which would be fields and false edits.
    """
    kept: Json = {}
    for path in paths:
        key, _, inner = path.partition(".")
        if key in value:
            kept[key] = _inner(value[key], inner) if inner else value[key]
    return kept


def _inner(value: Any, key: str) -> Any:
    if isinstance(value, list):
        return [_inner(each, key) for each in value]
    return {key: value.get(key)} if isinstance(value, dict) else value
