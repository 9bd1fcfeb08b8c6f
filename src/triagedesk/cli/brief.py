"""The `brief` command."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import (
    desk_command,
    emit,
    json_option,
    open_desk,
    say,
    table,
    text_or_stdin,
)
from triagedesk.core.base.errors import UsageError
from triagedesk.core.workspace import paths

if TYPE_CHECKING:
    from triagedesk.core.brief.model import Brief
    from triagedesk.core.brief.score import Score
    from triagedesk.core.desk import Desk

Pairs = tuple[tuple[str, str], ...]


def _pairs(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Pairs:
    if bare := [each for each in given if "=" not in each and option.name != "answers"]:
        raise click.BadParameter(f'"{bare[0]}" should be written as {option.metavar}')
    return tuple(
        (name.strip(), value.strip()) for name, _, value in (each.partition("=") for each in given)
    )


@click.command()
@click.argument("item", metavar="[ID]", required=False)
@click.option("--text", metavar="TEXT", help="Brief this text, or stdin for -. Needs no workspace.")
@click.option(
    "--profile", metavar="NAME_OR_FILE", help="With --text: use this profile's vocabulary."
)
@click.option("--model", "by_model", is_flag=True, help="Send the text to the workspace's model.")
@click.option(
    "--answer",
    "answers",
    multiple=True,
    callback=_pairs,
    metavar="TOPIC[=TEXT]",
    help="Answer a question; with no text, take its default.",
)
@click.option(
    "--set",
    "added",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=TEXT",
    help="Set a field, or add an entry to a list.",
)
@click.option(
    "--remove",
    "removed",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=TEXT",
    help="Remove the entry that starts with this text.",
)
@click.option(
    "--reply", is_flag=True, help="Print the open questions as a message to the requester."
)
@click.option("--versions", is_flag=True, help="List the brief's versions.")
@click.option("--version", type=int, metavar="N", help="Show this version instead of the latest.")
@click.option("--compare", type=int, metavar="N", help="Show what changed since this version.")
@json_option
@click.pass_context
def brief(
    ctx: click.Context,
    item: str | None,
    text: str | None,
    profile: str | None,
    by_model: bool,
    answers: Pairs,
    added: Pairs,
    removed: Pairs,
    reply: bool,
    versions: bool,
    version: int | None,
    compare: int | None,
    as_json: bool,
) -> None:
    """Show an item, or any text, as a brief. It lists deliverables, scope and open questions."""
    if (item is None) == (text is None):
        raise click.UsageError("give either an item's ID or --text")
    if text is not None:
        if answers or added or removed or versions or version is not None or compare is not None:
            raise click.UsageError(
                "only an item's brief has answers, edits and versions; give its ID"
            )
        written = _of_text(ctx, text_or_stdin(text), profile, by_model)
        _show(written, None, reply, as_json)
    else:
        if profile:
            raise click.UsageError(
                "an item has its workspace's profile; --profile goes with --text"
            )
        assert item is not None
        desk = open_desk(ctx)
        desk.follow_up.settle(corrections_only=True)
        number = desk.items.get(item).id
        _amend(desk, number, by_model, answers, added, removed)
        written = desk.briefs.get(number, version)
        if versions:
            _list_versions(desk, number, as_json)
        elif compare is not None:
            _compare(desk.briefs.get(number, compare), written, as_json)
        else:
            score = None if version else desk.briefs.readiness(desk.items.get(number))
            _show(written, score, reply, as_json)
    if by_model and written.failure:
        say(f"warning: {written.failure}")


def _of_text(ctx: click.Context, text: str, profile: str | None, by_model: bool) -> Brief:
    from triagedesk.core.brief import briefs
    from triagedesk.core.config import profile as profiles

    if profile is None and _has_workspace(ctx):
        return open_desk(ctx).briefs.of_text(text, by_model=by_model)
    return briefs.of_text(
        text, profiles.load(profile or "rnd", Path.cwd()).brief, by_model=by_model
    )


def _has_workspace(ctx: click.Context) -> bool:
    """One that was named counts even if it is missing, so that the mistake is reported."""
    if ctx.find_root().params.get("workspace") or os.environ.get("TRIAGEDESK_WORKSPACE"):
        return True
    try:
        return bool(paths.find())
    except UsageError:
        return False


def _amend(
    desk: Desk, number: int, by_model: bool, answers: Pairs, added: Pairs, removed: Pairs
) -> None:
    from triagedesk.core.brief.amending import Edit

    if by_model:
        desk.briefs.ask_model(number)
    if answers:
        desk.briefs.answer(number, dict(answers))
    if added or removed:
        removals = [Edit(field, old=start) for field, start in removed]
        desk.briefs.edit(number, [*removals, *(Edit(field, new=value) for field, value in added)])


def _show(written: Brief, score: Score | None, reply: bool, as_json: bool) -> None:
    from triagedesk.core.brief import questions

    if reply:
        message = questions.reply(written, questions.open_questions(written, score))
        emit(as_json, {"reply": message or None}, lambda: [message])
        if not message:
            say("There is nothing to ask.")
    else:
        emit(as_json, written, lambda: _page(written, score))


def _page(written: Brief, score: Score | None) -> Iterator[str]:
    from triagedesk.core.brief import questions, sections

    entries = sections.entries(written)
    entries["intent"] = [f"{written.intent} ({written.intent_confidence:.0%})"]
    facts = [
        (sections.LABELS[name], *values)
        for name, values in entries.items()
        if values and name not in sections.LISTS
    ]
    facts += [("Readiness", score.describe())] if score else []
    yield from (
        f"{label:<14}{value}" for label, value in [*facts, ("Brief", sections.provenance(written))]
    )
    entries["ambiguities"] = [
        f"{each.topic}: {each.text}"
        + (f" (readiness +{each.gain:.2f})" if each.gain else "")
        + (f"\nDefault: {each.default}" if each.has_usable_default else "")
        for each in questions.open_questions(written, score)
    ]
    for name in sections.LISTS:
        if entries[name]:
            yield f"\n{sections.LABELS[name]}"
            yield from (f"  - {indent(entry, '    ').lstrip()}" for entry in entries[name])


def _list_versions(desk: Desk, number: int, as_json: bool) -> None:
    rows = [
        {"version": each.version, "at": each.at, "actor": each.actor, "change": each.change}
        for each in desk.briefs.versions(number)
    ]
    emit(
        as_json,
        rows,
        lambda: table(("VERSION", "AT", "BY", "CHANGE"), (list(r.values()) for r in rows)),
    )


def _compare(old: Brief, new: Brief, as_json: bool) -> None:
    from triagedesk.core.brief import sections

    changes = sections.compare(old, new)

    def lines() -> Iterator[str]:
        for change in changes:
            yield sections.LABELS[change.field]
            yield from (f"  - {entry}" for entry in change.removed)
            yield from (f"  + {entry}" for entry in change.added)

    emit(as_json, changes, lines)
    if not changes:
        say(f"Versions {old.version} and {new.version} say the same.")


@click.command()
@click.argument("name", required=False)
@desk_command
def templates(desk: Desk, name: str | None, as_json: bool) -> None:
    """List the templates for a request, or print one."""
    known = desk.profile.brief.templates
    if name is None:
        rows = [{"name": key, **each.model_dump()} for key, each in known.items()]
        emit(
            as_json,
            rows,
            lambda: table(("TEMPLATE", "FOR"), ((r["name"], r["description"]) for r in rows)),
        )
    elif name in known:
        emit(as_json, known[name], lambda: [known[name].text.rstrip("\n")])
    else:
        raise UsageError(
            f'this profile has no template "{name}"; it has {", ".join(known) or "none"}'
        )


COMMANDS = [brief, templates]
