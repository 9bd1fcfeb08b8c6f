"""Commands that make a workspace."""

from pathlib import Path

import click

from triagedesk.cli.common import emit, json_option


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--profile", default="rnd", metavar="NAME_OR_FILE", help="The taxonomy; rnd by default."
)
@json_option
def init(folder: Path, profile: str, as_json: bool) -> None:
    """Make a workspace."""
    from triagedesk.core.desk import Desk

    with Desk.create(folder, profile) as desk:
        root = desk.workspace.root
    lines = [f"Made {root}.", f"Drop files into {root}/inbox, then run: triagedesk -w {folder}"]
    emit(as_json, {"workspace": root, "profile": profile}, lambda: lines)


COMMANDS = [init]
