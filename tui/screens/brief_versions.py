"""The versions of a brief, and what changed between any two."""

from textual.app import ComposeResult
from textual.content import Content

from triagedesk.core.brief import sections
from triagedesk.core.brief.briefs import brief_of
from triagedesk.storage.briefs import Version
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Block, Part, cell, fields, heading, text, when
from triagedesk.tui.screens.base import DeskScreen


class VersionsScreen(DeskScreen):
    SCOPE = "versions"
    caption = "Brief versions"
    DEFAULT_CSS = """
    VersionsScreen Rows { height: 30%; max-height: 8; }
    VersionsScreen Pane { height: 1fr; }
    """

    def __init__(self, item_id: int) -> None:
        super().__init__()
        self._item_id = item_id
        self._base: Version | None = None
        self._versions = Rows(self._draw, moved=self._compare)
        self._changes = Pane()

    def body(self) -> ComposeResult:
        yield self._versions
        yield self._changes

    def load(self) -> None:
        item = self.desk.items.get(self._item_id)
        self.subject = f"#{item.id} {item.title}"
        self._versions.show(self.desk.briefs.versions(item.id)[::-1])
        self._compare()

    def changed(self) -> None:
        self.load()

    @action("Compare with this", "space", footer=True)
    def action_base(self) -> None:
        """Compare the others with this version, instead of each with the one before it."""
        current = self._versions.current
        self._base = None if self._base == current else current
        self._versions.refresh()
        self._compare()

    @action("Switch pane", "tab", footer=True)
    def action_switch(self) -> None:
        """Move between the versions and the changes."""
        self.active = self._changes if self.active is self._versions else self._versions

    def _draw(self, version: Version, width: int) -> Content:
        return text(
            cell(f"{'*' if version == self._base else ' '}v{version.version}", 6, "bold"),
            cell(when(version.at), 10, "$muted"),
            cell(version.actor, 12, "$muted"),
            cell(version.change, width - 28),
        )

    def _compare(self) -> None:
        chosen = self._versions.current
        listed, below = self._versions.rows, self._versions.cursor + 1
        other = self._base or (listed[below] if below < len(listed) else None)
        if chosen is None or other is None or other == chosen:
            self._changes.show(heading("Changes"), ("Choose another version to compare.", "$muted"))
            return
        old, new = sorted((chosen, other), key=lambda version: version.version)
        blocks: list[Block] = []
        for change in sections.compare(brief_of(old), brief_of(new)):
            rows: list[tuple[Part, Part]] = [("-", (each, "$error")) for each in change.removed]
            rows += [("+", (each, "$success")) for each in change.added]
            blocks += [(sections.LABELS[change.field], "bold"), fields(rows)]
        title = heading("Changes", f"from v{old.version} to v{new.version}")
        self._changes.show(title, *(blocks or [("They say the same.", "$muted")]))
