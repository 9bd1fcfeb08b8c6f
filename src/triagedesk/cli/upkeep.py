"""Commands that look after a workspace."""

import csv
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from triagedesk.cli.common import (
    as_document,
    desk_command,
    emit,
    item_table,
    json_option,
    on_terminal,
    progress,
    say,
)
from triagedesk.core.base.errors import DeskError, UsageError
from triagedesk.core.base.text import counted
from triagedesk.core.desk import Desk
from triagedesk.core.workspace import access, paths
from triagedesk.core.workspace.worker import BackgroundWorker

if TYPE_CHECKING:
    from triagedesk.core.upkeep.doctor import Finding
    from triagedesk.core.upkeep.purge import Purged

_ANY_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("file", type=_ANY_PATH)
@json_option
@click.pass_context
def backup(ctx: click.Context, file: Path, as_json: bool) -> None:
    """Copy the workspace into one file, even while in use.

    The file holds the database, the configuration and the knowledge.
    """
    with progress("Backing up"):
        path = Desk.back_up(paths.find(ctx.find_root().params.get("workspace")), file)
    size = path.stat().st_size
    emit(as_json, {"file": path, "bytes": size}, lambda: [f"Wrote {path}, {size / 1e6:,.1f} MB."])


@click.command()
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.argument("folder", metavar="[DIR]", type=_ANY_PATH, required=False)
@click.option("--replace", is_flag=True, help="Set aside the database that is there.")
@click.option("--shared", metavar="GROUP", help="Make a new workspace for this Unix group.")
@json_option
@click.pass_context
def restore(
    ctx: click.Context,
    file: Path,
    folder: Path | None,
    replace: bool,
    shared: str | None,
    as_json: bool,
) -> None:
    """Bring a backup back, into DIR or this workspace."""
    from triagedesk.core.upkeep import backup

    folder = folder or ctx.find_root().params.get("workspace") or paths.find().root
    with progress("Restoring"):
        restored = backup.restore(file, folder, replace=replace, shared=shared)
    lines = [f"Restored {restored.workspace}."]
    if restored.set_aside:
        Desk.open(restored.workspace, progress).close()  # which repeats its purges
    if restored.purged:
        lines.append(f"Purged again: {', '.join(f'#{each}' for each in restored.purged)}.")
    if restored.set_aside:
        lines.append(f"The database that was there is now {restored.set_aside}.")
    emit(as_json, restored, lambda: lines)


# Without -h, which would be found in a query such as -author:bot.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1)
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"]),
    help="jsonl has everything; csv lists items. The default is jsonl, but for a .csv file.",
)
@click.option("--output", type=_ANY_PATH, metavar="FILE", help="Write here, readable by you alone.")
@desk_command
def export(
    desk: Desk, query: tuple[str, ...], form: str | None, output: Path | None, as_json: bool
) -> None:
    """Export as JSON Lines or CSV. With a QUERY, only the items that match."""
    from triagedesk.core.base import atomic_file

    for word in query:
        if word.startswith("--") or word == "-o":
            raise click.NoSuchOption(word, possibilities=["--output", "--format"])
        if word.endswith((".jsonl", ".csv")) and ":" not in word:
            raise click.UsageError(f"{word} would be taken as a query; write --output {word}")
    as_csv = form == "csv" or bool(not form and output and output.suffix.lower() == ".csv")
    if as_csv and as_json and not output:
        raise click.UsageError("--json with CSV needs --output, since both would be printed")
    with ExitStack() as stack:
        stream, shown = sys.stdout, None
        if output:
            draft = stack.enter_context(
                atomic_file.replacing(access.destination(desk.workspace, output))
            )
            stream = stack.enter_context(draft.open("w", encoding="utf-8", newline=""))
            shown = stack.enter_context(progress("Exporting"))
        if as_csv:
            count = _write_csv(desk.exports.rows(" ".join(query), shown), stream)
        else:
            records = desk.exports.records(" ".join(query), shown)
            count = _write_json(records, stream, as_array=as_json and not output)
    if output:
        line = f"Wrote {counted(count, 'record')} to {output}."
        emit(as_json, {"file": output, "records": count}, lambda: [line])


