"""What has changed since this person's last visit."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.content import Content

from triagedesk.core.operations.digest import Digest
from triagedesk.storage.items import Item
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Block, Part, fit, heading, text, when
from triagedesk.tui.screens.base import DeskScreen
from triagedesk.tui.triage import row


@dataclass(frozen=True)
class DigestRow:
    shown: Block
    item: Item | None = None


def _draw(entry: DigestRow, width: int) -> Content:
    return entry.shown(width) if callable(entry.shown) else fit(text(entry.shown), width)


def _entries(digest: Digest) -> list[DigestRow]:
    widths = row.Widths().holding([item for each in digest.sections for item in each.items])
    entries: list[DigestRow] = []

    def section(title: str, count: int, listed: list[DigestRow]) -> None:
        entries.extend([DigestRow(""), DigestRow(heading(title, f"{count:,}")), *listed])

    def of_item(item: Item) -> DigestRow:
        return DigestRow(lambda width: row.draw(item, width, widths), item)

    def plain(*parts: Part) -> DigestRow:
        return DigestRow(text("    ", *parts))

    for each in digest.sections:
        more = each.count - len(each.items)
        rest = [plain((f"and {more:,} more", "$muted"))] if more else []
        section(each.heading, each.count, [*map(of_item, each.items), *rest])
    if digest.decisions:
        by_person = [
            plain(
                (actor, "$secondary"), "  ", ", ".join(f"{n:,} {kind}" for kind, n in kinds.items())
            )
            for actor, kinds in digest.decisions.items()
        ]
        section(
            "Decisions", sum(sum(kinds.values()) for kinds in digest.decisions.values()), by_person
        )
    if digest.failures:
        failures = [plain((each.replace("\n", " "), "$warning")) for each in digest.failures]
        section("Failures", len(failures), failures)
    return entries[1:]


class DigestScreen(DeskScreen):
    SCOPE = "digest"
    caption = "Digest"

    def __init__(self) -> None:
        super().__init__()
        self._rows = Rows(_draw)
        self._since: str | None = None
        self._digest: Digest | None = None

    def body(self) -> ComposeResult:
        yield self._rows

    def load(self) -> None:
        self._look_back(self._since)

    def _look_back(self, since: str | None) -> None:
        def show(digest: Digest) -> None:
            self._since, self._digest = since, digest
            self.subject = f"since {when(digest.since)}"
            self._rows.empty = (
                f"Nothing has changed. {self.key_for('digest.since')} looks further back."
            )
            self._rows.show(_entries(digest), self._rows.cursor or 1)

        self.background(lambda: self.desk.digests.since(since), show, lane="digest", hold=True)

    def _no_item(self) -> str | None:
        entry = self._rows.current
        return None if entry and entry.item else "the cursor is not on an item"

    @action("Open", "enter", footer=True, unless=_no_item)
    def action_open(self) -> None:
        """Open this item."""
        if (entry := self._rows.current) and entry.item:
            self.app.show_item(entry.item.id)

    @action("Copy as Markdown", "y", footer=True)
    def action_copy(self) -> None:
        """Copy the digest, to paste into a chat or a handover note."""
        if self._digest:
            self.app.copy(self._digest.markdown())

    @action("Since", "s", footer=True)
    def action_since(self) -> None:
        """Look back to another time."""
        hint = "8h, 2d or a date; nothing for your last visit"
        self.ask("Since when?", lambda typed: self._look_back(typed or None), placeholder=hint)

    @action("Mark read", "m", footer=True)
    def action_mark_read(self) -> None:
        """Start the next digest from now. Quitting does this too."""
        self.desk.digests.mark_visit()
        self._look_back(None)
