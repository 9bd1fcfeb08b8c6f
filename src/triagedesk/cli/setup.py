"""Commands that make a workspace, and say who may use it."""

import shlex
from pathlib import Path

import click

from triagedesk.cli.common import desk_command, emit, fail_if, json_option, say
from triagedesk.core.desk import Desk
from triagedesk.core.workspace import access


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
    from triagedesk.core.upkeep import permissions

    with Desk.create(folder, profile, shared) as desk:
        root, profile = desk.workspace.root, desk.config.profile
        for obstacle in permissions.obstacles(desk.workspace, access.group_of(desk.workspace)):
            say(f"warning: {obstacle}")
    lines = [
        f"Made {root}, {_whose(shared)}.",
        f"Drop files into {root}/inbox, then run: triagedesk -w {shlex.quote(str(folder))}",
    ]
    emit(as_json, {"workspace": root, "profile": profile, "shared": shared}, lambda: lines)


@click.command()
@click.argument("group", required=False)
@click.option("--private", is_flag=True, help="Take it back for its owner alone.")
@desk_command
def share(desk: Desk, group: str | None, private: bool, as_json: bool) -> None:
    """Open a workspace to a Unix group, and to nobody else."""
    from triagedesk.core.upkeep import permissions

    if bool(group) == private:
        raise click.UsageError("name a group or pass --private, one or the other")
    problems = permissions.share(desk.store, desk.workspace, group)
    line = f"{desk.workspace.root} is {_whose(group)}."
    emit(as_json, {"shared": group, "problems": problems}, lambda: [line])
    fail_if(problems)


def _whose(group: str | None) -> str:
    return f"shared with the group {group}" if group else "private to you"


COMMANDS = [init, share]
