"""Commands that tell how the desk stands, and try again what failed."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import get_args

import click

from triagedesk.cli.common import (
    desk_command,
    emit,
    follow_up,
    progress,
    quick_command,
    say,
    table,
    titled,
)
from triagedesk.cli.connect import connection_table
from triagedesk.cli.intake import column_options, report
from triagedesk.cli.roles import status_sections
from triagedesk.cli.sources import source_table
from triagedesk.core.desk import Desk
from triagedesk.core.readers.records import Columns
from triagedesk.storage.item import Status


@click.command()
@quick_command
def status(desk: Desk, as_json: bool) -> None:
    """Show how the desk stands. It has counts, failures, sources, triggers, workers and roles."""
    counts = {name: desk.items.count(f"is:{name}") for name in get_args(Status)}
    failures, sources, work = desk.failures.all(), desk.sources.status(), desk.work.status()
    head = {"workspace": desk.workspace.root, "profile": desk.profile.name, "items": counts}
    present, connections = desk.presence.others(), desk.connections.all()
    background = desk.background.outstanding()

    def lines() -> Iterator[str]:
        yield f"{desk.workspace.root}, profile {desk.profile.name}"
        yield ", ".join(f"{count:,} {name}" for name, count in counts.items())
        yield str(background)
        sections = {
            "Failures (`triagedesk retry` tries them again)": table(
                (), ((each.id, f"{each.name}: {each.error}") for each in failures), whole=True
            ),
            "Connections": connection_table(connections),
            "Sources": source_table(sources),
            **status_sections(work),
            "Also here": sorted({each.actor for each in present}),
        }
        yield from titled(sections)

    data = {**head, "failures": failures, "sources": sources, "present": present}
    data |= {"connections": connections, "outbox": desk.outbox.pending()}
    data["background"] = background
    emit(as_json, data | asdict(work), lines)


@click.command()
@click.argument("failures", metavar="[FAILURE]...", nargs=-1)
@click.option("--dismiss", is_flag=True, help="Take them off the list instead.")
@column_options
@desk_command
def retry(
    desk: Desk, failures: tuple[str, ...], dismiss: bool, columns: Columns, as_json: bool
) -> None:
    """Try again what failed. Name the failures as `status` does, or none for all."""
    if dismiss:
        desk.failures.dismiss(failures or None)
        emit(as_json, desk.failures.all(), list)
        say("Dismissed.")
    else:
        report(
            desk.failures.retry(failures or None, None if columns == Columns() else columns),
            as_json,
        )


@click.command("catch-up")
@click.option("--background", is_flag=True, hidden=True)
@quick_command
def catch_up(desk: Desk, background: bool, as_json: bool) -> None:
    """Finish the background work now.

    That is vectors, entities, suggestions and duplicate marks. Nobody has to run this, since a
    worker does the same by itself. It can be interrupted, and resumes.
    """
    if background:
        desk.worker_loop.run()
    desk.embedder.prefetch()
    with progress("Catching up") as shown:
        left = desk.background.finish(shown)
    follow_up(desk)
    emit(as_json, left, lambda: [str(left)])


COMMANDS = [status, retry, catch_up]
