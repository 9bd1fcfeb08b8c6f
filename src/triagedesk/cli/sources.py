"""The command for scheduled sources."""

import click

from triagedesk.cli.common import emit, json_option, pass_desk, table
from triagedesk.cli.intake import report
from triagedesk.core.desk import Desk
from triagedesk.core.intake.tally import Tally


@click.command()
@click.option("--run", "names", metavar="NAME", multiple=True, help="Run this source now.")
@json_option
@pass_desk
def sources(desk: Desk, names: tuple[str, ...], as_json: bool) -> None:
    """List the scheduled sources, with their last result and next slot."""
    if names:
        report(sum(map(desk.sources.run, names), Tally()), as_json)
        return
    status = desk.sources.status()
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
    lines = table(("SOURCE", "CRON", "LAST RUN", "NEXT", "RESULT"), rows)
    emit(as_json, status, lambda: lines or ["No sources. Add [sources.NAME] to triagedesk.toml."])


COMMANDS = [sources]
