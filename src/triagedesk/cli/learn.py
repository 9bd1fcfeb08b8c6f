"""Commands that teach the classifier and report on it."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import desk_command, emit, fail_if, limit_option, progress, table
from triagedesk.cli.intake import column_options, source_option
from triagedesk.core.base.text import counted
from triagedesk.core.desk import Desk
from triagedesk.core.readers.records import Columns

if TYPE_CHECKING:
    from triagedesk.core.classify.reports.feedback import AccuracyReport
    from triagedesk.core.operations.teach import Taught

MOST_NAMED = 20


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--label", metavar="COLUMN", required=True, help="The column that holds the type.")
@click.option("--owner", metavar="COLUMN", help="The column that holds the owner.")
@click.option("--add-types", is_flag=True, help="Make a type of each label that is not one yet.")
@column_options
@source_option
@desk_command
def teach(
    desk: Desk,
    file: Path,
    label: str,
    owner: str | None,
    add_types: bool,
    columns: Columns,
    source: str | None,
    as_json: bool,
) -> None:
    """Learn from a tracker's labelled history. It is taken in as closed items."""
    with progress("Learning") as shown:
        taught = desk.teacher.teach(
            file,
            label,
            owner,
            add_types=add_types,
            columns=columns,
            source=source,
            progress=shown,
        )
    emit(as_json, taught, lambda: _taught_lines(taught))
    fail_if(taught.tally.failures)


def _taught_lines(taught: "Taught") -> Iterator[str]:
    yield str(taught.tally)
    if taught.skipped:
        yield f"Skipped {counted(taught.skipped, 'record')} with no usable label."
    if taught.new_types:
        named = ", ".join(taught.new_types[:MOST_NAMED])
        more = " and more, which `profile show` lists" * (len(taught.new_types) > MOST_NAMED)
        yield f"{counted(len(taught.new_types), 'new type')}: {named}{more}"
    if tried := taught.cross_validation:
        yield (
            f"Accuracy on later items {tried.accuracy:.1%}, macro F1 {tried.macro_f1:.3f} "
            f"(the latest {tried.tested:,} of {counted(tried.lessons, 'example')}, "
            "each judged by earlier ones)."
        )
        if tried.owner_accuracy is not None:
            yield f"Owners: {tried.owner_accuracy:.1%} right on later items."
    else:
        yield "Too few examples so far to measure accuracy."
    if taught.resuggested:
        yield _resuggested(taught.resuggested)


def _resuggested(count: int) -> str:
    return f"{counted(count, 'item')} re-suggested."


@click.group()
def feedback() -> None:
    """Review the classifier's examples, accuracy and cues."""


@feedback.command()
@limit_option(50)
@desk_command
def history(desk: Desk, limit: int, as_json: bool) -> None:
    """List the decisions that taught, newest first."""
    entries = desk.feedback.history(limit)
    rows = (
        (
            each.at,
            each.actor,
            each.item,
            _became(each.original, each.corrected),
            _became(each.original_owner, each.corrected_owner),
            each.title + (f" ({each.reason})" if each.reason else ""),
        )
        for each in entries
    )
    heading = ("AT", "BY", "ITEM", "TYPE", "OWNER", "TITLE")
    emit(as_json, entries, lambda: table(heading, rows) or ["Nothing accepted or corrected yet."])


def _became(before: str, after: str) -> str:
    return after if before == after else f"{before} -> {after}"


@feedback.command()
@desk_command
def accuracy(desk: Desk, as_json: bool) -> None:
    """Show how often suggestions were right, and which cues to change."""
    report = desk.feedback.accuracy()
    emit(as_json, report, lambda: _report_lines(report))


def _report_lines(report: "AccuracyReport") -> Iterator[str]:
    overall = report.overall
    if not overall.total:
        yield "Nothing reviewed yet. Accuracy is counted over accepted and corrected items."
    else:
        reviewed = counted(overall.total, "reviewed item")
        right = _percent(overall.accuracy)
        yield f"{right} right over {reviewed}; {overall.corrected:,} corrected.\n"
        yield from table(
            ("TYPE", "SUGGESTED", "CORRECTED", "RIGHT", "DECIDED", "FOUND"),
            (
                (name, r.total, r.corrected, _percent(r.accuracy), r.decided, _percent(r.recall))
                for name, r in report.by_type.items()
            ),
        )
    yield f"\n{report.inbox}"
    if report.confusions:
        yield "\nRepeated confusions"
        for each in report.confusions:
            yield f"  {each.suggested} corrected to {each.decided}: {each.count} times"
    if report.suggestions:
        yield "\nSuggested cue changes (make one with `triagedesk feedback apply N [--preview]`)"
        for number, advice in enumerate(report.suggestions, 1):
            yield f"  {number}. {advice.text}"
    if report.auto_accept:
        yield f"\n{report.auto_accept}"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


@feedback.command()
@click.argument("number", type=click.IntRange(1))
@click.option("--preview", is_flag=True, help="Only list the items that would change type.")
@desk_command
def apply(desk: Desk, number: int, preview: bool, as_json: bool) -> None:
    """Apply a cue change, by its number in `feedback accuracy`."""
    suggestions = desk.feedback.accuracy().suggestions
    if number > len(suggestions):
        raise click.UsageError(
            f"there is no suggestion {number}; see `triagedesk feedback accuracy`"
        )
    advice = suggestions[number - 1]
    if preview:
        moves = desk.feedback.preview(advice.change)
        rows = ((each.item, _became(each.before, each.after), each.title) for each in moves)
        lines = table(("ITEM", "TYPE", "TITLE"), rows) or [
            "No item in the inbox would change type."
        ]
        emit(as_json, {"suggestion": advice, "moves": moves}, lambda: [advice.text, *lines])
    else:
        count = desk.feedback.apply(advice.change)
        lines = [advice.text, f"Applied. {_resuggested(count)}"]
        emit(as_json, {"suggestion": advice, "resuggested": count}, lambda: lines)


@feedback.command()
@desk_command
def cues(desk: Desk, as_json: bool) -> None:
    """List the cue changes that have been applied."""
    changes = desk.feedback.applied()
    rows = ((each.type, each.list, each.phrase) for each in changes)
    emit(as_json, changes, lambda: table(("TYPE", "LIST", "PHRASE"), rows) or ["None applied."])


@feedback.command()
@click.argument("type")
@click.argument("phrase")
@desk_command
def revert(desk: Desk, type: str, phrase: str, as_json: bool) -> None:
    """Take back an applied cue change."""
    count = desk.feedback.revert(type, phrase)
    emit(as_json, {"resuggested": count}, lambda: [_resuggested(count)])


@feedback.command()
@desk_command
def relearn(desk: Desk, as_json: bool) -> None:
    """Fit the model again, and re-suggest the whole inbox."""
    with progress("Learning") as shown:
        count = desk.classifier.relearn(shown)
    emit(as_json, {"resuggested": count}, lambda: [_resuggested(count)])


COMMANDS = [teach, feedback]
