"""Takes the parts of an alert out of its payload."""

import hashlib
from collections.abc import Callable
from datetime import datetime
from typing import Any

from triagedesk.core.readers.dates import Dates
from triagedesk.core.readers.records import Record
from triagedesk.core.readers.vocabulary import folded
from triagedesk.storage import clock

Flat = dict[str, str]
"""A payload's scalars under dotted keys. What a shape does not take out becomes the fields."""
Shape = Callable[[Flat], Record]


def take(flat: Flat, *keys: str) -> str:
    """Removes and returns the first of these that is present."""
    return next((flat.pop(key) for key in keys if key in flat), "")


def keyword(flat: Flat, key: str) -> str:
    return folded(flat.get(key, ""))


def section(flat: Flat, prefix: str) -> Flat:
    return {key.removeprefix(prefix): flat.pop(key) for key in list(flat) if key.startswith(prefix)}


def hashed(labels: Flat) -> str:
    return hashlib.sha256(repr(sorted(labels.items())).encode()).hexdigest()[:16]


def moment(text: str) -> datetime | None:
    return Dates().parse(text)


def stamp(text: str) -> str | None:
    return clock.stamp(at) if (at := moment(text)) else None


def objects_in(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
