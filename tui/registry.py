"""Every action of every screen, for the key reference and for checking a user's own keys."""

import inspect
import pkgutil
from importlib import import_module

from textual.keys import Keys

from triagedesk import tui
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.tui import preferences
from triagedesk.tui.kit.actions import Action, declared

_NAMED_KEYS = {key.value for key in Keys}


def every() -> dict[str, list[Action]]:
    """By scope, `common` and `main` first. This imports every screen."""
    scopes: dict[str, dict[str, Action]] = {"common": {}, "main": {}}
    for found in pkgutil.walk_packages(tui.__path__, f"{tui.__name__}."):
        for _, cls in inspect.getmembers(import_module(found.name), inspect.isclass):
            for action in declared(cls) if cls.__module__ == found.name else ():
                scopes.setdefault(action.scope, {})[action.name] = action
    return {scope: list(actions.values()) for scope, actions in scopes.items()}


def check(chosen: preferences.Preferences) -> None:
    """Refuses the name of an action or a key that does not exist."""
    keys = {f"keys.{name}": given for name, given in chosen.keys.items()}
    known = [f"keys.{each.id}" for scope in every().values() for each in scope] if keys else []
    for name in keys.keys() - known:
        raise UsageError(f"{preferences.path()}: {name}: no such action; {advice(name, known)}")
    keys |= {
        f"commands.{name}.key": (each.key,) for name, each in chosen.commands.items() if each.key
    }
    for name, given in keys.items():
        for key in given:
            if len(bare := key.removeprefix("alt+")) != 1 and bare not in _NAMED_KEYS:
                raise UsageError(
                    f'{preferences.path()}: {name}: "{key}" is not a key; '
                    'write a character, or a name such as "ctrl+g", "f5" or "space"'
                )
