"""Commands that look at items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from triagedesk.cli.common import (
    desk_command,
    emit,
    item_table,
    limit_option,
    quick_command,
    say,
    table,
    titled,
)
from triagedesk.core.base import times
from triagedesk.core.base.text import counted
from triagedesk.core.desk import Desk
from triagedesk.core.items.groups import Fold
from triagedesk.storage.item import Item

if TYPE_CHECKING:
    from triagedesk.core.operations.page import ItemPage


# With no short options, since click would find them inside a term such as -author:bot.
@click.command(
    "list", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("query", nargs=-1)
@click.option("--view", metavar="NAME", help="Start from a saved view.")
@click.option("--fold", is_flag=True, help="List each group as one line, as the console does.")
@limit_option(50, short=False)
@desk_command
def list_items(
    desk: Desk, query: tuple[str, ...], view: str | None, fold: bool, limit: int, as_json: bool
) -> None:
    """List open items, or those that match QUERY. Try `type:bug age:>2d` or `is:any`."""
    if unknown := [word for word in query if re.fullmatch(r"--.*|-[hn]\d*", word)]:
        raise click.NoSuchOption(unknown[0])
    words = " ".join([desk.views.get(view).query, *query] if view else query)
    folds = desk.items.folded(words, limit and limit + 1) if fold else []
    found = list(map(_as_one, folds)) if fold else desk.items.list(words, limit and limit + 1)
    shown = found[: limit or None]
    emit(as_json, folds[: len(shown)] or shown, lambda: _table(desk, words, shown))
    if len(found) > len(shown):
        say(f"The first {limit:,}; --limit 0 lists them all.")
    elif not found and not as_json:
        say("No item matches." if words else "Nothing is open.")


def _table(desk: Desk, query: str, found: Sequence[Item]) -> list[str]:
    parsed = desk.items.parse_only(query)
    if not (parsed.columns or parsed.group_by):
        return item_table(found)
    names = list(dict.fromkeys(filter(None, (parsed.group_by, *parsed.columns))))
    cells = desk.items.cells(found, names)
    header = ("ID", *(name.removeprefix("field.").upper() for name in names), "TITLE")
    return table(header, ((item.id, *cells[item.id].values(), item.title) for item in found))


def _as_one(fold: Fold) -> Item:
    title = f"{fold.title} [group {fold.lead.group}: {fold.summary}]"
    return replace(fold.lead, title=title) if fold.summary else fold.lead


@click.command()
@click.argument("item", metavar="ID")
@click.option(
    "--save-attachments",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write its attachments into this folder.",
)
@quick_command
def show(desk: Desk, item: str, folder: Path | None, as_json: bool) -> None:
    """Show one item, whole. ID is its number or its ref. Without --json, this marks it as read."""
    if desk.items.get(item).in_triage:
        desk.follow_up.settle()
    page = desk.pages.of(item)
    emit(as_json, page, lambda: _page(page))
    if not as_json:
        desk.items.mark_read([page.item])
    if folder:
        for attachment in page.detail.attachments:
            say(f"Saved {desk.items.save_attachment(attachment, folder)}")


def _page(page: "ItemPage") -> Iterator[str]:
    from triagedesk.core.items.detail import describe

    item, detail = page.item, page.detail
    waiting = f", waiting on {item.waiting_on}" if item.waiting_on else ""
    doubt = "unsure, " if item.unsure else ""
    facts = {
        "status": f"{item.status} ({item.state}{waiting})",
        "reason": item.reason,
        "type": f"{item.type} ({doubt}{item.confidence:.0%})",
        "why": item.rationale,
        "route": f"{item.owner}: {item.action}, by {' → '.join(item.chain)}",
        "priority": item.priority + (f" (set by a {item.priority_by})" if item.priority_by else ""),
        "upstream": item.upstream and str(item.upstream),
        "risk": item.risk + (", needs approval" if item.asks_approval else ""),
        "assignee": item.assignee,
        "source": " ".join(filter(None, [item.source, item.ref or item.external_id, item.url])),
        "author": item.author,
        "labels": ", ".join(item.labels),
        "created": f"{item.created_at} ({times.age(item.created_at)} ago)",
        "due": item.due_at,
        "repeats": item.repeats > 1 and f"{item.repeats}{', resolved' * item.resolved}",
        "flapping": item.flapping and "it keeps firing and resolving",
        "group": item.group,
        "muted by": ", ".join(f"mute {each.id} ({each.query})" for each in page.mutes),
        "file": detail.path,
        "secrets": detail.secrets
        and f"{len(detail.secrets)} redacted; `reveal {item.id}` shows them",
    }
    yield f"#{item.id} {item.title}\n"
    yield from table((), (pair for pair in facts.items() if pair[1]), whole=True)
    yield f"\n{detail.body}" if detail.body else ""
    for number, message in enumerate(detail.messages, 1):
        yield f"\n--- {number}. {message.heading} ---\n{message.body}"
    sections = {
        "Happening together": table((), _together(page), whole=True),
        "Fields": table((), (pair for pair in detail.text.fields.items() if pair[1]), whole=True),
        "Quoted": detail.text.quoted.splitlines(),
        "Attachments": table((), ((a.name, counted(a.size, "byte")) for a in detail.attachments)),
        "Related": table((), ((hit.kind, hit.id, hit.title) for hit in page.related)),
        "Observations": table((), ((o.category, o.summary) for o in page.observations)),
        "Evidence": table((), ((e.role, e.summary) for e in page.evidence)),
        "History": table((), ((e.at, e.actor, describe(e)) for e in detail.history)),
    }
    yield from titled(sections)


def _together(page: "ItemPage") -> Iterator[tuple[str, str]]:
    for each in page.together.items:
        fold, lead = each.fold, each.fold.lead
        facts = filter(None, (fold.summary or lead.kind, lead.status, each.why))
        yield f"#{lead.id}", f"{fold.title} ({', '.join(facts)})"
    yield from (("runbook", each.name) for each in page.together.runbooks)
    yield from (("last time", each) for each in page.together.last_time)


@click.command()
@click.argument("item", metavar="ID")
@desk_command
def reveal(desk: Desk, item: str, as_json: bool) -> None:
    """Show an item's redacted credentials. Its history records that you did."""
    found = desk.items.reveal(item)
    emit(as_json, found, lambda: map(str, found))
    if not found and not as_json:
        say("No credential was found in it.")


@click.command()
@click.option("--save", nargs=2, metavar="NAME QUERY", help="Save a view of your own.")
@click.option("--remove", metavar="NAME", help="Remove a view of your own.")
@desk_command
def views(desk: Desk, save: tuple[str, str] | None, remove: str | None, as_json: bool) -> None:
    """List the saved views, which the console shows as tabs."""
    if save:
        desk.views.save(*save)
    if remove:
        desk.views.remove(remove)
    counts = desk.views.counts()
    rows = [{"name": v.name, "count": counts[v.name], "query": v.query} for v in desk.views.all()]
    emit(as_json, rows, lambda: table(("VIEW", "ITEMS", "QUERY"), (list(r.values()) for r in rows)))


COMMANDS = [list_items, show, reveal, views]
