"""Commands that tell what has happened."""

from pathlib import Path

import click

from triagedesk.cli.common import desk_command, emit, fail_if, limit_option, say, table
from triagedesk.core.base.text import counted
from triagedesk.core.desk import Desk


@click.command()
@click.argument("item", metavar="[ID]", required=False)
@click.option("--since", metavar="WHEN", help="Only since then: 4h, 2d or a date.")
@click.option(
    "--export",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write them all into this folder as JSON Lines, one file a day.",
)
@limit_option(50)
@desk_command
def trace(
    desk: Desk, item: str | None, since: str | None, folder: Path | None, limit: int, as_json: bool
) -> None:
    """Show the latest transitions, or those of one item."""
    from triagedesk.core.base import times
    from triagedesk.core.upkeep import audit

    if folder:
        paths = audit.write_by_day(desk.audit.transitions(item, since), folder)
        emit(as_json, paths, lambda: map(str, paths))
        return
    found = desk.audit.latest(limit, item, since)
    heading = ("AT", "ITEM", "FROM", "TO", "READY", "TOOK", "BY", "NOTE")
    rows = (
        (
            *(event.at, event.item_id, data["from"], data["to"], f"{data['readiness']:.2f}"),
            f"{took}ms" if (took := data["duration_ms"]) < 1000 else times.short(took / 1000),
            event.actor,
            ": ".join(
                filter(
                    None,
                    ["recalled" if data["cache_hit"] else "", data.get("gate"), data.get("reason")],
                )
            ),
        )
        for event in found
        if (data := event.data)
    )
    emit(as_json, found, lambda: table(heading, rows))


@click.command()
@desk_command
def verify(desk: Desk, as_json: bool) -> None:
    """Check the event chain and every receipt. Whatever was altered is named."""
    from triagedesk.storage import events

    problems = desk.audit.verify()
    count = events.latest_id(desk.store)
    verdict = [] if problems else [f"{counted(count, 'event')} and all receipts verify."]
    emit(as_json, {"ok": not problems, "events": count, "problems": problems}, lambda: verdict)
    fail_if(problems)


@click.command()
@click.option(
    "--since", metavar="WHEN", help="Since then, such as 8h, and not since your last visit."
)
@click.option("--mark", is_flag=True, help="Count this as a visit, so that the next starts here.")
@desk_command
def digest(desk: Desk, since: str | None, mark: bool, as_json: bool) -> None:
    """Write the handover, as Markdown. It has what is firing, who holds what, and what changed."""
    found = desk.digests.since(since)
    emit(as_json, found, lambda: [found.markdown()])
    if mark:
        desk.digests.mark_visit()
        say("Marked as read.")


COMMANDS = [trace, verify, digest]
