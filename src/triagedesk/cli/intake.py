"""Commands that take things in."""

import sys
import threading
from collections.abc import Callable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from triagedesk.cli.common import (
    as_document,
    echo,
    emit,
    fail_if,
    follow_up,
    pass_desk,
    progress,
    quick_command,
    say,
    table,
)
from triagedesk.core.base import credentials
from triagedesk.core.desk import Desk
from triagedesk.core.intake.tally import Failure, Tally
from triagedesk.core.readers.records import OPTIONS, Columns

if TYPE_CHECKING:
    from triagedesk.core.intake.preview import DryRun

source_option = click.option(
    "--source", metavar="NAME", help="Where these come from. It scopes bare ids like 12."
)


def column_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that name columns, passed on as `columns`."""

    @click.option("--title", metavar="COLUMN", help="The column that holds titles.")
    @click.option("--body", metavar="COLUMN", help="The column that holds the text.")
    @click.option("--id", metavar="COLUMN", help="The column that holds ids.")
    @click.option(
        "--day-first/--month-first",
        default=None,
        help="How to read 01/02/2024, where no other date in the file settles it.",
    )
    @click.option("--encoding", help="The encoding, such as cp1251, in place of a guess.")
    @click.option("--records", metavar="PATH", help="In JSON, the list that holds the records.")
    @wraps(command)
    def with_columns(*args: Any, **options: Any) -> None:
        named = {name: options.pop(name) for name in OPTIONS}
        command(*args, columns=Columns(**named), **options)

    return with_columns


def report(tally: Tally, as_json: bool) -> None:
    emit(as_json, tally, lambda: [str(tally)])
    fail_if(tally.failures)


@click.command()
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False)
)
@column_options
@source_option
@click.option("--dry-run", is_flag=True, help="Show how each file is understood; store nothing.")
@quick_command
def add(
    desk: Desk,
    paths: tuple[str, ...],
    columns: Columns,
    source: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Take in files or folders; - reads standard input. An export gives one item a record."""
    files = [path for path in paths if path != "-"]
    if dry_run:
        found = desk.previews.of(files, columns, source)
        if "-" in paths:
            found.append(desk.previews.of_stream(sys.stdin.buffer, "stdin", columns, source))
        emit(as_json, found, lambda: (line for each in found for line in _understood(each)))
        fail_if([Failure(each.path, each.error) for each in found if each.error])
        return
    credentials.prepare()
    desk.embedder.prefetch()
    with progress("Taking in") as shown:
        tally = desk.intake.add(files, columns, source, shown)
        if "-" in paths:
            tally += desk.intake.add_stream(sys.stdin.buffer, "stdin", columns, source, shown)
    follow_up(desk)
    report(tally, as_json)


def _understood(preview: "DryRun") -> Iterator[str]:
    counts = (f"{count:,} {what}" for what, count in preview.counts.items() if count)
    facts = {
        "format": ", ".join(filter(None, (*preview.formats, preview.encoding))),
        **{role: f'"{column}"' for role, column in preview.roles.items()},
        "source": preview.source,
        "fields": ", ".join(preview.fields),
        "encoding": ". ".join(preview.guesses),
        "records": ", ".join([f"{preview.records:,}", *counts]),
    }
    yield preview.path
    yield from (f"  {line}" for line in table((), (e for e in facts.items() if e[1]), whole=True))
    rows = [(e.external_id, e.created_at, e.author, e.title) for e in preview.first]
    yield from (f"  {line}" for line in table(("ID", "CREATED", "AUTHOR", "TITLE"), rows) if rows)
    yield ""


def batch(desk: Desk, as_json: bool) -> None:
    desk.embedder.prefetch()
    with progress("Taking in") as shown:
        run = desk.service.batch(shown)
    desk.background.delegate()
    lines = [f"{run.tally}, {run.sent:,} sent" if run.sent else str(run.tally)]
    if run.completed or run.rejected:
        lines.append(f"Work: {run.completed:,} completed, {len(run.rejected):,} rejected")
    emit(as_json, run, lambda: [*lines, *(f"Waiting: {each}" for each in run.waiting)])
    fail_if(run.problems)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print each event as a line of JSON.")
@pass_desk
def watch(desk: Desk, as_json: bool) -> None:
    """Do what --batch does until stopped. Each event is printed as a line."""
    from triagedesk.core.base.text import one_line
    from triagedesk.core.items.detail import describe

    desk.embedder.prefetch()
    stop = threading.Event()
    feed = desk.service.follow(stop)
    say(f"Watching {desk.workspace.inbox}; Ctrl-C stops.")
    try:
        with desk.service.running(stop, say):
            for event in feed:
                item = f"#{event.item_id} " if event.item_id else ""
                line = f"{event.at} {event.actor} {item}{describe(event)}"
                echo(as_document(event) if as_json else one_line(line))
    except (KeyboardInterrupt, SystemExit):
        say("Stopped.")


COMMANDS = [add, watch]
