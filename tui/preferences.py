"""What each Unix user chooses for themselves, whichever workspace they open."""

from pathlib import Path

from platformdirs import user_config_path, user_state_path
from pydantic import Field

from triagedesk.core.errors import UsageError
from triagedesk.core.settings import Settings, read_toml, validate


class UserCommand(Settings):
    key: str | None = None
    """The key that runs it on the main screen. Without one, it is only in the palette."""
    command: list[str] = Field(min_length=1)
    """An argument list. The item arrives as JSON on stdin, and in TRIAGEDESK_ITEM_* variables."""
    terminal: bool = False
    """Hand the terminal to the command. Its JSON is then in the file $TRIAGEDESK_ITEM_FILE."""
    timeout: float = Field(default=60, gt=0)
    """Seconds after which a command without the terminal is stopped."""


class Preferences(Settings):
    keys: dict[str, dict[str, str | list[str]]] = Field(default_factory=dict)
    """Keys by screen and action, replacing the defaults: `main.accept = "y"`. `[]` unbinds."""
    commands: dict[str, UserCommand] = Field(default_factory=dict)
    """Your own commands by name, run on the current item."""

    def remapped(self) -> dict[str, tuple[str, ...]]:
        return {
            f"{scope}.{name}": (keys,) if isinstance(keys, str) else tuple(keys)
            for scope, actions in self.keys.items()
            for name, keys in actions.items()
        }


def path() -> Path:
    return user_config_path("triagedesk") / "console.toml"


def themes_folder() -> Path:
    return path().with_name("themes")


def load() -> Preferences:
    return validate(Preferences, read_toml(path()), path()) if path().exists() else Preferences()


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
