"""What each Unix user chooses for themselves, whichever workspace they open."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_config_path, user_state_path

from triagedesk.core.base.errors import UsageError

if TYPE_CHECKING:
    from triagedesk.tui.settings import UserCommand


@dataclass(frozen=True)
class Preferences:
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By action id."""
    commands: dict[str, UserCommand] = field(default_factory=dict)


def path() -> Path:
    return user_config_path("triagedesk") / "console.toml"


def themes_folder() -> Path:
    return path().with_name("themes")


def load() -> Preferences:
    if not path().exists():
        return Preferences()
    from triagedesk.core.base.toml import read_toml
    from triagedesk.core.config.tables import validate
    from triagedesk.tui.settings import ConsoleFile

    given = validate(ConsoleFile, read_toml(path()), path())
    keys = {
        f"{scope}.{name}": (keys,) if isinstance(keys, str) else tuple(keys)
        for scope, actions in given.keys.items()
        for name, keys in actions.items()
    }
    return Preferences(keys, given.commands)


def _theme_path() -> Path:
    # Apart from console.toml, so that the console never rewrites a file that a person edits.
    return user_state_path("triagedesk") / "theme"


def chosen_theme() -> str:
    try:
        return _theme_path().read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return "dark"


def keep_theme(name: str) -> None:
    try:
        _theme_path().parent.mkdir(parents=True, exist_ok=True)
        _theme_path().write_text(f"{name}\n", encoding="utf-8")
    except OSError as error:
        message = f"{error.filename}: {error.strerror}; the theme lasts until you quit"
        raise UsageError(message) from error
