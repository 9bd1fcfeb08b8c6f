"""The command for scheduled sources."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import desk_command, emit, table
from triagedesk.cli.intake import report
from triagedesk.core.desk import Desk
from triagedesk.core.intake.tally import Tally

if TYPE_CHECKING:
    from triagedesk.core.connectors.sources import Source


@click.command()
@click.option("--run", "names", metavar="NAME", multiple=True, help="Run this source now.")
@desk_command
def sources(desk: Desk, names: tuple[str, ...], as_json: bool) -> None:
    """List the scheduled sources, or run one now. Each has its last result and next slot."""
    if names:
        report(sum(map(desk.sources.run, names), Tally()), as_json)
        return
    status = desk.sources.status()
    none = ["No sources. Add [sources.NAME] to triagedesk.toml."]
    emit(as_json, status, lambda: source_table(status) or none)


def source_table(status: list[Source]) -> list[str]:
    rows = (
        (
            each.name,
            each.cron,
            each.ran_at or "never",
            "running" if each.running else each.next_at,
            f"failed: {each.error}" if each.error else each.outcome,
        )
        for each in status
    )
    return table(("SOURCE", "CRON", "LAST RUN", "NEXT", "RESULT"), rows)


COMMANDS = [sources]
