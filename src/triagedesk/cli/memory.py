"""Asking what the team has seen before, and writing down what it learned."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import desk_command, emit, limit_option, progress, say, table
from triagedesk.core.desk import Desk
from triagedesk.storage.keys import KINDS, Kind
from triagedesk.storage.observations import CATEGORIES, Observation

if TYPE_CHECKING:
    from triagedesk.core.memory.hits import Hit

LONGEST_INPUT = 1_000_000

kind_option = click.option(
    "--kind",
    "kinds",
    type=click.Choice(KINDS),
    multiple=True,
    default=KINDS,
    help="Only results of this kind. May be repeated.",
)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("text", nargs=-1, required=True)
@limit_option(10)
@kind_option
@desk_command
def search(
    desk: Desk, text: tuple[str, ...], limit: int, kinds: tuple[Kind, ...], as_json: bool
) -> None:
    """Search items, knowledge and observations.

    It goes by words and by meaning. TEXT has no syntax: type a few words, an id or an identifier,
    or pass - and pipe in a whole report. Closed items are searched too.
    """
    _refresh(desk)
    _print(desk.memory.search(_given(" ".join(text)), limit, kinds), as_json)


@click.command()
@click.argument("item", metavar="ID")
@limit_option(10)
@kind_option
@desk_command
def related(desk: Desk, item: str, limit: int, kinds: tuple[Kind, ...], as_json: bool) -> None:
    """Show what is closest to an item. Items, documents and observations come best first."""
    item_id = desk.items.get(item).id
    _refresh(desk)
    _print(desk.memory.related(item_id, limit, kinds), as_json)


@click.command()
@click.argument("summary")
@click.option("--content", default="", help="The observation in full, or - to read it from stdin.")
@click.option("--category", type=click.Choice(CATEGORIES), default="insight", help="Its kind.")
@click.option("--tag", "tags", multiple=True, help="A tag. May be repeated, or hold commas.")
@click.option("--role", default="operator", help="The role that learned it.")
@click.option("--confidence", type=float, default=0.8, help="How sure it is, from 0 to 1.")
@click.option("--item", metavar="ID", help="The item that it came from.")
@desk_command
def observe(
    desk: Desk,
    summary: str,
    content: str,
    category: str,
    tags: tuple[str, ...],
    role: str,
    confidence: float,
    item: str | None,
    as_json: bool,
) -> None:
    """Write down an observation. It is searchable, and shown beside the items it bears on."""
    observation = desk.observations.add(
        summary,
        _given(content),
        role=role,
        category=category,
        tags=",".join(tags).split(","),
        confidence=confidence,
        item_id=desk.items.get(item).id if item else None,
    )
    emit(as_json, observation, lambda: _observation_table([observation]))


@click.command()
@click.option("--item", metavar="ID", help="Those that bear on this item, most relevant first.")
@click.option("--category", type=click.Choice(CATEGORIES), help="Only those of this category.")
@click.option("--tag", help="Only those with this tag.")
@click.option("--remove", type=click.IntRange(1, 2**40), metavar="N", help="Delete observation N.")
@limit_option(50)
@desk_command
def observations(
    desk: Desk,
    item: str | None,
    category: str | None,
    tag: str | None,
    remove: int | None,
    limit: int,
    as_json: bool,
) -> None:
    """List observations, newest first, or delete one."""
    if sum(map(bool, (item, remove, category or tag))) > 1:
        raise click.UsageError("--item and --remove each go alone, without --category or --tag")
    if remove:
        found = [desk.observations.get(remove)]
        desk.observations.remove(remove)
        say(f"Removed observation {remove}.")
    elif item:
        found = desk.observations.for_item(desk.items.get(item).id, limit)
    else:
        found = desk.observations.latest(limit, category, tag)
    emit(as_json, found, lambda: _observation_table(found))


def _given(text: str) -> str:
    if text != "-":
        return text
    data = sys.stdin.buffer.read(LONGEST_INPUT + 1)
    if len(data) > LONGEST_INPUT:
        raise click.UsageError("stdin holds over 1 MB; pass only the part that matters")
    return data.decode(errors="replace")


def _refresh(desk: Desk) -> None:
    desk.embedder.prefetch()
    with progress("Embedding") as report:
        desk.memory.refresh(report)


def _print(hits: Sequence[Hit], as_json: bool) -> None:
    if not hits and not as_json:
        say("Nothing matches.")
    emit(as_json, hits, lambda: table((), (row for hit in hits for row in _rows(hit))))


def _rows(hit: Hit) -> Iterator[tuple[str, str, str]]:
    about = ", ".join(filter(None, (hit.ref, hit.path, hit.status or hit.type)))
    yield f"{hit.score:.2f}", hit.name, f"{hit.title} ({about})"
    yield from (("", "", line) for line in (hit.snippet, f"↳ {hit.why}") if line)


def _observation_table(observations: Sequence[Observation]) -> list[str]:
    return table(
        ("ID", "CATEGORY", "ROLE", "ITEM", "TAGS", "SUMMARY"),
        ((o.id, o.category, o.role, o.item_id, ",".join(o.tags), o.summary) for o in observations),
    )


COMMANDS = [search, related, observe, observations]
