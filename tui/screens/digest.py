"""What has changed since this person's last visit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from triagedesk.core.base import times
from triagedesk.core.base.text import one_line
from triagedesk.core.operations.handover import Digest, Section
from triagedesk.storage.item import Item
from triagedesk.tui.frame import row
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Drawn, Part, fit, folded, heading, text, when


@dataclass(frozen=True)
class DigestRow:
    draw: Drawn
    item: Item | None = None


def _plain(*parts: Part) -> DigestRow:
    return DigestRow(partial(fit, text("    ", *parts)))


def _entries(digest: Digest, width: int) -> list[DigestRow]:
    columns = row.columns_for([item for each in digest.sections for item in each.items])
    entries: list[DigestRow] = []

    def section(title: str, count: int, listed: list[DigestRow]) -> None:
        if count:
            entries.extend([_plain(), DigestRow(heading(title, f"{count:,}")), *listed])

    def rows(each: Section) -> Iterator[DigestRow]:
        for fold in each.folds:
            yield DigestRow(partial(row.draw, fold.lead, columns=columns, fold=fold), fold.lead)
            if remark := each.remarks.get(fold.lead.id):
                yield _plain(" " * (columns.id + 1), (one_line(remark), "$muted"))
        if each.more:
            yield _plain((f"and {each.more:,} more", "$muted"))

    for each in digest.sections:
        section(each.heading, each.count, list(rows(each)))
    notes: list[DigestRow] = []
    for note in digest.notes:
        about = text("    ", (f"#{note.on.lead.id} ", "$muted"), (note.byline, "$secondary"))
        notes.append(DigestRow(partial(fit, about), note.on.lead))
        notes += [_plain("  ", line) for line in folded(text(note.text), width - 10)]
    section("Notes", len(digest.notes), notes)
    for title, said in digest.lists.items():
        section(title, len(said), [_plain(one_line(each)) for each in said])
    by_person = [
        _plain((actor, "$secondary"), "  ", ", ".join(f"{n:,} {kind}" for kind, n in kinds.items()))
        for actor, kinds in digest.decisions.items()
    ]
    section("Decisions", sum(sum(kinds.values()) for kinds in digest.decisions.values()), by_person)
    failures = [_plain((each.replace("\n", " "), "$warning")) for each in digest.failures]
    section("Failures", len(failures), failures)
    return entries[1:]


class DigestScreen(LiveScreen[Digest]):
    SCOPE = "digest"
    caption = "Digest"

    def __init__(self) -> None:
        super().__init__()
        self._rows: Rows[DigestRow] = Rows(lambda entry, width: entry.draw(width))
        self._since: str | None = None
        self.body = [self._rows]

    def fetch(self) -> Digest:
        return self.desk.digests.since(self._since)

    def show(self) -> None:
        self.subject = f"since {when(self.shown.since)}"
        key = self.key_for("digest.since")
        self._rows.empty = f"Nothing has changed. {key} looks further back."
        self._rows.show(_entries(self.shown, self.app.size.width), self._rows.cursor or 1)

    def changed(self) -> None:
        """It is read from top to bottom, so it does not change meanwhile."""

    def _look_back(self, since: str | None) -> None:
        if since:
            times.since(since)  # refuses a wrong time while its prompt is still open
        self._since = since or None
        self.load()

    def _no_item(self) -> str | None:
        entry = self._rows.current
        return None if entry and entry.item else "the cursor is not on an item"

    @action("Open", "enter", footer=True, unless=_no_item)
    def action_open(self) -> None:
        """Open this item."""
        if item := self._rows.chosen.item:
            self.app.show(item.id)

    @action("Copy as Markdown", "y", footer=True)
    def action_copy(self) -> None:
        """Copy the digest, to paste into a chat or a handover note."""
        self.app.copy(self.shown.markdown())

    @action("Since", "s", footer=True)
    def action_since(self) -> None:
        """Look back to another time."""
        self.ask("Since when?", self._look_back, "8h, 2d or a date; nothing for your last visit")

    @action("Mark read", "m", footer=True)
    def action_mark_read(self) -> None:
        """Start the next digest from now. Quitting does this too."""
        self.write(self.desk.digests.mark_visit, self._marked)

    def _marked(self, _: None) -> str:
        self._look_back(None)
        return "Marked read."
