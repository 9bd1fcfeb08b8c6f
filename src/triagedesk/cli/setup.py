"""Commands that make a workspace, and say who may use it."""

import shlex
from pathlib import Path

import click

from triagedesk.cli.common import emit, json_option


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--profile",
    default="rnd",
    metavar="NAME_OR_FILE",
    help="The taxonomy; rnd by default. A file is copied into the workspace.",
)
@click.option("--shared", metavar="GROUP", help="For this Unix group, and not for you alone.")
@json_option
def init(folder: Path, profile: str, shared: str | None, as_json: bool) -> None:
    """Make a workspace."""
    from triagedesk.core.desk import Desk

    with Desk.create(folder, profile, shared) as desk:
        root, profile = desk.workspace.root, desk.config.profile
    lines = [
        f"Made {root}, {f'shared with the group {shared}' if shared else 'private to you'}.",
        f"Drop files into {root}/inbox, then run: triagedesk -w {shlex.quote(str(folder))}",
    ]
    emit(as_json, {"workspace": root, "profile": profile, "shared": shared}, lambda: lines)


COMMANDS = [init]
