"""Commands that decide. Each takes ids, or --where and a query."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from triagedesk.cli.common import (
    emit,
    fail_if,
    follow_up,
    item_table,
    on_terminal,
    quick_command,
    say,
    text_or_stdin,
)
from triagedesk.core.base.errors import DeskError, Refused
from triagedesk.core.base.text import counted
from triagedesk.core.desk import Desk
from triagedesk.storage import outbox
from triagedesk.storage.item import PRIORITIES

if TYPE_CHECKING:
    from triagedesk.core.decisions.ledger import Outcome

Ids = Sequence[int | str]

reason_option = click.option("--reason", help="Why, for the item's history.")


def on_items(act: Callable[..., None]) -> click.Command:
    """A command that takes ids, or --where and a query."""

    @click.command()
    @click.argument("ids", metavar="ID...", nargs=-1)
    @click.option(
        "--where", metavar="QUERY", help="Act on every item that matches, in place of ids."
    )
    @quick_command
    @wraps(act)
    def command(desk: Desk, ids: Ids, where: str | None, **options: Any) -> None:
        if bool(ids) == bool(where and where.strip()):
            raise click.UsageError("name the items by their ids or with --where, one or the other")
        if where:
            desk.follow_up.settle()
        elif "type" not in options:  # a correction brings its own
            _settle(desk, ids)
        act(desk, desk.items.chosen(where) if where else ids, **options)

    return command


def decision(decide: Callable[..., "Outcome"]) -> click.Command:
    @wraps(decide)
    def reported(desk: Desk, ids: Ids, as_json: bool, **options: Any) -> None:
        _report(desk, lambda: decide(desk, ids, **options), as_json)

    return on_items(reported)


def _settle(desk: Desk, ids: Ids) -> None:
    """A decision prints the suggested type and may keep it, so earlier corrections come first."""
    for each in ids:
        with suppress(DeskError):  # the decision itself tells of a wrong id
            if desk.items.get(each).in_triage:
                desk.follow_up.settle(corrections_only=True)
                return


def _report(desk: Desk, decide: Callable[[], "Outcome"], as_json: bool) -> None:
    try:
        outcome = decide()
    except Refused:
        emit(as_json, [], list)
        raise
    emit(as_json, outcome.items, lambda: item_table(outcome.items))
    for notice in outcome.notices:
        say(notice)
    if waiting := outbox.count(desk.store, outbox.PENDING, desk.actor):
        say(
            f"{waiting:,} in your outbox, for the next sync; `triagedesk sync --now` sends at once."
        )
    follow_up(desk)
    fail_if(outcome.refused)


@decision
def accept(desk: Desk, ids: Ids) -> "Outcome":
    """Confirm the suggested type and route to the owner. This teaches the classifier."""
    return desk.decisions.accept(ids)


@decision
@click.option("--type", required=True, help="The right type.")
@click.option("--owner", help="The right owner, if not the type's own.")
@reason_option
def correct(desk: Desk, ids: Ids, type: str, owner: str | None, reason: str | None) -> "Outcome":
    """Set the right type and route to the owner. This teaches the classifier."""
    return desk.decisions.correct(ids, type, owner, reason)


@decision
@click.option("--owner", metavar="ROLE", help="The role or team that owns it.")
@click.option(
    "--to", metavar="USER", help='The Unix user who takes it: a name, "me", or "" for nobody.'
)
@reason_option
def assign(
    desk: Desk, ids: Ids, owner: str | None, to: str | None, reason: str | None
) -> "Outcome":
    """Route to an owner, a user or both."""
    return desk.decisions.assign(ids, owner, to, reason)


@decision
@click.option(
    "--level", required=True, type=click.Choice(PRIORITIES, case_sensitive=False), help="How soon."
)
@reason_option
def prioritize(desk: Desk, ids: Ids, level: str, reason: str | None) -> "Outcome":
    """Set the priority. It outlasts whatever the source says later."""
    return desk.decisions.prioritize(ids, level, reason)


@decision
@click.option("--add", metavar="LABEL", multiple=True, help="Add this label.")
@click.option("--remove", metavar="LABEL", multiple=True, help="Remove this label.")
def label(desk: Desk, ids: Ids, add: tuple[str, ...], remove: tuple[str, ...]) -> "Outcome":
    """Change labels, here and at a tracker that is written to."""
    return desk.decisions.label(ids, add, remove)


@decision
@click.option("--text", help="What to say; - reads standard input.")
@click.option("--saved", metavar="NAME", help="A reply from [replies] in triagedesk.toml.")
@click.option("--questions", is_flag=True, help="Ask the brief's open questions.")
@click.option("--edit", is_flag=True, help="Open it in $EDITOR first, as happens with no text.")
@click.option("--wait", is_flag=True, help="Snooze until the reporter writes.")
def reply(
    desk: Desk,
    ids: Ids,
    text: str | None,
    saved: str | None,
    questions: bool,
    edit: bool,
    wait: bool,
) -> "Outcome":
    """Answer the reporter, through the outbox."""
    if (given := (text is not None) + bool(saved) + questions) > 1:
        raise click.UsageError("give one of --text, --saved and --questions")
    words = desk.replies.saved(saved) if saved else text_or_stdin(text or "")
    words = desk.replies.questions if questions else words
    if edit or not given:
        if len(ids) != 1 or not (edit or on_terminal()):
            raise click.UsageError("give --text or --saved; $EDITOR is for one item, at a terminal")
        desk.outbox.recipient(item := desk.items.get(ids[0]))
        if not (words := click.edit(words if isinstance(words, str) else words(item)) or ""):
            raise Refused("nothing was saved in the editor, so nothing is sent")
    return desk.decisions.reply(ids, words, wait)


@decision
@click.option(
    "--until",
    "--for",
    default="activity",
    metavar="WHEN",
    help="4h, 2d, tomorrow, mon or a date. Without it, until there is news.",
)
@reason_option
def snooze(desk: Desk, ids: Ids, until: str, reason: str | None) -> "Outcome":
    """Hide until a time or news, whichever is first."""
    return desk.decisions.snooze(ids, until, reason)


@decision
@click.option("--of", required=True, metavar="ID", help="The item to merge into.")
def duplicate(desk: Desk, ids: Ids, of: str) -> "Outcome":
    """Merge into another item. Later replies follow the merge."""
    return desk.decisions.duplicate(ids, of)


@decision
@reason_option
def reject(desk: Desk, ids: Ids, reason: str | None) -> "Outcome":
    """Close without work."""
    return desk.decisions.reject(ids, reason)


@decision
@reason_option
def reopen(desk: Desk, ids: Ids, reason: str | None) -> "Outcome":
    """Bring a closed, merged, snoozed or muted item back."""
    return desk.decisions.reopen(ids, reason)


@decision
def approve(desk: Desk, ids: Ids) -> "Outcome":
    """Let work start on an item that needs approval. An edit to the item voids this."""
    return desk.decisions.approve(ids)


@decision
@click.option("--notes", required=True, metavar="TEXT", help="What was done. This is the evidence.")
def done(desk: Desk, ids: Ids, notes: str) -> "Outcome":
    """Complete an item, with a note as the evidence."""
    return desk.decisions.done(ids, notes)


@click.command()
@click.argument("item", metavar="ID")
@click.argument("text", nargs=-1, required=True)
@quick_command
def note(desk: Desk, item: str, text: tuple[str, ...], as_json: bool) -> None:
    """Add a note to an item."""
    _settle(desk, [item])
    _report(desk, lambda: desk.decisions.note([item], " ".join(text)), as_json)


@click.command()
@quick_command
def undo(desk: Desk, as_json: bool) -> None:
    """Take back your latest decision. This covers all the items that it touched."""

    def take_back() -> "Outcome":
        outcome = desk.decisions.undo()
        if outcome.items or not outcome.refused:
            say(f"Undid {outcome.kind} on {counted(len(outcome.items), 'item')}.")
        return outcome

    _report(desk, take_back, as_json)


@on_items
def read(desk: Desk, ids: Ids, as_json: bool) -> None:
    """Mark as read, for you. Showing an item or deciding on it does so too."""
    named = [desk.items.get(each) for each in ids]
    desk.items.mark_read(named)
    marked = desk.items.get_many(item.id for item in named)
    emit(as_json, marked, lambda: item_table(marked))


@click.command()
@click.argument("item", metavar="ID")
@click.option("--message", required=True, type=int, metavar="N", help="As `show` numbers them.")
@click.option("--title", help="The new item's title, if not the message's first line.")
@quick_command
def split(desk: Desk, item: str, message: int, title: str | None, as_json: bool) -> None:
    """Make a message and the later ones an item of their own."""
    _settle(desk, [item])
    both = desk.splitter.split(item, message, title)
    emit(as_json, both, lambda: item_table(both))
    follow_up(desk)


COMMANDS = [
    *(accept, correct, assign, prioritize, snooze, duplicate, reject, reopen, approve, note, done),
    *(label, reply, undo, read, split),
]
