"""Themes are TOML files: the built-in ones, and any in the user's own themes folder."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from textual.color import Color, ColorParseError
from textual.theme import Theme

from triagedesk import themes
from triagedesk.core.errors import UsageError
from triagedesk.core.settings import Settings, read_toml, validate

BUILT_IN = Path(themes.__file__).parent


def _colour(value: str) -> str:
    try:
        Color.parse(value)
    except ColorParseError:
        raise ValueError(f'"{value}" is not a colour; write it as #rrggbb or ansi_red') from None
    return value


Colour = Annotated[str, AfterValidator(_colour)]


class ThemeFile(Settings):
    description: str = ""
    """Shown in the theme picker."""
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

    def to_textual(self, name: str) -> Theme:
        bars = ("scrollbar", "scrollbar-hover", "scrollbar-active")
        tracks = (f"scrollbar-background{state}" for state in ("", "-hover", "-active"))
        return Theme(
            name=name,
            dark=self.dark,
            ansi=self.background == "ansi_default",
            primary=self.accent,
            text_alpha=1,
            **self.model_dump(exclude={"description", "dark", "cursor", "border", "muted"}),
            variables={
                "muted": self.muted,
                "cursor": "reverse" if self.cursor == "reverse" else f"on {self.cursor}",
                "border": self.border,
                "panel": self.panel,
                "ansi-background": "ansi_default",
                "ansi-foreground": "ansi_default",
                **dict.fromkeys(bars, self.border),
                **dict.fromkeys(tracks, self.background),
            },
        )


def available(own_folder: Path) -> dict[str, Path]:
    """Theme files by name. One of the user's own replaces a built-in one of the same name."""
    folders = (BUILT_IN, own_folder)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def load(name: str, own_folder: Path) -> ThemeFile:
    """The named theme. Whatever its file leaves out comes from the built-in dark or light one."""
    paths = available(own_folder)
    if name not in paths:
        raise UsageError(f'no theme named "{name}"; choose one of {", ".join(paths)}')
    given = read_toml(paths[name])
    base = read_toml(BUILT_IN / ("dark.toml" if given.get("dark", True) else "light.toml"))
    return validate(ThemeFile, base | {"description": ""} | given, paths[name])
