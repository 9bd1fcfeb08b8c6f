"""Commands for entities and their graph."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from triagedesk.cli import common
from triagedesk.cli.common import desk_command, emit, json_option, limit_option, table
from triagedesk.core.base.text import one_line
from triagedesk.core.desk import Desk
from triagedesk.storage.entities import TYPES, Entity

if TYPE_CHECKING:
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.entities.page import EntityPage

_type_option = click.option("--type", "-t", type=click.Choice(TYPES), help="The type of entity.")


def _current(desk: Desk) -> Entities:
    with common.progress("Linking entities") as report:
        desk.entities.link_all(report)
    return desk.entities


def _list(desk: Desk, listed: list[Entity], as_json: bool, *, single: bool = False) -> None:
    aliases = desk.entities.aliases(listed)
    data = [entity.to_json() | {"aliases": aliases[entity.id]} for entity in listed]
    rows = (
        (
            each.name,
            each.type + (", hidden" if each.hidden else ""),
            each.mentions,
            ", ".join(aliases[each.id]),
        )
        for each in listed
    )
    heading = ("NAME", "TYPE", "MENTIONS", "ALIASES")
    emit(as_json, data[0] if single else data, lambda: table(heading, rows))


def _edited(desk: Desk, entity: Entity, as_json: bool) -> None:
    _list(desk, [_current(desk).get(entity.id) or entity], as_json, single=True)


def _page(page: EntityPage) -> Iterator[str]:
    from triagedesk.core.entities.activity import over_time

    facts, found = page.facts, page.connected
    entity = facts.entity
    yield f"{one_line(entity.name)}  {entity.type}{', hidden' * entity.hidden}  {facts.tally}"
    yield one_line(facts.summary)
    if facts.aliases:
        yield one_line(f"Also written {', '.join(facts.aliases)}")
    activity = over_time(facts.days, 40)
    if len(activity.periods) > 1:
        bars = common.spark(activity.counts)
        yield f"{activity.periods[0][0]} {bars} up to {activity.peak:,} a {activity.unit}"
    neighbours = (
        (e.target.name, e.target.type, f"{e.weight:.2f}", e.shared) for e in page.neighbours
    )
    sections = {
        "Neighbours": table(("NAME", "TYPE", "WEIGHT", "SHARED"), neighbours),
        "Documents": table((), ((each.path, each.title) for each in found.passages)),
        "Observations": table((), ((o.id, o.category, o.summary) for o in found.observations)),
        "Items": common.item_table(found.items),
    }
    for title, lines in sections.items():
        yield from ["", title, *lines] if lines else []


@click.command("entity")
@click.argument("name", nargs=-1, required=True)
@limit_option(10)
@desk_command
def show(desk: Desk, name: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show what is known about NAME. That is its items, documents, observations and neighbours."""
    page = _current(desk).page(desk.entities.named(" ".join(name)), limit)
    emit(as_json, page, lambda: _page(page))


@click.group(invoke_without_command=True)
@click.option("--find", "-f", default="", metavar="TEXT", help="Only names that contain this.")
@_type_option
@click.option("--hidden", is_flag=True, help="The hidden ones instead.")
@limit_option(50)
@json_option
@click.pass_context
def entities(
    ctx: click.Context, find: str, type: str | None, hidden: bool, limit: int, as_json: bool
) -> None:
    """List entities, the most prominent first. Its commands edit them, and the edits last."""
    if not ctx.invoked_subcommand:
        desk = common.open_desk(ctx)
        waiting = desk.entities.link_some()
        listed = (desk.entities if waiting else _current(desk)).top(find, type, hidden, limit)
        _list(desk, listed, as_json)
        if waiting:
            common.say(
                f"Still linking {waiting:,} texts in the background, so names are missing and "
                "counts are low. Ask again in a moment."
            )
        elif not listed and not as_json:
            common.say("No entities match. Add one with `triagedesk entities add NAME`.")


@entities.command()
@click.argument("name")
@_type_option
@click.option("--summary", default="", help="What it is, in a sentence.")
@click.option("--alias", "aliases", multiple=True, metavar="NAME", help="Another name for it.")
@desk_command
def add(
    desk: Desk, name: str, type: str | None, summary: str, aliases: tuple[str, ...], as_json: bool
) -> None:
    """Add NAME and link the texts that name it. If it exists, set what is given."""
    _edited(desk, _current(desk).edits.add(name, type, summary, aliases), as_json)


@entities.command()
@click.argument("name")
@click.argument("new_name")
@desk_command
def rename(desk: Desk, name: str, new_name: str, as_json: bool) -> None:
    """Rename an entity. Its old name stays as an alias."""
    _edited(desk, _current(desk).edits.rename(desk.entities.named(name), new_name), as_json)


@entities.command()
@click.argument("name")
@click.argument("into")
@desk_command
def merge(desk: Desk, name: str, into: str, as_json: bool) -> None:
    """Make NAME an alias of INTO. `split` undoes it."""
    known = _current(desk)
    _edited(desk, known.edits.merge(known.named(name), known.named(into)), as_json)


@entities.command()
@click.argument("alias")
@desk_command
def split(desk: Desk, alias: str, as_json: bool) -> None:
    """Make ALIAS an entity of its own. This undoes a merge or a wrongly joined spelling."""
    _edited(desk, _current(desk).edits.split(desk.entities.named(alias), alias), as_json)


@entities.command()
@click.argument("names", nargs=-1, required=True)
@desk_command
def hide(desk: Desk, names: tuple[str, ...], as_json: bool) -> None:
    """Keep entities out of lists and of the graph."""
    known = _current(desk)
    _list(desk, [known.edits.hide(each) for each in list(map(known.named, names))], as_json)


@entities.command()
@click.argument("names", nargs=-1, required=True)
@desk_command
def unhide(desk: Desk, names: tuple[str, ...], as_json: bool) -> None:
    """Bring hidden entities back."""
    known = _current(desk)
    _list(desk, [known.edits.hide(each, False) for each in list(map(known.named, names))], as_json)


@click.command()
@click.argument("name", nargs=-1)
@click.option(
    "--format", type=click.Choice(["dot", "mermaid"]), default="dot", help="The default is dot."
)
@click.option(
    "--depth", type=click.IntRange(1, 3), default=1, help="How many rings around NAME, up to 3."
)
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1, 500),
    metavar="N",
    help="How many neighbours of NAME (12), or with no NAME how many entities (40).",
)
@click.option("--since", metavar="WHEN", help="Only items with news since then, such as 7d.")
@desk_command
def graph(
    desk: Desk,
    name: tuple[str, ...],
    format: str,
    depth: int,
    limit: int | None,
    since: str | None,
    as_json: bool,
) -> None:
    """Print the graph around NAME as DOT or Mermaid. With no NAME, take the most prominent."""
    from triagedesk.core.entities import export

    known = _current(desk)
    window = known.window(since)
    if name:
        found = known.around([known.named(" ".join(name))], [limit or 12, 3, 2][:depth], window)
    else:
        found = known.overview(limit or 40, window=window)
    draw = export.dot if format == "dot" else export.mermaid
    emit(as_json, export.to_json(found), lambda: [draw(found)])


COMMANDS = [show, entities, graph]
