"""A ServiceNow record, whose fields may each be an object with a value and how it is shown."""

import re
from collections.abc import Iterator
from typing import Any

from triagedesk.core.readers.shapes import Object
from triagedesk.core.readers.shapes.paths import Attributed

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")


def convert(record: Object) -> Iterator[Object]:
    yield {name: _shown(value) for name, value in record.items()}


def _shown(field: Any) -> Any:
    if isinstance(field, Attributed):
        field = {"value": str(field), **field.attributes}
    if not isinstance(field, dict) or not field.keys() & {"value", "display_value"}:
        return field
    # A time is shown in the user's zone and format, and its value is UTC.
    if _MOMENT.fullmatch(str(field.get("value"))):
        return field["value"]
    return field.get("display_value") or field.get("value")
