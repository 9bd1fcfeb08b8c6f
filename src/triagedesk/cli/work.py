"""Commands that submit work, show it, and say who may do it."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import (
    emit,
    fail_if,
    json_option,
    on_terminal,
    pass_desk,
    run_hooks,
    say,
    table,
    text_or_stdin,
)
from triagedesk.core import times
from triagedesk.core.desk import Desk
from triagedesk.core.errors import Refused
from triagedesk.core.text import counted, printable

if TYPE_CHECKING:
    from triagedesk.core.trust import Terms
    from triagedesk.core.work.report import Report
    from triagedesk.core.work.status import RoleStatus, Status
    from triagedesk.core.work.submission import Submitted


@click.command()
@click.argument("text")
@click.option("--approve", is_flag=True, help="Approve the work, should its type need that.")
@click.option("--domain", help="What the request is about.")
@click.option("--constraint", "constraints", multiple=True, help="A limit on the work; repeatable.")
@click.option("--requirement", "requirements", multiple=True, help="A must; repeatable.")
@click.option("--graph", metavar="NAME", help="Use this graph, and not the type's chain.")
@json_option
@pass_desk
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
    run_hooks(desk)
    if done.state == "rejected":
        click.get_current_context().exit(1)


def _outcome(done: "Submitted") -> Iterator[str]:
    item = done.item
    recalled = f", with the result of item {done.recalled_from}" * done.cache_hit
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
@json_option
@pass_desk
def evidence(
    desk: Desk, item: str, task: int | None, diff: bool, folder: Path | None, as_json: bool
) -> None:
    """Show an item's tasks, what each left behind, and its receipt."""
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
        waits = [("waiting", why) for why in report.waiting]
        yield from _labelled([("state", item.state), *facts.of_run(report), *waits])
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
            yield f"\nThe receipt {'DOES NOT VERIFY' if checked.problems else 'verifies'}."
            yield from _labelled(facts.of_receipt(checked))

    emit(as_json, report.to_json() | {"receipt": checked}, lines)


def _labelled(facts: Iterable[tuple[str, str]]) -> list[str]:
    return [f"  {label:<9} {value}" for label, value in facts]


@click.command()
@json_option
@pass_desk
def roles(desk: Desk, as_json: bool) -> None:
    """List the roles, what each is bound to, and how busy it has been."""
    from triagedesk.core.work import status

    found = status.roles(desk)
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
            f"process {each.process}" + " (gone)" * (not each.alive),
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
@json_option
@pass_desk
def trust(desk: Desk, names: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Review the commands that others could have written, and let them run as you.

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


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def example(folder: Path) -> None:
    """Make a workspace with the gated loop's example: a repository, roles and an issue."""
    from triagedesk.core.work.example import install

    with Desk.create(folder) as desk:
        install(desk)
    say(f"Made {folder}. Next:\n  cd {folder}\n  triagedesk --batch\n  triagedesk evidence 1")


COMMANDS = [submit, evidence, roles, trust, example]
