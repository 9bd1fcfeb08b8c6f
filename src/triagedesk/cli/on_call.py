"""Commands for whoever is on call: mutes and trends."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import (
    desk_command,
    emit,
    follow_up,
    limit_option,
    say,
    spark,
    table,
    titled,
)
from triagedesk.core.base.text import counted, one_line
from triagedesk.core.desk import Desk
from triagedesk.storage.item import PRIORITIES

if TYPE_CHECKING:
    from triagedesk.core.decisions.mutes import Muting
    from triagedesk.core.trends.trend import Trend

# With no short options, since click would find them inside a term such as -author:bot.
_TAKES_A_QUERY = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def _query(words: Sequence[str]) -> str:
    if unknown := [word for word in words if word.startswith("--")]:
        raise click.NoSuchOption(unknown[0])
    return " ".join(words)


def _mute_table(found: Sequence["Muting"]) -> list[str]:
    heading = ("MUTE", "LASTS", "ITEMS", "TIMES", "BY", "QUERY", "REASON")
    rows = (
        (e.mute.id, e.span, len(e.items), e.times, e.mute.actor, e.mute.query, e.mute.reason)
        for e in found
    )
    return table(heading, rows)


@click.command(context_settings=_TAKES_A_QUERY)
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--until",
    "--for",
    default="worse",
    metavar="WHEN",
    help="4h, 2d, tomorrow, mon or a date. Without it, until it gets worse.",
)
@click.option(
    "--up-to",
    type=click.Choice(PRIORITIES, case_sensitive=False),
    help="The gravest severity to hide. Without it, the gravest that matches now.",
)
@click.option("--reason", help="Why, for colleagues and the handover.")
@desk_command
def mute(
    desk: Desk,
    query: tuple[str, ...],
    until: str,
    up_to: str | None,
    reason: str | None,
    as_json: bool,
) -> None:
    """Keep what matches, now and later, out of the inbox. QUERY may also be one item's id."""
    made = desk.mutes.add(_query(query), until, reason, up_to)
    emit(as_json, made, lambda: _mute_table([made]))
    say(f"Hid {counted(len(made.items), 'item')}. `triagedesk unmute {made.mute.id}` ends it.")
    if made.mute.up_to == "urgent" and not (up_to or made.items):
        say("It will hide even urgent items. To let those through, mute with --up-to high instead.")
    follow_up(desk)


@click.command()
@click.option("--all", "ended", is_flag=True, help="Also those that have ended.")
@desk_command
def mutes(desk: Desk, ended: bool, as_json: bool) -> None:
    """List the mutes, with how much each has hidden. `list mute:N` shows what."""
    found = desk.mutes.all(ended)
    emit(as_json, found, lambda: _mute_table(found))
    if not found and not as_json:
        say("Nothing is muted.")


@click.command(context_settings=_TAKES_A_QUERY)
@click.argument("name", metavar="[MUTE]", nargs=-1)
@click.option("--all", "every", is_flag=True, help="End every mute.")
@desk_command
def unmute(desk: Desk, name: tuple[str, ...], every: bool, as_json: bool) -> None:
    """End a mute, named by its number or its query. With only one in force, it needs no name."""
    standing = [str(each.mute.id) for each in desk.mutes.all()]
    if not name and not every and len(standing) != 1:
        raise click.UsageError("name a mute as `triagedesk mutes` lists it, or give --all")
    names = [_query(name)] if name else standing
    ended = [each for one in names for each in desk.mutes.remove(one)]
    emit(as_json, ended, lambda: _mute_table(ended))
    follow_up(desk)


@click.command()
@click.option("--since", default="7d", metavar="WHEN", help="A span or a date. The default is 7d.")
@click.option("--until", metavar="WHEN", help="End then and not now: how long ago, or a date.")
@limit_option(10)
@desk_command
def trends(desk: Desk, since: str, until: str | None, limit: int, as_json: bool) -> None:
    """Tell what is new, growing, noisy and much discussed. Each is set against its usual rate."""
    report = desk.trends.report(since, until, limit)

    def lines() -> Iterator[str]:
        yield f"From {report.since} to {report.until}"
        yield from titled({name: [*_trend_lines(each)] for name, each in report.sections.items()})

    emit(as_json, report, lines)
    if not report.sections and not as_json:
        last = desk.trends.last_arrival() or report.until
        older = f" The newest item is from {last[:10]}; try --until." if last < report.since else ""
        say(f"Nothing stands out.{older}")


def _trend_lines(found: Sequence["Trend"]) -> Iterator[str]:
    for each in found:
        yield f"{one_line(each.name)} ({each.kind}: {each.words})"
        yield f"  {spark(each.plot)}  list {shlex.quote(each.query)}"


COMMANDS = [mute, mutes, unmute, trends]
