"""A screen as diffable text: its characters, then the style of each run of them.

`12: 4-9 bold accent/cursor` says that on line 12, columns 4 to 9 are bold, in the theme's accent
colour, on its cursor colour. Ordinary text on the ordinary background is not listed.
"""

import os
import re
from difflib import unified_diff
from itertools import groupby
from pathlib import Path

from rich.cells import cell_len

from triagedesk.tui import themes

FOLDER = Path(__file__).with_name("snapshots")
EFFECTS = ("bold", "dim", "italic", "underline", "reverse")


def name_of(colour, palette):
    """The theme's name for it. Textual's rounding can move a channel by one."""
    if colour is None:
        return "none"
    for name, value in palette.items():
        if all(
            abs(a - b) <= 1 for a, b in zip(bytes.fromhex(value[1:]), colour.triplet, strict=True)
        ):
            return name
    return colour.name


def describe(style, palette, blank):
    """The colour of a space's ink cannot be seen, and so is left out."""
    ink, ground = name_of(style.color, palette), name_of(style.bgcolor, palette)
    effects = [name for name in EFFECTS if getattr(style, name)]
    if blank and not (style.reverse or style.underline):
        effects, ink = [], "foreground"
    colours = "" if ink == "foreground" else ink
    if ground != "background":
        colours += f"/{ground}"
    return " ".join([*effects, colours]).strip()


def runs(strip, palette):
    styles = [
        describe(piece.style, palette, piece.text.isspace())
        for piece in strip
        for _ in range(cell_len(piece.text))
    ]
    start = 1
    for style, cells in groupby(styles):
        end = start + len(list(cells))
        if style:
            yield f"{start}-{end - 1} {style}"
        start = end


def written(ui, mask):
    theme = themes.read(ui.app.theme, themes.BUILT_IN)
    palette = {name: value for name, value in theme.items() if str(value).startswith("#")}
    text = re.sub(mask, lambda found: "░" * len(found[0]), ui.text)
    colours = " ".join(f"{name}={value}" for name, value in palette.items())
    styled = (", ".join(runs(strip, palette)) for strip in ui.strips)
    listed = [f"{number}: {line}" for number, line in enumerate(styled, 1) if line]
    return "\n".join([text, "", colours, *listed, ""])


def path_of(name, size):
    return FOLDER / f"{name}-{size[0]}x{size[1]}.txt"


def check(ui, name, mask="(?!)"):
    """Compares the screen with the stored one. UPDATE_SNAPSHOTS=1 stores it anew.

    `mask` is a pattern for text that may differ from run to run, such as dates.
    """
    shown, path = written(ui, mask), path_of(name, ui.app.size)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(shown, encoding="utf-8")
    stored = path.read_text(encoding="utf-8")
    differences = unified_diff(stored.splitlines(), shown.splitlines(), path.name, lineterm="")
    assert shown == stored, "\n".join(differences)
