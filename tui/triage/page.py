"""Lays out all that is known of one item."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from rich.filesize import decimal
from textual.content import Content

from triagedesk.core.base.text import counted, one_line
from triagedesk.core.items.detail import describe
from triagedesk.core.operations.page import ItemPage
from triagedesk.storage import clock
from triagedesk.tui.frame.labels import name_of, readiness
from triagedesk.tui.frame.row import PRIORITY_STYLES, RISK_STYLES, overdue, standing
from triagedesk.tui.kit.widgets.pane import beside
from triagedesk.tui.kit.widgets.plots import meter
from triagedesk.tui.kit.widgets.text import (
    Block,
    Part,
    cell,
    fields,
    folded,
    heading,
    joined,
    lines,
    link,
    section,
    spread,
    text,
    when,
)
from triagedesk.tui.triage import on_call

if TYPE_CHECKING:
    from triagedesk.core.items.groups import Fold
    from triagedesk.core.memory.hits import Hit
    from triagedesk.storage.messages import Message

LONGEST_TEXT = 1_000_000
_LONGEST_IN_A_COLUMN = 20_000
_LONGEST_VALUE = 500
_LABELS = 9
_EVENTS = 30
_MESSAGES = 200
_IN_SIGHT = 400
"""After more characters than this, the latest message is repeated at the top."""
_OBSERVATIONS = 3
_FAINT_BELOW = 0.3
_WORTH_SHOWING = 0.2
_ASIDE = "italic $muted"
_NO_TEXT = ("It has no text.", _ASIDE)
_DOT = (" · ", "$muted")


@dataclass(frozen=True)
class PageLayout:
    page: ItemPage
    searched: ItemPage | None
    """A page of the same item, once its slow sections have been read."""
    notices: Sequence[str]
    key_for: Callable[[str], str]
    news_first: bool
    fold: Fold | None = None

    def preview(self, height: int) -> list[Block]:
        """The text is cut short, so that what is related stays in sight. News comes first."""
        detail, room = self.page.detail, max(6, height - 25)
        gap: list[Block] = [""] if height > 16 else []
        body = detail.body.strip() or detail.text.attached.strip()
        words: list[Block] = [partial(self._excerpt, body, room)]
        if detail.messages:
            last, room = detail.messages[-1], room // 2 + 1
            opening = partial(self._excerpt, body, room)
            latest = [_over(len(detail.messages), last), partial(self._excerpt, last.body, room)]
            words = (
                [*latest, *gap, heading("Text"), opening]
                if self.news_first
                else [opening, *gap, *latest]
            )
        return [*self._head(), *gap, self._verdict(), *gap, *words, *self._around()]

    def whole(self, width: int) -> list[Block]:
        words, said = self._words(), self.page.detail.messages
        label = [heading("Text")]
        if self.news_first and said and _size(words) - len(said[-1].body) > _IN_SIGHT:
            latest = [_over(len(said), said[-1]), said[-1].body[:_LONGEST_IN_A_COLUMN], ""]
            words, label = [*latest, *label, *words], []
        if width < 140 or _size(words) > _LONGEST_IN_A_COLUMN:
            return [*self._head(), "", self._verdict(), "", *words, *self._around()]
        about = [heading("Classification"), self._verdict(), *self._around()]
        return [*self._head(), "", beside([*label, *words], about)]

    def _head(self) -> list[Block]:
        item = self.page.item
        origin = (f"#{item.id}", item.ref, item.source, when(item.created_at), item.author)
        return [
            (one_line(item.title[:_LONGEST_VALUE]), "bold"),
            lambda width: cell(" · ".join(each[:40] for each in origin if each), width, "$muted"),
            *(on_call.group(self.fold, self.key_for("main.fold")) if self.fold else []),
            *((f"◆ {notice}", "bold $warning") for notice in (*self.notices, *self._leak())),
        ]

    def _leak(self) -> list[str]:
        held = self.page.detail.secrets
        return [f"{counted(len(held), 'credential')} redacted; revoke what is real"] if held else []

    def _verdict(self) -> Block:
        item = self.page.item
        if item.type_by:
            who = "a person" if item.type_by == "person" else item.type_by
            sureness = text((f"✓ set by {who}", "$success"))
        else:
            style = "$warning" if item.unsure else "$accent"
            share = f" {item.confidence:.0%}" + (" unsure" if item.unsure else "")
            sureness = text(meter(item.confidence, 8, style), (share, style))
        route = text((item.type, "bold $secondary"), " ", sureness, ("  → ", "$muted"), item.owner)
        if item.assignee:
            route += text(f" @{item.assignee}")
        pairs: list[tuple[Part, Part]] = [("Type", route), ("Why", item.rationale)]
        upstream = one_line(str(item.upstream or "")[:_LONGEST_VALUE])
        pairs += [("Status", self._status()), ("Upstream", upstream)]
        pairs += [("Outbox", (each, "$accent")) for each in self.page.unsent]
        pairs += [("Duplicate", self._duplicate())]
        return fields(pairs, _LABELS)

    def _status(self) -> Content:
        item = self.page.item
        where = standing(item)
        if item.waiting_since:
            where = f"waiting for its reporter since {when(item.waiting_since)}"
        elif item.status == "snoozed" and item.snoozed_until:
            wakes = "on news" if item.snoozed_until == clock.NEVER else when(item.snoozed_until)
            where = f"snoozed, wakes {wakes}"
        parts: list[Part] = [
            f"{where}: {item.reason[:_LONGEST_VALUE]}" if item.closed and item.reason else where,
            (f"{item.priority} priority", PRIORITY_STYLES[item.priority]),
            (f"{item.risk} risk", RISK_STYLES.get(item.risk, "")),
        ]
        parts += [(f"muted by {each.query}", "$accent") for each in self.page.mutes]
        if item.flapping:
            parts.append((f"flapping, {item.repeats:,} firings", "$error"))
        if item.due_at:
            due = f"due {when(item.due_at)}"
            parts.append((f"was {due}", "$warning") if overdue(item) else due)
        if item.approved_by:
            parts.append((f"approved by {item.approved_by}", "$success"))
        elif item.asks_approval and not item.closed:
            parts.append(("needs approval", "$warning"))
        return joined(_DOT, parts)

    def _duplicate(self) -> Content:
        detail, likely = self.page.detail, self.page.likely_duplicate
        if likely and not detail.item.closed:
            merge, compare = self.key_for("main.duplicate"), self.key_for("main.compare")
            keys = f"  {merge} merges, {compare} compares"
            chance = f"({self.page.duplicate_chance:.0%}) " if self.page.duplicate_chance else ""
            named = text(
                (f"likely of #{likely.id} {chance}", "$warning"), one_line(likely.title[:120])
            )
            return text(link(named, "item", likely.id), (keys, "$muted"))
        merged = ", ".join(f"#{each.id}" for each in detail.duplicates[:20])
        return text(merged and f"{merged} merged into this")

    def _excerpt(self, body: str, room: int, width: int) -> Content:
        start = body[: room * width]
        rows = folded(text("\n".join(start.split("\n")[: room + 1])), width)
        if len(rows) > room or len(start) < len(body):
            rows[room:] = [text((f"… {self.key_for('main.open')} reads it all", _ASIDE))]
        return lines(rows) if body else text(_NO_TEXT)

    def _words(self) -> list[Block]:
        detail = self.page.detail
        blocks: list[Block] = [detail.body[:LONGEST_TEXT].strip() or _NO_TEXT]
        if len(detail.body) > LONGEST_TEXT:
            blocks.append((f"… `triagedesk show {detail.item.id}` prints the rest", _ASIDE))
        left_out = max(0, len(detail.messages) - _MESSAGES)
        if left_out:
            blocks += ["", (f"… `triagedesk show {detail.item.id}` has {left_out:,} more", _ASIDE)]
        for number, message in enumerate(detail.messages[left_out:], left_out + 1):
            blocks += ["", _over(number, message), message.body[:_LONGEST_IN_A_COLUMN]]
        others = {"Quoted": detail.text.quoted, "Attached text": detail.text.attached}
        for title, words in others.items():
            if words.strip():
                blocks += ["", heading(title), words[:LONGEST_TEXT].strip()]
        return blocks

    def _around(self) -> list[Block]:
        detail, score, key_for = self.page.detail, self.page.readiness, self.key_for
        notes = [(f"{each.actor}, {when(each.at)}", each.text) for each in detail.notes]
        files = [text(a.name, (f"  {decimal(a.size)}", "$muted")) for a in detail.attachments]
        gaps = fields((f"+{g.gain:.0%}", g.question) for g in score.gaps[:3])
        ready: list[Block] = [readiness(score), gaps]
        history = [
            (when(e.at), text((f"{e.actor} ", "$secondary"), describe(e)[:_LONGEST_VALUE]))
            for e in reversed(detail.history[-_EVENTS:])
        ]
        return [
            *(on_call.together(self.searched.together) if self.searched else []),
            *section("Notes", [fields(notes)] if notes else []),
            *(self._found(self.searched) if self.searched else []),
            *section("Attachments", files, f"{key_for('main.save_attachment')} saves"),
            *section("Readiness", ready, f"{key_for('main.brief')} for the brief"),
            *section("Details", [self._details()]),
            *section("History", [fields(history, _LABELS)]),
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
        names = joined(_DOT, ((entity.name, "$secondary") for entity in page.entities))
        return [
            *section("Observations", [fields(observations)] if observations else []),
            *section("Related", related, f"{self.key_for('main.related')} or a click opens"),
            *section("Entities", [names] if names else [], f"{self.key_for('main.graph')} browses"),
        ]

    def _details(self) -> Block:
        detail, item = self.page.detail, self.page.item
        pairs = [
            ("Stage", f"{item.stage}, {item.action}"),
            ("Chain", " → ".join(item.chain)),
            ("Labels", ", ".join(item.labels)),
            ("Link", item.url or ""),
            ("File", (detail.path or "").rpartition("/")[2]),
            ("Revised", f"{len(detail.revisions)}×" if detail.revisions else ""),
            *list(detail.text.fields.items())[:60],
        ]
        return fields((one_line(k[:20]), one_line(v[:_LONGEST_VALUE])) for k, v in pairs)


def notices(page: ItemPage, watchers: Sequence[str], overtaken: bool, me: str) -> list[str]:
    """`overtaken` says that the item has been decided since the cursor came to it."""
    theirs = [e for e in page.detail.history if overtaken and "via" in e.data and e.actor != me]
    decided = [f"{event.actor} has just decided: {describe(event)}" for event in theirs[-1:]]
    return [f"{name} is looking at this too" for name in watchers] + decided


def _size(blocks: Sequence[Block]) -> int:
    return sum(len(block) for block in blocks if isinstance(block, str))


def _over(number: int, message: Message) -> Block:
    facts = (
        message.at and when(message.at),
        message.automatic and "automatic",
        message.earlier and "edited",
        message.sent_by and f"sent by {message.sent_by}",
    )
    name = one_line((message.author or "comment")[:60])
    return heading(f"{number}. {name}", " · ".join(each for each in facts if each))


def _hit(hit: Hit, width: int) -> Content:
    note = f"{hit.status if hit.status not in (None, 'inbox') else ''} {hit.score:.2f}".lstrip()
    style = "$muted" if hit.score < _FAINT_BELOW else ""
    title = text((f"{name_of(hit.kind, hit.id):<6} ", "$muted"), (one_line(hit.title[:300]), style))
    return link(spread(title, text((note, "$muted")), width), hit.kind, hit.id)
