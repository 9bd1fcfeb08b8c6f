"""Lays out all that is known of one item."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from rich.filesize import decimal
from textual.content import Content

from triagedesk.core.base.text import one_line
from triagedesk.core.items.detail import Detail, describe
from triagedesk.storage import clock
from triagedesk.storage.items import Item
from triagedesk.tui.kit.widgets.pane import beside
from triagedesk.tui.kit.widgets.plots import meter
from triagedesk.tui.kit.widgets.text import (
    Block,
    Part,
    cell,
    fields,
    heading,
    lines,
    link,
    spread,
    text,
    when,
    wrap,
)
from triagedesk.tui.triage.row import RISK_STYLES, overdue, standing

if TYPE_CHECKING:
    from triagedesk.core.brief.score import Score
    from triagedesk.core.memory.hits import Hit
    from triagedesk.storage.entities import Entity
    from triagedesk.storage.observations import Observation

LONGEST_TEXT = 1_000_000
_LONGEST_IN_A_COLUMN = 20_000
_LONGEST_VALUE = 500
_LABELS = 9
_EVENTS = 30
_FAINT_BELOW = 0.3


@dataclass(frozen=True)
class Facts:
    """What is quick to read."""

    detail: Detail
    readiness: Score
    likely: Item | None


@dataclass(frozen=True)
class Context:
    """What takes a search."""

    related: Sequence[Hit] = ()
    entities: Sequence[Entity] = ()
    lessons: Sequence[Observation] = ()


@dataclass(frozen=True)
class Page:
    facts: Facts
    context: Context
    notices: Sequence[str]
    key_for: Callable[[str], str]

    def preview(self, height: int) -> list[Block]:
        """The text is cut short, so that what is related stays in sight."""
        excerpt = partial(self._excerpt, max(6, height - 25))
        gap: list[Block] = [""] if height > 16 else []
        return [*self._head(), *gap, self._verdict(), *gap, excerpt, *self._around()]

    def whole(self, width: int) -> list[Block]:
        words = self._words()
        size = sum(len(block) for block in words if isinstance(block, str))
        if width < 140 or size > _LONGEST_IN_A_COLUMN:
            return [*self._head(), "", self._verdict(), "", *words, *self._around()]
        about = [heading("Classification"), self._verdict(), *self._around()]
        return [*self._head(), "", beside([heading("Text"), *words], about)]

    def _head(self) -> list[Block]:
        item = self.facts.detail.item
        # A mail's Message-ID means nothing to a reader, and would crowd out the rest.
        known_as = None if item.kind == "mail" else item.external_id
        origin = (f"#{item.id}", known_as, item.source, when(item.created_at), item.author)
        return [
            (one_line(item.title[:_LONGEST_VALUE]), "bold"),
            lambda width: cell(" · ".join(each[:40] for each in origin if each), width, "$muted"),
            *((f"◆ {notice}", "bold $warning") for notice in self.notices),
        ]

    def _verdict(self) -> Block:
        item = self.facts.detail.item
        if item.type_by:
            sureness = text(
                (f"✓ set by {'a person' if item.type_by == 'person' else item.type_by}", "$success")
            )
        else:
            style = "$warning" if item.unsure else "$accent"
            share = f" {item.confidence:.0%}{' unsure' * item.unsure}"
            sureness = text(meter(item.confidence, 8, style), (share, style))
        route = text((item.type, "bold $secondary"), " ", sureness, ("  → ", "$muted"), item.owner)
        return fields(
            [
                ("Type", text(route, f" @{item.assignee}" if item.assignee else "")),
                ("Why", item.rationale),
                ("Status", self._status()),
                ("Duplicate", self._duplicate()),
            ],
            _LABELS,
        )

    def _status(self) -> Content:
        item = self.facts.detail.item
        where = standing(item)
        if item.status == "snoozed" and item.snoozed_until:
            wakes = "on activity" if item.snoozed_until == clock.NEVER else when(item.snoozed_until)
            where = f"snoozed, wakes {wakes}"
        parts: list[Part] = [
            f"{where}: {item.reason[:_LONGEST_VALUE]}" if item.closed and item.reason else where,
            (f"{item.risk} risk", RISK_STYLES.get(item.risk, "")),
        ]
        if item.due_at and not item.closed:
            late = overdue(item)
            parts.append((f"{'was ' * late}due {when(item.due_at)}", "$warning" if late else ""))
        if item.approved_by:
            parts.append((f"approved by {item.approved_by}", "$success"))
        elif item.awaits_approval and not item.closed:
            parts.append(("needs approval", "$warning"))
        return _dotted(parts)

    def _duplicate(self) -> Content:
        detail, likely = self.facts.detail, self.facts.likely
        if likely and not detail.item.closed:
            merge, compare = self.key_for("main.duplicate"), self.key_for("main.compare")
            keys = f"  {merge} merges, {compare} compares"
            named = text((f"likely of #{likely.id} ", "$warning"), one_line(likely.title[:120]))
            return text(link(named, "item", likely.id), (keys, "$muted"))
        merged = ", ".join(f"#{each.id}" for each in detail.duplicates[:20])
        return text(merged and f"{merged} merged into this")

    def _excerpt(self, room: int, width: int) -> Content:
        detail = self.facts.detail
        body = detail.body.strip() or detail.text.attached.strip()
        start = body[: room * width]
        rows = [
            row
            for line in text(start).split(allow_blank=True)[: room + 1]
            for row in wrap(line, width)
        ]
        if len(rows) > room or len(start) < len(body):
            rows[room:] = [text((f"… {self.key_for('main.open')} reads it all", "italic $muted"))]
        return lines(rows) if body else text(("It has no text.", "italic $muted"))

    def _words(self) -> list[Block]:
        detail = self.facts.detail
        blocks: list[Block] = [
            detail.body[:LONGEST_TEXT].strip() or ("It has no text.", "italic $muted")
        ]
        if len(detail.body) > LONGEST_TEXT:
            blocks.append(
                (f"… `triagedesk show {detail.item.id}` prints the rest", "italic $muted")
            )
        for title, words in (
            ("Quoted", detail.text.quoted),
            ("Attached text", detail.text.attached),
        ):
            if words.strip():
                blocks += ["", heading(title), words[:LONGEST_TEXT].strip()]
        return blocks

    def _around(self) -> list[Block]:
        detail, key_for = self.facts.detail, self.key_for
        notes = [(f"{each.actor}, {when(each.at)}", each.text) for each in detail.notes]
        files = [
            text(each.name, (f"  {decimal(each.size)}", "$muted")) for each in detail.attachments
        ]
        history = [
            (
                when(event.at),
                text((f"{event.actor} ", "$secondary"), describe(event)[:_LONGEST_VALUE]),
            )
            for event in reversed(detail.history[-_EVENTS:])
        ]
        lessons = [
            (
                f"#{each.item_id}" if each.item_id else each.category,
                link(text(each.summary), "observation", each.id),
            )
            for each in self.context.lessons
        ]
        taught = {("observation", each.id) for each in self.context.lessons}
        related = [hit for hit in self.context.related if (hit.kind, hit.id) not in taught]
        names = [(entity.name, "$secondary") for entity in self.context.entities]
        sections: list[tuple[str, str, Sequence[Block]]] = [
            ("Notes", "", [fields(notes)] if notes else []),
            ("Lessons", "", [fields(lessons)] if lessons else []),
            (
                "Related",
                f"{key_for('main.related')} or a click opens",
                [partial(_hit, hit) for hit in related],
            ),
            ("Entities", f"{key_for('main.graph')} browses", [_dotted(names)] if names else []),
            ("Attachments", f"{key_for('main.save_attachment')} saves", files),
            ("Readiness", f"{key_for('main.brief')} for the brief", self._readiness()),
            ("Details", "", [self._details()]),
            ("History", "", [fields(history, _LABELS)]),
        ]
        return [
            block
            for title, note, blocks in sections
            if blocks
            for block in ("", heading(title, note), *blocks)
        ]

    def _readiness(self) -> list[Block]:
        score = self.facts.readiness
        gaps = [(f"+{gap.gain:.0%}", gap.question) for gap in score.gaps[:3]]
        return [readiness(score), fields(gaps)]

    def _details(self) -> Block:
        detail = self.facts.detail
        item = detail.item
        pairs = [
            ("Stage", f"{item.stage}, {item.action}"),
            ("Chain", " → ".join(item.chain)),
            ("Labels", ", ".join(item.labels)),
            ("Link", item.url or ""),
            ("File", (detail.path or "").rpartition("/")[2]),
            ("Revised", f"{len(detail.revisions)}×" if detail.revisions else ""),
            *list(detail.text.fields.items())[:60],
        ]
        return fields(
            (one_line(name[:20]), one_line(value[:_LONGEST_VALUE])) for name, value in pairs
        )


def readiness(score: Score) -> Content:
    """The readiness gate's verdict in words. `triagedesk brief` gives its arithmetic."""
    if not score.informed:
        said = score.completeness**score.strictness
        enough = f" ({said:.0%} complete; work starts at {score.threshold:.0%})"
        return text(("Needs information", "$warning"), (enough, "$muted"))
    return text(("Ready", "$success") if score.ready else ("Ready once approved", "$warning"))


def _dotted(parts: Sequence[Part]) -> Content:
    return text((" · ", "$muted")).join([text(part) for part in parts])


def _hit(hit: Hit, width: int) -> Content:
    note = f"{hit.status if hit.status not in (None, 'inbox') else ''} {hit.score:.2f}".lstrip()
    title = text(
        (f"{hit.name:<6} ", "$muted"),
        (one_line(hit.title[:300]), "$muted" if hit.score < _FAINT_BELOW else ""),
    )
    return link(spread(title, text((note, "$muted")), width), hit.kind, hit.id)
