"""What the desk knows of an item besides its words. A section shows only where it applies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from rich.filesize import decimal
from textual.content import Content

from triagedesk.core.base.text import one_line
from triagedesk.core.items.detail import describe
from triagedesk.core.items.suggestion import warning_in
from triagedesk.core.operations.page import ItemPage
from triagedesk.storage import clock
from triagedesk.storage.item import Item
from triagedesk.tui.frame.labels import name_of, readiness
from triagedesk.tui.frame.row import standing
from triagedesk.tui.kit.widgets.text import (
    Block,
    fields,
    heading,
    joined,
    link,
    section,
    spread,
    text,
    when,
)
from triagedesk.tui.triage import on_call

if TYPE_CHECKING:
    from triagedesk.core.memory.hits import Hit

LONGEST_VALUE = 500
ASIDE = "italic $muted"
DOT = (" · ", "$muted")
_EVENTS = 30
_OBSERVATIONS = 3
_FAINT_BELOW = 0.3
_WORTH_SHOWING = 0.2


def status(item: Item) -> str:
    if item.waiting_since:
        return f"waiting for its reporter since {when(item.waiting_since)}"
    if item.status == "snoozed" and item.snoozed_until:
        wakes = "on news" if item.snoozed_until == clock.NEVER else when(item.snoozed_until)
        return f"snoozed, wakes {wakes}"
    why = f": {one_line(item.reason[:LONGEST_VALUE])}" if item.closed and item.reason else ""
    return standing(item) + why


def notes(page: ItemPage) -> list[Block]:
    written = [(f"{each.actor}, {when(each.at)}", each.text) for each in page.detail.notes]
    return [heading("Notes"), fields(written)]


@dataclass(frozen=True)
class About:
    page: ItemPage
    searched: ItemPage | None
    """A page of the same item, once its slow sections have been read."""
    key_for: Callable[[str], str]

    def together(self) -> list[Block]:
        return on_call.together(self.searched.together) if self.searched else []

    def around(self) -> list[Block]:
        """An alert has what is happening with it above its text instead."""
        detail, item = self.page.detail, self.page.item
        files = [text(a.name, (f"  {decimal(a.size)}", "$muted")) for a in detail.attachments]
        is_telling = warning_in(item.rationale) if item.type_by else item.rationale
        why: list[Block] = [item.rationale] if is_telling else []
        return [
            *section("Attachments", files, f"{self.key_for('main.save_attachment')} saves"),
            *section(f"Why {item.type}", why, f"{self.key_for('main.details')} for details"),
            *(self.together() if item.kind != "alert" else []),
            *(self._found(self.searched) + self._work(self.searched) if self.searched else []),
        ]

    def _found(self, page: ItemPage) -> list[Block]:
        observed = {each.id: each for each in page.observations[:_OBSERVATIONS]}
        origins = (f"#{o.item_id}" if o.item_id else o.category for o in observed.values())
        summaries = (link(text(o.summary), "observation", o.id) for o in observed.values())
        observations = list(zip(origins, summaries, strict=True))
        related = [
            partial(_hit, hit)
            for hit in page.related
            if hit.score >= _WORTH_SHOWING and (hit.kind != "observation" or hit.id not in observed)
        ]
        names = joined(DOT, ((entity.name, "$secondary") for entity in page.entities))
        return [
            *section("Observations", [fields(observations)] if observations else []),
            *section("Related", related, f"{self.key_for('main.related')} or a click opens"),
            *section("Entities", [names] if names else [], f"{self.key_for('main.graph')} browses"),
        ]

    def _work(self, page: ItemPage) -> list[Block]:
        if page.item.closed or (page.item.kind == "alert" and not page.item.asks_approval):
            return []
        score = page.readiness
        questions = [] if score.informed else [f"• {gap.question}" for gap in score.gaps[:3]]
        ready = [readiness(score)] if page.has_work else []
        return [
            *section("Worth asking", questions, f"{self.key_for('main.reply_and_wait')} asks"),
            *section("Readiness", ready, f"{self.key_for('main.brief')} for the brief"),
        ]

    def details(self) -> list[Block]:
        """Every field, and the states by their own names."""
        detail, item = self.page.detail, self.page.item
        sureness = f"set by {item.type_by}" if item.type_by else f"{item.confidence:.0%} sure"
        waits = f", waiting on {item.waiting_on}" if item.waiting_on else ""
        pairs = [
            ("Type", f"{item.type}, {sureness}"),
            ("Why", item.rationale),
            ("Status", status(item)),
            ("State", f"{item.state}{waits}"),
            ("Priority", f"{item.priority}; {item.risk} risk"),
            ("Due", when(item.due_at) if item.due_at else ""),
            ("Approved by", item.approved_by or ""),
            ("Upstream", str(item.upstream or "")),
            ("Labels", ", ".join(item.labels)),
            ("Link", item.url or ""),
            ("Source", " ".join(filter(None, (item.source, item.external_id)))),
            ("File", (detail.path or "").rpartition("/")[2]),
            ("Revised", f"{len(detail.revisions)}×" if detail.revisions else ""),
            ("Merged", ", ".join(f"#{each.id}" for each in detail.duplicates[:20])),
            ("Stage", f"{item.stage}, {item.action}"),
            ("Chain", " → ".join(item.chain)),
            *list(detail.text.fields.items())[:200],
        ]
        history = [
            (when(e.at), text((f"{e.actor} ", "$secondary"), describe(e)[:LONGEST_VALUE]))
            for e in reversed(detail.history[-_EVENTS:])
        ]
        return [
            heading("Details", f"{self.key_for('main.details')} goes back to the text"),
            fields((one_line(k[:20]), one_line(v[:LONGEST_VALUE])) for k, v in pairs),
            *section("History", [fields(history)]),
        ]


def _hit(hit: Hit, width: int) -> Content:
    note = f"{hit.status if hit.status not in (None, 'inbox') else ''} {hit.score:.2f}".lstrip()
    style = "$muted" if hit.score < _FAINT_BELOW else ""
    title = text((f"{name_of(hit.kind, hit.id):<6} ", "$muted"), (one_line(hit.title[:300]), style))
    return link(spread(title, text((note, "$muted")), width), hit.kind, hit.id)
