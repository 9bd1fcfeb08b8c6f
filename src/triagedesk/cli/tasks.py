"""`triagedesk task`: doing the tasks that are left to people, and steering the rest."""

from pathlib import Path

import click

from triagedesk.cli.common import desk_command, emit, follow_up, say, table
from triagedesk.cli.work import labelled, show_report
from triagedesk.core.base.text import printable
from triagedesk.core.desk import Desk
from triagedesk.storage.evidence import GOOD

item_argument = click.argument("item", metavar="ID")
step_option = click.option("--step", metavar="NAME", help="Which step or role, if several wait.")


@click.group()
def task() -> None:
    """Claim and finish tasks, or steer an item's work."""


@task.command("list")
@desk_command
def list_tasks(desk: Desk, as_json: bool) -> None:
    """List the tasks that wait for a person, or that one holds."""
    found = desk.work.claims.open()
    titles = {each.id: each.title for each in desk.items.get_many(t.item_id for t in found)}
    rows = ((t.item_id, t.step, t.role, t.status, t.actor, titles[t.item_id]) for t in found)
    emit(as_json, found, lambda: table(("ITEM", "STEP", "ROLE", "STATUS", "BY", "TITLE"), rows))
    if not found:
        say("No task is waiting for a person.")


@task.command()
@item_argument
@click.option("--graph", metavar="NAME", help="Use this graph, and not the item's own.")
@desk_command
def start(desk: Desk, item: str, graph: str | None, as_json: bool) -> None:
    """Start an accepted item's work now, and run what can run."""
    desk.work.start(item, graph)
    _run(desk, item, as_json)


@task.command()
@item_argument
@step_option
@desk_command
def claim(desk: Desk, item: str, step: str | None, as_json: bool) -> None:
    """Take an item's next task, and print the folder to do it in."""
    held = desk.work.claims.claim(item, step)
    emit(as_json, held.assignment | {"folder": held.folder}, lambda: [str(held.folder)])
    say(f"You have {held.task.step} of item {held.task.item_id}, as {held.task.role}.")
    if instructions := held.assignment["task"]["instructions"]:
        say(instructions)
    for objection in held.assignment["feedback"]:
        say(f"From {objection['role']}: {objection['summary']}")
    verdicts = f" --verdict {'|'.join(held.assignment['task']['verdicts'])}"
    ending = f'--summary "…"{verdicts * (held.task.kind != "work")}'
    say(f"When done: triagedesk task attach {held.task.item_id} {ending}")


@task.command()
@item_argument
@click.option("--summary", "--notes", required=True, metavar="TEXT", help="What was done or found.")
@click.option("--verdict", metavar="WORD", help="pass or fail; yes or no; held or broke.")
@click.option("--reproduction", default="", metavar="TEXT", help="How to see the fault.")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file to add, such as a JUnit report; repeatable.",
)
@step_option
@desk_command
def attach(
    desk: Desk,
    item: str,
    summary: str,
    verdict: str | None,
    reproduction: str,
    files: tuple[Path, ...],
    step: str | None,
    as_json: bool,
) -> None:
    """Finish your task with evidence. That is your words, and whatever changed in its folder."""
    desk.work.claims.attach(
        item, summary, step=step, verdict=verdict, reproduction=reproduction, files=files
    )
    follow_up(desk)
    show_report(desk, desk.work.report(item), as_json)


@task.command()
@item_argument
@click.option("--notes", default="", metavar="TEXT", help="What you looked at.")
@desk_command
def confirm(desk: Desk, item: str, notes: str, as_json: bool) -> None:
    """Complete work that no check has settled, on your word."""
    desk.work.claims.confirm(item, notes)
    follow_up(desk)
    show_report(desk, desk.work.report(item), as_json)


@task.command("try")
@item_argument
@click.option("--role", required=True, metavar="NAME", help="The role to try.")
@click.option("--prompt", is_flag=True, help="Print what it would be told, and run nothing.")
@desk_command
def try_role(desk: Desk, item: str, role: str, prompt: bool, as_json: bool) -> None:
    """Run one role alone on an item, and show how its answer is read. Nothing is recorded.

    The role does run, with any side effects that it has.
    """
    from triagedesk.core.work import facts

    trial = desk.work.trial(role, item)
    if prompt:
        told = trial.prompt()
        emit(as_json, told, told.splitlines)
        return
    tried = trial.run(
        lambda data: click.echo(printable(data.decode(errors="replace")), nl=False, err=True)
    )
    found = tried.evidence
    stated = [("step", f"{found.step} ({found.kind})"), *facts.of_evidence(found)]
    emit(as_json, tried, lambda: [*labelled(stated), *tried.diff.splitlines()])
    if found.verdict not in GOOD:
        click.get_current_context().exit(1)


@task.command()
@item_argument
@step_option
@desk_command
def release(desk: Desk, item: str, step: str | None, as_json: bool) -> None:
    """Give up a claimed task, your own or an absent colleague's. Its folder is discarded."""
    desk.work.claims.release(item, step)
    show_report(desk, desk.work.report(item), as_json)


@task.command()
@item_argument
@click.option("--from", "back_to", metavar="STEP", help="Do this step again, and all that follow.")
@click.option("--afresh", is_flag=True, help="Start again from nothing, on the present base.")
@desk_command
def retry(desk: Desk, item: str, back_to: str | None, afresh: bool, as_json: bool) -> None:
    """Resume at the step that failed or was cut short. Steps that passed are not run again."""
    desk.work.retry(item, back_to, afresh=afresh)
    _run(desk, item, as_json)


@task.command()
@item_argument
@desk_command
def cancel(desk: Desk, item: str, as_json: bool) -> None:
    """Stop an item's work, whoever is running it. The item goes back to its owner."""
    desk.work.cancel(item)
    show_report(desk, desk.work.report(item), as_json)


def _run(desk: Desk, item: str, as_json: bool) -> None:
    desk.work.run(item_id=desk.items.get(item).id)
    follow_up(desk)
    report = desk.work.report(item)
    show_report(desk, report, as_json)
    if report.item.state == "rejected":
        click.get_current_context().exit(1)


COMMANDS = [task]
