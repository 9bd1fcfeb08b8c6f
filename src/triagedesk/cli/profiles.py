"""Commands that show, check and change the profile."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import desk_command, emit, json_option, open_desk, progress, table
from triagedesk.core.base.text import counted
from triagedesk.core.desk import Desk

if TYPE_CHECKING:
    from triagedesk.core.config.profile import ItemType


@click.group("profile")
def group() -> None:
    """Show or change the types, cues, owners and chains."""


@group.command("list")
@json_option
def list_built_in(as_json: bool) -> None:
    """List the built-in profiles."""
    from triagedesk.core.config import profile

    every = [profile.load(name, Path.cwd()) for name in profile.built_in()]
    data = [{"name": p.name, "description": p.description, "types": list(p.types)} for p in every]
    rows = ((each.name, len(each.types), each.description) for each in every)
    emit(as_json, data, lambda: table(("NAME", "TYPES", "FOR"), rows))


@group.command()
@click.argument("name", metavar="[NAME_OR_FILE]", required=False)
@json_option
@click.pass_context
def show(ctx: click.Context, name: str | None, as_json: bool) -> None:
    """Show this workspace's types, or check and show any profile. --json has the cues too."""
    from triagedesk.core.config import profile

    if name:
        shown = profile.load(name, Path.cwd())
        types = shown.types
    else:
        desk = open_desk(ctx)
        shown, types = desk.profile, desk.classifier.types()
    data = {
        "name": shown.name,
        "stages": shown.stages,
        "due_hours": shown.due_hours,
        "types": types,
    }
    title = ": ".join(filter(None, (shown.name, shown.description)))
    emit(as_json, data, lambda: [title, "", *_type_table(types)])


def _type_table(types: Mapping[str, "ItemType"]) -> list[str]:
    rows = (
        (
            name,
            each.owner,
            each.stage,
            each.action,
            each.risk + (", approval" if each.requires_approval else ""),
            " > ".join(each.chain) + "".join(f" + {role}" for role in each.parallel),
        )
        for name, each in types.items()
    )
    return table(("TYPE", "OWNER", "STAGE", "ACTION", "RISK", "CHAIN"), rows)


@group.command()
@click.argument("name", metavar="NAME_OR_FILE")
@desk_command
def use(desk: Desk, name: str, as_json: bool) -> None:
    """Change this workspace's profile and re-suggest the inbox. Every decision is kept."""
    with progress("Re-suggesting") as shown:
        switched = desk.profiles.switch(name, shown)

    def lines() -> Iterator[str]:
        yield f"Now using {switched.profile}; {counted(switched.resuggested, 'item')} re-suggested."
        if switched.dormant:
            kept = ", ".join(f"{type} ({count:,})" for type, count in switched.dormant.items())
            yield f"Kept, but not teaching while the profile lacks their type: {kept}."

    emit(as_json, switched, lines)


COMMANDS = [group]
