"""The one registry of actions. Keys, the footer, help and the palette are all read from it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from textual import events

Method = TypeVar("Method", bound=Callable[..., None])
Reason = Callable[[Any], str | None]

_SHOWN = {"escape": "esc", "up": "↑", "down": "↓", "left": "←", "right": "→"}
_SHOWN |= {"pageup": "pgup", "pagedown": "pgdn"}


@dataclass(frozen=True)
class Action:
    scope: str
    name: str
    label: str
    help: str
    keys: tuple[str, ...]
    footer: int = 0
    unless: Reason | None = None

    @property
    def id(self) -> str:
        return f"{self.scope}.{self.name}"


def action(
    label: str, *keys: str, footer: int = 0, unless: Reason | None = None
) -> Callable[[Method], Method]:
    """Declares a method `action_NAME` as the action `SCOPE.NAME`. Its docstring is the help.

    `footer` puts it in the footer; those given 2 rather than True come after the rest.
    `unless` is given the method's object, and returns why the action cannot run now, or None.
    """

    def declare(method: Method) -> Method:
        name = method.__name__.removeprefix("action_")
        text = " ".join((inspect.getdoc(method) or label).split())
        vars(method)["action"] = Action("", name, label, text, keys, footer, unless)
        return method

    return declare


def declared(owner: type) -> tuple[Action, ...]:
    """The actions of a class, its own before those it inherits."""
    found: dict[str, Action] = {}
    for cls in owner.__mro__:
        for member in filter(inspect.isfunction, vars(cls).values()):
            if each := vars(member).get("action"):
                found.setdefault(each.name, replace(each, scope=getattr(cls, "SCOPE", "")))
    return tuple(found.values())


@dataclass(frozen=True)
class Bound:
    """An action on a live screen, with the keys that this user gave it."""

    action: Action
    keys: tuple[str, ...]
    owner: object
    run: Callable[[], None]

    @property
    def key(self) -> str:
        return shown(self.keys[0]) if self.keys else ""

    def why_not(self) -> str | None:
        return self.action.unless(self.owner) if self.action.unless else None


def bind(owner: object) -> list[Bound]:
    return [
        Bound(each, each.keys, owner, getattr(owner, f"action_{each.name}"))
        for each in declared(type(owner))
    ]


class Keymap:
    """One screen's actions. A key goes to the user's choice first, then to the first claimant."""

    def __init__(self, actions: Iterable[Bound], remapped: Mapping[str, tuple[str, ...]]) -> None:
        listed = list(actions)
        holders: dict[str, str] = {}
        own = {*remapped, *(each.action.id for each in listed if each.action.scope == "commands")}
        for bound in sorted(listed, key=lambda bound: bound.action.id not in own):
            for key in remapped.get(bound.action.id, bound.keys):
                holders.setdefault(key, bound.action.id)
        self.actions = [
            replace(bound, keys=tuple(key for key in holders if holders[key] == bound.action.id))
            for bound in listed
        ]
        self.by_key = {key: bound for bound in self.actions for key in bound.keys}
        self.by_id = {bound.action.id: bound for bound in self.actions}


def key_of(event: events.Key) -> str:
    """A key as people write it: the character itself, or a name such as `ctrl+d`."""
    modified = not set(event.key.split("+")[:-1]) <= {"shift"}
    if event.character and event.is_printable and not modified:
        return "space" if event.character == " " else event.character
    return event.key


def shown(key: str) -> str:
    return _SHOWN.get(key, key.replace("ctrl+", "^"))