def _write_csv(rows: Iterable[Iterable[str]], stream: TextIO) -> int:
    # Every cell is quoted, so that a spreadsheet which splits on semicolons finds no formula.
    writer, count = csv.writer(stream, quoting=csv.QUOTE_ALL), -1
    for row in rows:
        writer.writerow(row)
        count += 1
    return count


def _write_json(records: Iterable[dict[str, Any]], stream: TextIO, as_array: bool) -> int:
    count = 0
    for count, record in enumerate(records, 1):
        if as_array:
            stream.write("[" if count == 1 else ",")
        stream.write(f"{as_document(record)}\n")
    if as_array:
        stream.write("]\n")
    return count


@click.command()
@click.option("--repair", is_flag=True, help="Mend permissions, and rebuild what is out of step.")
@click.option("--rebuild", is_flag=True, help="Also rebuild the index, entities and learned model.")
@json_option
@click.pass_context
def doctor(ctx: click.Context, repair: bool, rebuild: bool, as_json: bool) -> None:
    """Check the workspace. This covers the file, indexes, permissions, model and confinement."""
    found = paths.find(ctx.find_root().params.get("workspace"))
    with suppress(DeskError):  # which the checks will meet, and report
        Desk.open(found.root, progress).close()  # so that an upgrade has bars of its own
    with progress("Checking") as shown:
        findings = Desk.examine(found, repair=repair, rebuild=rebuild, progress=shown)
    if rebuild:
        BackgroundWorker(found).summon()  # every item is to be encoded again
    well = all(finding.status != "problem" for finding in findings)
    emit(as_json, {"ok": well, "checks": findings}, lambda: _verdicts(findings))
    ctx.exit(0 if well else 1)


def _verdicts(findings: Iterable["Finding"]) -> Iterator[str]:
    for finding in findings:
        yield f"{finding.status:9}{finding.check:15}{finding.summary}"
        yield from (f"{'':24}{detail}" for detail in finding.details[:20])


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--reason", help="Why, for the record. It is kept, so do not quote the content.")
@click.option(
    "--allow-edits", is_flag=True, help="Let a changed version of the record come in as a new item."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Without a terminal this is required.")
@desk_command
def purge(
    desk: Desk,
    ids: tuple[str, ...],
    reason: str | None,
    allow_edits: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Erase items' content for good. Use it for a leaked secret or a deletion request."""
    doomed = [desk.items.get(name) for name in ids]
    if not yes and not on_terminal():
        raise UsageError("a purge cannot be undone; pass --yes to go ahead")
    if not yes:
        say("\n".join(item_table(doomed)))
        click.confirm("Erase for good? This cannot be undone", abort=True, err=True)
    with progress("Purging") as shown:
        purged = desk.purges.purge(
            [item.id for item in doomed], reason, allow_edits=allow_edits, progress=shown
        )
    emit(as_json, purged, lambda: _account(purged))


def _account(purged: "Purged") -> Iterator[str]:
    numbers = ", ".join(f"#{each}" for each in purged.items)
    yield f"Purged {numbers}, and dropped {counted(purged.originals, 'stored file')}."
    if purged.quoted_by:
        others = ", ".join(f"#{each}" for each in purged.quoted_by)
        yield f"Its words were starred out of what the tasks of {others} left."
    yield "The content may still be in:"
    yield from (f"  {path}" for path in purged.files)
    yield from (f"  the git branch {name}" for name in purged.branches)
    yield from (f"  #{each}, a duplicate; purge or reopen it" for each in purged.duplicates)
    yield from (f"  #{each}, a request in the same words; purge it too" for each in purged.repeats)
    yield from (f"  #{each}, which had the same credential" for each in purged.same_secret)
    yield from (f"  #{each}, which has a passage of it" for each in purged.same_words)
    yield from (f"  the work on #{each}, which shares a passage" for each in purged.alike_work)
    yield from (f"  the stored bytes of {each}, which could not be read" for each in purged.unread)
    if purged.unread:
        yield "    (to drop those, dismiss them with `retry --dismiss`, and purge again)"
    yield "  earlier backups and exports"


COMMANDS = [backup, restore, export, doctor, purge]
