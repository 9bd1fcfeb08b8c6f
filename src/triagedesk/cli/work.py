"""Commands that submit work and show what it left."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import desk_command, emit, follow_up, say, table, text_or_stdin
from triagedesk.core.base.errors import Refused
from triagedesk.core.desk import Desk

if TYPE_CHECKING:
    from triagedesk.core.operations.submit import Submitted
    from triagedesk.core.work.report import Report


@click.command()
@click.argument("text")
@click.option("--approve", is_flag=True, help="Approve the work, should its type need that.")
@click.option("--domain", help="What the request is about.")
@click.option("--constraint", "constraints", multiple=True, help="A limit on the work; repeatable.")
@click.option("--requirement", "requirements", multiple=True, help="A must; repeatable.")
@click.option("--graph", metavar="NAME", help="Use this graph, and not the type's chain.")
@desk_command
def submit(
    desk: Desk,
    text: str,
    approve: bool,
    domain: str | None,
    constraints: tuple[str, ...],
    requirements: tuple[str, ...],
    graph: str | None,
    as_json: bool,
) -> None:
    """Run one request through the pipeline and print its result. With -, it is read from stdin."""
    done = desk.submit(
        text_or_stdin(text),
        domain=domain,
        constraints=constraints,
        requirements=requirements,
        approve=approve,
        graph=graph,
    )
    emit(as_json, done, lambda: filter(None, [done.result]))
    for line in _outcome(done):
        say(line)
    follow_up(desk)
    if done.state == "rejected":
        click.get_current_context().exit(1)


def _outcome(done: "Submitted") -> Iterator[str]:
    item = done.item
    recalled = f", with the result of item {done.recalled_from}" if done.cache_hit else ""
    yield f"Item {item.id} ({item.type}) is {item.state}{recalled} ({done.duration_ms:,.0f} ms)."
    if done.questions:
        yield "It says too little to work from. Submit it again with answers to these:"
        yield from (f"  - {question}" for question in done.questions)
    elif item.state == "rejected":
        reason = (item.reason or "").removeprefix(f"{item.gate}: ")
        yield f"The {item.gate} gate refused it: {reason}"
        yield f"`triagedesk evidence {item.id}` shows what each role did."
    yield from (f"Waiting: {why}" for why in done.waiting)
    for each in done.suggestions:
        yield f"See also item {each.item} ({each.similarity:.0%} alike); not reused: {each.why_not}"


@click.command()
@click.argument("item", metavar="ID")
@click.option(
    "--output",
    "task",
    type=click.IntRange(1, 2**62),
    metavar="TASK",
    help="Print what this task printed.",
)
@click.option("--diff", is_flag=True, help="Print the changes that the work made.")
@click.option(
    "--save",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the files that the work made into this new folder.",
)
@desk_command
def evidence(
    desk: Desk, item: str, task: int | None, diff: bool, folder: Path | None, as_json: bool
) -> None:
    """Show an item's tasks, their evidence and its receipt."""
    report = desk.work.report(item)
    if task:
        if not any(each.id == task for each in (*report.tasks, *desk.work.tasks(report.item.id))):
            raise Refused(f"item {report.item.id} has no task {task}; run this without --output")
        _print(desk.work.output(task)[0], as_json)
    elif diff:
        _print(desk.work.whole_diff(report), as_json)
    elif folder:
        saved = desk.work.save_files(report, folder)
        emit(as_json, saved, lambda: map(str, saved))
    else:
        show_report(desk, report, as_json)


def _print(data: bytes, as_json: bool) -> None:
    """Bytes go to a pipe as they are, so that a diff can be applied."""
    if as_json or sys.stdout.isatty():
        words = data.decode(errors="replace")
        emit(as_json, words, lambda: [words.rstrip("\n")])
    else:
        click.echo(data, nl=False)


def show_report(desk: Desk, report: "Report", as_json: bool) -> None:
    from triagedesk.core.work import facts

    item = report.item
    checked = desk.completion.receipt(item.id) if item.state == "completed" else None

    def lines() -> Iterator[str]:
        yield f"#{item.id} {item.title}"
        waits = [("waiting", str(why)) for why in report.waiting]
        yield from labelled([("state", item.state), *facts.of_run(report), *waits])
        yield from labelled(facts.of_findings(report))
        rows = []
        for task in report.tasks:
            left = report.evidence_of(task)
            outcome = (left.verdict, facts.took(left.duration_s)) if left else (task.status, "")
            said = left.summary if left else task.note
            rows.append((task.id, task.round, task.step, task.role, *outcome, said))
        for note in (each for each in report.evidence if each.task_id is None):
            rows.append((0, 1, "note", note.actor, note.verdict, "", note.summary))
        if rows:
            yield ""
            heading = ("TASK", "ROUND", "STEP", "ROLE", "OUTCOME", "TOOK", "SUMMARY")
            yield from table(heading, ((row[0] or "", *row[1:]) for row in rows))
        if checked:
            verifies = "verifies, but the item has changed since" if checked.since else "verifies"
            yield f"\nThe receipt {'DOES NOT VERIFY' if checked.problems else verifies}."
            yield from labelled(facts.of_receipt(checked))

    emit(as_json, report.to_json() | {"receipt": checked}, lines)


def labelled(facts: Iterable[tuple[str, str]]) -> list[str]:
    return [
        f"  {'' if at else label:<9} {line}"
        for label, value in facts
        for at, line in enumerate(value.splitlines())
    ]


COMMANDS = [submit, evidence]
