"""Commands that show who does the work, and let their commands run."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import desk_command, emit, fail_if, on_terminal, say, table
from triagedesk.core.base import times
from triagedesk.core.base.text import counted, printable
from triagedesk.core.desk import Desk

if TYPE_CHECKING:
    from triagedesk.core.external.trust import Terms
    from triagedesk.core.work.status import RoleStatus, Status


@click.command()
@desk_command
def roles(desk: Desk, as_json: bool) -> None:
    """List the roles, their bindings and their activity."""
    found = desk.work.roles()
    emit(as_json, found, lambda: _role_table(found))


def _role_table(found: list["RoleStatus"]) -> list[str]:
    heading = ("ROLE", "BOUND TO", "RUNNING", "WAITING", "LAST HOUR", "LAST", "RUNS, OR SERVES")
    rows = (
        (
            *(each.name, each.binding, each.running or "", each.waiting or ""),
            f"{each.last_hour} of {each.per_hour}" if each.per_hour else each.last_hour or "",
            each.last_at and times.age(each.last_at),
            each.runs or ", ".join(each.used_by),
        )
        for each in found
    )
    obstacles = dict.fromkeys(f"! {each.obstacle}" for each in found if each.obstacle)
    return [*table(heading, rows), *obstacles]


def status_sections(status: "Status") -> dict[str, list[str]]:
    """The parts of `triagedesk status` that tell of work. An empty one has nothing to tell."""
    from triagedesk.core.work.facts import took

    recall = status.recall
    pace = f"{status.runs_last_hour} of {status.runs_per_hour} started in the last hour"
    hits = f"{recall.hits:,} of {counted(recall.asked, 'request')} ({recall.hit_rate or 0:.0%})"
    triggers = (
        (each.graph, f"{each.cron}, next at {each.next_at}" if each.cron else each.query)
        for each in status.triggers
    )
    workers = (
        (
            each.actor,
            f"process {each.process}" + (" (gone)" if not each.alive else ""),
            ", ".join(each.tasks),
        )
        for each in status.workers
    )
    runs = [f"{pace}, {status.queued:,} queued", f"confinement: {status.confinement}"]
    return {
        "Triggers": table((), triggers),
        "Runs": runs if status.roles else [],
        "Waiting": status.held_up,
        "Workers": table((), workers),
        "Roles": _role_table(status.roles),
        "Recall": [f"{hits}, saving {took(recall.saved_ms / 1000)}"] if recall.asked else [],
    }


@click.command()
@click.argument("names", metavar="[WHAT]...", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Trust what is shown, without asking.")
@desk_command
def trust(desk: Desk, names: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Review commands that others could have written. Those you trust then run as you.

    WHAT, such as roles.engineer, narrows it down. Any later edit needs your trust again.
    """
    pending = [each for each in desk.trust.pending() if not names or each.what in names]
    if not pending:
        say(
            "Nothing of that name is waiting for your trust."
            if names
            else "Nothing is waiting for your trust."
        )
    if on_terminal() and not (yes or as_json):
        for terms in pending:
            click.echo(printable("\n".join(_review(terms))))
            if click.confirm("Let this run as you?"):
                desk.trust.grant([terms])
        return
    if yes:
        desk.trust.grant(pending)
    document = [each.to_json() | {"trusted": yes} for each in pending]
    emit(as_json, document, lambda: (line for each in pending for line in _review(each)))
    if pending and yes:
        say(f"Trusted {', '.join(each.what for each in pending)}.")
    fail_if(["not trusted yet; if these may run as you, add --yes"] if pending and not yes else [])


def _review(terms: "Terms") -> Iterator[str]:
    """Control characters are spelt out, since they could hide a line from the reader."""
    yield f"[{terms.what}]" if terms.settings else terms.what
    yield from (f"  {name} = {json.dumps(value)}" for name, value in terms.settings.items())
    for path, data in terms.scripts.items():
        yield f"  {path}:"
        if b"\0" in data[:1000]:
            yield f"    a binary file of {len(data):,} bytes"
            continue
        for line in data.decode(errors="replace").rstrip("\n").expandtabs(4).split("\n"):
            yield f"    | {line if line.isprintable() else ascii(line)}"
    yield ""


COMMANDS = [roles, trust]
