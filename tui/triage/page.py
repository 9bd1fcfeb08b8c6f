"""Lays out one item: a head that stays, the report, the conversation, and then the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from textual.content import Content

from triagedesk.core.base.text import counted, one_line
from triagedesk.core.items.conversation import UpstreamChange
from triagedesk.core.items.detail import describe
from triagedesk.core.items.groups import Fold
from triagedesk.core.operations.page import ItemPage
from triagedesk.storage.messages import Message
from triagedesk.tui.frame.row import PRIORITY_STYLES, overdue
from triagedesk.tui.kit.widgets.document import GAP, Chapter, Leaf, leaf
from triagedesk.tui.kit.widgets.text import (
    Block,
    Part,
    fit,
    folded,
    heading,
    joined,
    link,
    text,
    when,
)
from triagedesk.tui.report import text as report
from triagedesk.tui.report.text import Form
from triagedesk.tui.triage import about, on_call
from triagedesk.tui.triage.about import ASIDE, DOT, LONGEST_VALUE

REPORT = "report"
_TITLE_LINES = 2


def head(
    page: ItemPage, fold: Fold | None, notices: Sequence[str], key_for: Callable[[str], str]
) -> list[Leaf]:
    """The title, the suggestion in one line, and a line for anything out of the ordinary."""
    title = text((one_line(page.item.title[:LONGEST_VALUE]), "bold"))
    lines = [_suggestion(page), _unusual(page, key_for), _duplicate(page, key_for)]
    lines += [text((f"◆ {notice}", "bold $warning")) for notice in notices]
    if held := page.detail.secrets:
        leak = f"◆ {counted(len(held), 'credential')} redacted; revoke what is real"
        lines.append(text((leak, "bold $warning")))
    if fold:
        lines.append(on_call.group(fold, key_for("main.fold")))
    return [
        Leaf(lambda width: folded(title, width)[:_TITLE_LINES]),
        Leaf(lambda width: [fit(line, width) for line in lines if line]),
    ]


def notices(page: ItemPage, watchers: Sequence[str], overtaken: bool, me: str) -> list[str]:
    """`overtaken` says that the item has been decided since the cursor came to it."""
    theirs = [e for e in page.detail.history if overtaken and "via" in e.data and e.actor != me]
    decided = [f"{event.actor} has just decided: {describe(event)}" for event in theirs[-1:]]
    return [f"{name} is looking at this too" for name in watchers] + decided


def _suggestion(page: ItemPage) -> Content:
    item = page.item
    if item.type_by:
        sureness = (" ✓", "$success")
    else:
        style = "$warning" if item.unsure else "$accent"
        sureness = (f"{'?' * item.unsure} {item.confidence:.0%}", style)
    to = f"{item.owner} @{item.assignee}" if item.assignee else item.owner
    route = text((item.type, "bold $secondary"), sureness, (" → ", "$muted"), one_line(to))
    facts = (f"#{item.id}", item.ref, item.author, when(item.created_at), ", ".join(item.labels))
    priority = (item.priority * (item.priority != "normal"), PRIORITY_STYLES[item.priority])
    late = ("overdue" * overdue(item), "$warning")
    return joined(
        DOT, [route, priority, late, *((one_line(each[:200]), "$muted") for each in facts if each)]
    )


def _unusual(page: ItemPage, key_for: Callable[[str], str]) -> Content:
    item = page.item
    worked = page.has_work and (item.started or item.status == "done")
    parts: list[Part] = [
        (about.status(item) if item.status != "inbox" else "", "$accent"),
        (f"{key_for('main.evidence')} shows the evidence" * worked, "$muted"),
        *((f"muted by {each.query}", "$accent") for each in page.mutes),
        (f"flapping, {item.repeats:,} firings" * item.flapping, "$error"),
        ("needs approval" * (page.has_work and item.asks_approval and not item.closed), "$warning"),
        *((one_line(each), "$accent") for each in page.unsent),
    ]
    return joined(DOT, parts)


def _duplicate(page: ItemPage, key_for: Callable[[str], str]) -> Content:
    likely = page.likely_duplicate
    if not likely or page.item.closed:
        return Content()
    keys = f" ({key_for('main.duplicate')} merges, {key_for('main.compare')} compares) "
    chance = f", {page.duplicate_chance:.0%}" if page.duplicate_chance else ""
    named = text((f"likely a duplicate of #{likely.id}{chance}", "$warning"), (keys, "$muted"))
    return link(text(named, one_line(likely.title[:120])), "item", likely.id)


@dataclass(frozen=True)
class Transcript:
    """What people wrote, as chapters that are each parsed when they come into sight."""

    page: ItemPage
    form: Form
    unread: object
    """The key of the first chapter that was unread when the cursor came to the item."""

    def chapters(self, *, whole: bool) -> list[Chapter]:
        """Unless `whole`, the conversation starts at what is unread, or else at its last word."""
        detail, entries = self.page.detail, self.page.conversation.entries
        keys = [key_of(each) for each in entries]
        said = [n for n, each in enumerate(entries) if isinstance(each, Message)]
        first = keys.index(self.unread) if self.unread in keys else max(said, default=0)
        first = 0 if whole else first
        words = detail.body, detail.text.quoted, detail.text.attached
        found = [Chapter(REPORT, self._report, words)]
        if detail.notes:
            found.append(chapter("notes", lambda: about.notes(self.page)))
        if left_out := sum(n < first for n in said):
            earlier = (f"▸ {counted(left_out, 'earlier message')}", "$accent")
            found.append(Chapter("earlier", lambda: [leaf(earlier)]))
        numbers = {place: number for number, place in enumerate(said, 1)}
        for place, each in enumerate(entries[first:], first):
            if isinstance(each, UpstreamChange):
                found.append(Chapter(keys[place], partial(self._change, each)))
            else:
                make = partial(self._message, each, f"{numbers[place]}/{len(said)}")
                found.append(Chapter(keys[place], make, (each.body, each.quoted)))
        return [*(replace(c, make=partial(_spaced, c.make)) for c in found[:-1]), found[-1]]

    def _report(self) -> list[Leaf]:
        detail = self.page.detail
        form = Form.RAW if detail.item.kind == "log" else self.form
        own = report.leaves(detail.body, form, detail.item.ref)
        attached = detail.text.attached
        return [
            *(own or report.leaves(attached, form) or [leaf(("It has no text.", ASIDE))]),
            *report.aside("Quoted", detail.text.quoted, self.form),
            *report.aside("Attached text", attached if own else "", self.form),
        ]

    def _message(self, message: Message, number: str) -> list[Leaf]:
        if message.automatic and self.form is Form.FOLDED:
            words = report.aside("Automatic", message.body, self.form)
        else:
            words = report.leaves(message.body, self.form, self.page.item.ref)
        name = one_line((message.author or "comment")[:60])
        over = heading(
            name + " NEW" * (key_of(message) == self.unread), self._facts(message, number)
        )
        return [leaf(over), *words, *report.aside("Quoted", message.quoted, self.form)]

    def _facts(self, message: Message, number: str) -> str:
        facts = (
            message.author and message.author == self.page.item.author and "reporter",
            message.at and when(message.at),
            message.earlier and "edited",
            message.sent_by and f"sent by {message.sent_by}",
            number,
        )
        return " · ".join(each for each in facts if each)

    def _change(self, change: UpstreamChange) -> list[Leaf]:
        words = one_line(change.words[:LONGEST_VALUE])
        return [leaf(text((f"◇ {words}", "$secondary"), (f" · {when(change.at)}", "$muted")))]


def _spaced(make: Callable[[], Sequence[Leaf]]) -> list[Leaf]:
    return [*make(), GAP]


def key_of(entry: Message | UpstreamChange) -> object:
    return entry.id if isinstance(entry, Message) else entry


def of_alert(fold: Fold | None, known: about.About) -> list[Block]:
    """What is known around an alert says more than its own text, and so comes first."""
    together = known.together()[1:] if known.page.item.kind == "alert" else []
    varying = on_call.varying(fold) if fold else []
    return [*varying, *together, heading("Text")] if together else varying


def chapter(key: str, blocks: Callable[[], Sequence[Block]]) -> Chapter:
    return Chapter(key, lambda: list(map(leaf, blocks())))
