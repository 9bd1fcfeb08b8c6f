"""Rewrites the objects that shapes.toml knows under the usual names."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from triagedesk.core.base.errors import InputError
from triagedesk.core.base.text import one_line
from triagedesk.core.base.toml import read_toml
from triagedesk.core.readers.shapes import paths

Object = dict[str, Any]
Entry = dict[str, Any]
"""One of the table's."""

_TABLE = read_toml(Path(__file__).with_name("shapes.toml"))
# Every object of an export is tried against every shape, so most must fail on one look.
_BY_FIRST_KEY = [(each["has"][0].split("=")[0].split(".")[0], each) for each in _TABLE["shapes"]]
_FIRST_KEYS = frozenset(key for key, _ in _BY_FIRST_KEY)


def _html(text: str) -> str:
    from triagedesk.core.readers import markup

    return markup.text_of(text)


def _decoded(codes: dict[str, str], code: str) -> str:
    return codes.get(code, code)


_FILTERS: dict[str, Callable[[str], str]] = {
    "html": _html,
    "unanchored": lambda url: url.partition("#")[0],
    **{name: partial(_decoded, codes) for name, codes in _TABLE["codes"].items()},
}


def shape_of(value: Object) -> Entry | None:
    if _FIRST_KEYS.isdisjoint(value):
        return None
    return next((each for key, each in _BY_FIRST_KEY if key in value and _fits(value, each)), None)


def rewritten(value: Object, shape: Entry) -> Iterable[Object]:
    if "fails" in shape:
        raise InputError(one_line(paths.filled(value, shape["fails"], _FILTERS))[:300])
    if "convert" in shape:
        objects: Iterable[Object] = import_module(f"{__name__}.{shape['convert']}").convert(value)
        return objects
    return [] if shape.get("skip") else [_mapped(value, shape)]


def refusal(value: Object, titled: bool = False, alone: bool = True) -> InputError | None:
    """The failure that it reports, if it is a service's error reply."""
    is_logged = not value.keys().isdisjoint(_TABLE["log_keys"])
    for entry in _TABLE["errors"]:
        may_be_titled = "only" in entry or entry.get("titled")
        applies = (alone or entry.get("in_lists")) and (not titled or may_be_titled)
        if applies and not (is_logged and entry.get("unless_logged")) and _fits(value, entry):
            said = one_line(paths.filled(value, entry["fails"], _FILTERS))[:200] or "no reason"
            return InputError(f'is an error reply, "{said}"; mend the request and fetch it again')
    return None


def _fits(value: Object, entry: Entry) -> bool:
    is_closed = "only" not in entry or value.keys() <= set(entry["only"])
    return is_closed and all(paths.holds(value, each) for each in entry["has"])


def _mapped(value: Object, shape: Entry) -> Object:
    kept = paths.every(value, shape["keep"])[0] if "keep" in shape else {}
    made = {key: each for key, each in kept.items() if key not in shape.get("drop", ())}
    made |= _keys(value, shape["keys"])
    if named := shape.get("named"):
        for each in paths.every(value, named["at"]):
            if name := paths.filled(each, named["name"], _FILTERS):
                made[name] = paths.filled(each, named["value"], _FILTERS)
    if comments := shape.get("comments"):
        keys = {name: template for name, template in comments.items() if name != "at"}
        made["replies"] = [_keys(each, keys) for each in paths.every(value, comments["at"])]
    return made


def _keys(value: Any, templates: Entry) -> Object:
    """A key that the source leaves out is left out, since that is not the same as empty."""
    made = {}
    for name, template in templates.items():
        if isinstance(template, dict):
            template = template["then"] if paths.holds(value, template["if"]) else ""
        text = paths.filled(value, template, _FILTERS)
        if text or paths.is_spoken_of(value, template):
            made[name] = text
    return made
