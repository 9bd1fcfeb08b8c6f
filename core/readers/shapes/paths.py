"""The paths, conditions and templates that shapes.toml is written in."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from triagedesk.core.readers.flattening import scalar

Filters = Mapping[str, Callable[[str], str]]

_PLACEHOLDER = re.compile(r"\{([^{}|]*)(?:\|(\w+))?\}")
_PLACE = re.compile(r"(\d+)(:?)")


class Attributed(str):
    """The text of an XML element that has attributes."""

    attributes: Mapping[str, str]


def every(value: Any, path: str) -> list[Any]:
    """All that the path leads to."""
    found = _spread([value])
    for step in filter(None, path.split(".")):
        if place := _PLACE.fullmatch(step):
            found = found[int(place[1]) :][: None if place[2] else 1]
        else:
            found = _spread([each for parent in found for each in _children(parent, step)])
    return found


def _children(parent: Any, step: str) -> list[Any]:
    if isinstance(parent, Attributed) and step.startswith("@"):
        return [parent.attributes.get(step[1:])]
    if not isinstance(parent, dict):
        return []
    return list(parent.values()) if step == "*" else [parent.get(step)]


def _spread(values: list[Any]) -> list[Any]:
    flat = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return [each for each in flat if each is not None]


def text(value: Any, path: str) -> str:
    """The scalars at the path, with commas between them."""
    found = (scalar(each) for each in every(value, path) if not isinstance(each, dict | list))
    return ", ".join(filter(None, map(str.strip, found)))


def holds(value: dict[str, Any], condition: str) -> bool:
    path, _, pattern = condition.partition("=")
    if not pattern:
        return value.get(path) is not None or bool(every(value, path))
    found = (each for one in path.split("|") for each in every(value, one))
    return any(re.fullmatch(pattern, scalar(each)) for each in found)


def is_spoken_of(value: Any, template: Any) -> bool:
    """Whether a template gives nothing because its values are empty, and not left out."""
    choices = template if isinstance(template, list) else [template]
    paths = (path for each in choices for path, _ in _PLACEHOLDER.findall(each))
    return any(_reaches(value, path.split(".")) for path in paths)


def _reaches(value: Any, steps: list[str]) -> bool:
    if not steps or value in (None, "", []):
        return True
    return isinstance(value, dict) and steps[0] in value and _reaches(value[steps[0]], steps[1:])


def filled(value: Any, template: Any, filters: Filters) -> str:
    if isinstance(template, list):
        return next(filter(None, (filled(value, each, filters) for each in template)), "")
    lines = []
    for line in template.split("\n"):
        words = [
            filters[name](found) if (found := text(value, path)) and name else found
            for path, name in _PLACEHOLDER.findall(line)
        ]
        if all(words):
            lines.append(_with(line, words))
    return "\n".join(lines).strip()


def _with(line: str, words: list[str]) -> str:
    return _PLACEHOLDER.sub(lambda _: words.pop(0), line)
