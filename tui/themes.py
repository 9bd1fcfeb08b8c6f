"""Themes are TOML files: the built-in ones, and any in the user's own themes folder."""

import tomllib
from pathlib import Path
from typing import Any

from textual.theme import Theme

from triagedesk import themes
from triagedesk.core.base.errors import UsageError

BUILT_IN = Path(themes.__file__).parent
_GROUNDS = ("background", "panel")
_INKS = ("foreground", "accent", "secondary", "success", "warning", "error")


def available(own_folder: Path) -> dict[str, Path]:
    """Theme files by name. One of the user's own replaces a built-in one of the same name."""
    folders = (BUILT_IN, own_folder)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def read(name: str, own_folder: Path) -> dict[str, Any]:
    """The named theme. Whatever its file leaves out comes from the built-in dark or light one."""
    paths = available(own_folder)
    if name not in paths:
        raise UsageError(f'no theme named "{name}"; choose one of {", ".join(paths)}')
    if paths[name].parent == BUILT_IN:
        # Tests validate the built-in ones, so that the first paint need not import pydantic.
        return tomllib.loads(paths[name].read_text(encoding="utf-8"))
    from triagedesk.core.base.toml import read_toml
    from triagedesk.core.config.tables import validate
    from triagedesk.tui.settings import ThemeFile

    given = read_toml(paths[name])
    base = read("dark" if given.get("dark", True) else "light", BUILT_IN)
    return validate(ThemeFile, base | {"description": ""} | given, paths[name]).model_dump()


def load(name: str, own_folder: Path) -> Theme:
    given = read(name, own_folder)
    bars = (f"scrollbar{state}" for state in ("", "-hover", "-active"))
    tracks = (f"scrollbar-background{state}" for state in ("", "-hover", "-active"))
    return Theme(
        name=name,
        ansi=given["background"] == "ansi_default",
        primary=given["accent"],
        text_alpha=1,
        **{key: given[key] for key in ("dark", *_GROUNDS, *_INKS)},
        variables={
            "cursor": "reverse" if given["cursor"] == "reverse" else f"on {given['cursor']}",
            **{key: given[key] for key in ("muted", "border", "panel")},
            **dict.fromkeys(("ansi-background", "ansi-foreground"), "ansi_default"),
            **dict.fromkeys(bars, given["border"]),
            **dict.fromkeys(tracks, given["background"]),
        },
    )
