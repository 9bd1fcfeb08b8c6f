"""The files in which a user sets up their console: console.toml, and themes."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from textual.color import Color, ColorParseError

from triagedesk.core.config.tables import Settings


def _colour(value: str) -> str:
    try:
        Color.parse(value)
    except ColorParseError:
        raise ValueError(f'"{value}" is not a colour; write it as #rrggbb or ansi_red') from None
    return value


Colour = Annotated[str, AfterValidator(_colour)]


class ThemeFile(Settings):
    description: str = ""
    """What the theme looks like, for people who read the file."""
    dark: bool
    """Whether the background is dark."""
    background: Colour
    """Behind everything. `ansi_default` makes the theme use the terminal's own palette."""
    panel: Colour
    """Behind the top and bottom bars and dialogs."""
    cursor: Literal["reverse"] | Colour = Field(union_mode="left_to_right")
    """Behind the current row, or `reverse` for reverse video."""
    border: Colour
    """Rules, frames and scroll bars."""
    foreground: Colour
    """Ordinary text."""
    muted: Literal["dim"] | Colour = Field(union_mode="left_to_right")
    """Labels and secondary text, or `dim` for faint ordinary text."""
    accent: Colour
    """Keys, headings and the current tab."""
    secondary: Colour
    """Types, entities and colleagues."""
    success: Colour
    """What went well."""
    warning: Colour
    """What needs a look."""
    error: Colour
    """Failures, and critical risk."""


class UserCommand(Settings):
    key: str | None = None
    """The key that runs it on the main screen. Without one, it is only in the palette."""
    command: list[str] = Field(min_length=1)
    """An argument list. The item arrives as JSON on stdin, and in TRIAGEDESK_ITEM_* variables."""
    terminal: bool = False
    """Hand the terminal to the command. Its JSON is then in the file $TRIAGEDESK_ITEM_FILE."""
    timeout: float = Field(default=60, gt=0)
    """Seconds after which a command without the terminal is stopped."""


class ConsoleFile(Settings):
    keys: dict[str, dict[str, str | list[str]]] = Field(default_factory=dict)
    """Keys by screen and action, replacing the defaults: `main.accept = "y"`. `[]` unbinds."""
    commands: dict[str, UserCommand] = Field(default_factory=dict)
    """Your own commands by name, run on the current item."""
