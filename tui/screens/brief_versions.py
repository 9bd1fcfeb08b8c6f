"""The versions of a brief, and what changed between any two."""

from textual.content import Content

from triagedesk.core.brief import sections
from triagedesk.core.brief.briefs import brief_of
from triagedesk.storage.briefs import Version
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Block, Part, cell, fields, heading, text, when


class VersionsScreen(LiveScreen[list[Version]]):
    SCOPE = "versions"
    caption = "Brief versions"
    DEFAULT_CSS = "VersionsScreen Rows { height: 30%; max-height: 8; }"

    def __init__(self, item_id: int, subject: str) -> None:
        super().__init__()
        self._item_id, self.subject = item_id, subject
        self._base: Version | None = None
        self._versions = Rows(self._draw, self._compare)
        self.body = [self._versions, self.pane]

    def fetch(self) -> list[Version]:
        return self.desk.briefs.versions(self._item_id)

    def show(self) -> None:
        self._versions.show(self.shown[::-1])
        self._compare()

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
        self.active = self.pane if self.active is self._versions else self._versions

    def _draw(self, version: Version, width: int) -> Content:
        return text(
            cell(f"{'*' if version == self._base else ' '}v{version.version}", 6, "bold"),
            cell(when(version.at), 10, "$muted"),
            cell(version.actor, 12, "$muted"),
            cell(version.change, width - 28),
        )

    def _compare(self) -> None:
        chosen = self._versions.chosen
        listed, below = self._versions.rows, self._versions.cursor + 1
        other = self._base or (listed[below] if below < len(listed) else None)
        if other is None or other == chosen:
            self.pane.show(heading("Changes"), ("Choose another version to compare.", "$muted"))
            return
        old, new = sorted((chosen, other), key=lambda version: version.version)
        blocks: list[Block] = []
        for change in sections.compare(brief_of(old), brief_of(new)):
            rows: list[tuple[Part, Part]] = [("-", (each, "$error")) for each in change.removed]
            rows += [("+", (each, "$success")) for each in change.added]
            blocks += [(sections.LABELS[change.field], "bold"), fields(rows)]
        title = heading("Changes", f"from v{old.version} to v{new.version}")
        self.pane.show(title, *(blocks or [("They say the same.", "$muted")]))
