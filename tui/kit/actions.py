"""How actions are declared. Keys, the footer, help and the palette are all derived from them."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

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
    unless: Reason = lambda owner: None
    hinted: Callable[[Any], bool] = lambda owner: True

    @property
    def id(self) -> str:
        return f"{self.scope}.{self.name}"


def action(
    label: str,
    *keys: str,
    footer: int = 0,
    unless: Reason = Action.unless,
    hinted: Callable[[Any], bool] = Action.hinted,
) -> Callable[[Method], Method]:
    """Declares a method `action_NAME` as the action `SCOPE.NAME`. Its docstring is the help.

    `footer` puts it in the footer; those given 2 rather than True come after the rest.
    `unless` is given the method's object, and returns why the action cannot run now, or None.
    `hinted` is given the same, and says whether the footer has a use for it now.
    """

    def declare(method: Method) -> Method:
        name = method.__name__.removeprefix("action_")
        text = " ".join((inspect.getdoc(method) or label).split())
        vars(method)["action"] = Action("", name, label, text, keys, footer, unless, hinted)
        return method

    return declare


class Actions:
    """A class whose methods are declared with `action`."""

    SCOPE: ClassVar[str] = ""
    caption = ""
    """Its heading in help, and a screen's name in the top bar."""

    def unavailable(self) -> str | None:
        """Why none of its actions can run now."""
        return None


def declared(owner: type[Actions]) -> list[Action]:
    found = (getattr(member, "action", None) for member in vars(owner).values())
    return [replace(each, scope=owner.SCOPE) for each in found if isinstance(each, Action)]


@dataclass(frozen=True)
class Bound:
    """An action on a live screen, with the keys that this user gave it."""

    action: Action
    keys: tuple[str, ...]
    owner: Actions
    run: Callable[[], None]

    @property
    def key(self) -> str:
        return shown(self.keys[0]) if self.keys else ""

    def why_not(self) -> str | None:
        return self.owner.unavailable() or self.action.unless(self.owner)


def bind(owner: Actions) -> list[Bound]:
    return [
        Bound(each, each.keys, owner, getattr(owner, f"action_{each.name}"))
        for each in declared(type(owner))
    ]


class Keymap:
    """One screen's actions. A key goes to the user's choice, else to the first action with it."""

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
