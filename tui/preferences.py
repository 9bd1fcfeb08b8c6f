"""What each Unix user chooses for themselves, whichever workspace they open."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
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
    commands: dict[str, "UserCommand"] = field(default_factory=dict)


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


def _recall(name: str) -> str:
    # These are apart from console.toml, so that the console never rewrites what a person edits.
    with suppress(OSError):
        return (user_state_path("triagedesk") / name).read_text("utf-8", "replace").strip()
    return ""


def _keep(name: str, words: str) -> None:
    user_state_path("triagedesk").mkdir(parents=True, exist_ok=True)
    (user_state_path("triagedesk") / name).write_text(f"{words}\n", encoding="utf-8")


def chosen_theme() -> str:
    return _recall("theme") or "dark"


def keep_theme(name: str) -> None:
    try:
        _keep("theme", name)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}; the theme lasts until you quit"
        raise UsageError(message) from error


def swap_unread(workspace: Path, messages: Sequence[str] = ()) -> list[str]:
    """Gives the messages that a lost terminal could not show, and keeps these in their place."""
    name = f"unread-{sha256(bytes(workspace)).hexdigest()[:16]}"
    if (before := _recall(name)) or messages:
        with suppress(OSError):
            _keep(name, "\n".join(messages))
    return before.splitlines()
