"""The screen that the console opens on, and the one that shows a single item."""

from collections.abc import Iterable, Sequence

from textual.content import Content

from triagedesk.core.base.text import counted
from triagedesk.core.items.views import BUILT_IN, View
from triagedesk.core.trends.trend import Trend
from triagedesk.tui.frame import row
from triagedesk.tui.kit.actions import Bound, bind
from triagedesk.tui.kit.widgets.bar import Piece
from triagedesk.tui.kit.widgets.text import Part, age, joined, lines, text
from triagedesk.tui.triage.answering import Answering
from triagedesk.tui.triage.commands import UserCommands
from triagedesk.tui.triage.deciding import Deciding
from triagedesk.tui.triage.filtering import Filtering
from triagedesk.tui.triage.group import Group
from triagedesk.tui.triage.navigation import Navigation
from triagedesk.tui.triage.reading import Reading
from triagedesk.tui.triage.screen import ListScreen
from triagedesk.tui.triage.selecting import Selecting
from triagedesk.tui.triage.storms import Storms
from triagedesk.tui.triage.viewing import Viewing

GROUPS = (Deciding, Answering, Filtering, Reading, Viewing, Selecting, Storms, Navigation)
Survey = tuple[list[View], dict[str, int], int, set[int], tuple[int, list[str | None], bool]]


def _bind(screen: ListScreen, groups: Iterable[Group]) -> list[Bound]:
    return [*(bound for group in groups for bound in bind(group)), *UserCommands(screen).bound()]


class MainScreen(ListScreen):
    caption = "Triage"
    legend = row.LEGEND

    def __init__(self) -> None:
        super().__init__(BUILT_IN["inbox"])
        self._emerging: list[Trend] = []
        self._failures = self._unsent = 0
        self._synced: list[str | None] = []
        self.filtering = Filtering(self)
        self.body = [self.filtering.bar, *self.body]

    def bound_actions(self) -> Iterable[Bound]:
        return _bind(self, (self.filtering if each is Filtering else each(self) for each in GROUPS))

    def can_leave(self) -> bool:
        return bool(self.reading or self.selection or self.filtering.filter)

    def leave(self) -> None:
        if self.reading:
            self.read(False)
        elif self.selection:
            self.selection.clear()
            self.rows.refresh()
        else:
            self.filtering.filter_by("", beyond_view=False)

    def top_bar(self, width: int) -> Sequence[Piece]:
        return self.filtering.tabs(width)

    def summary(self) -> Part:
        parts: list[Part] = []
        if self.preview.shows("▸ "):
            parts.append((f"{self.key_for('main.unfold')} unfolds", "$muted"))
        if self._failures:
            key = self.key_for("main.failures")
            parts.append((f"! {counted(self._failures, 'failure')} ({key})", "$error"))
        for each in self._emerging[:1]:
            parts.append((f"▲ {each.count:,} similar ({self.key_for('main.trends')})", "$warning"))
        if self._unsent:
            parts.append((f"{self._unsent:,} to send ({self.key_for('main.outbox')})", "$accent"))
        elif self._synced:
            oldest = min(each or "" for each in self._synced)
            parts.append((f"synced {age(oldest)}" if oldest else "not synced", "$muted"))
        if names := sorted({each.actor for each in self.colleagues}):
            here = ", ".join(names) if len(names) <= 2 else counted(len(names), "colleague")
            parts.append((f"◆ {here}", "$secondary"))
        if self.selection:
            parts.append((f"{len(self.selection):,} selected", "bold $accent"))
        if self.rows.rows:
            parts.append((f"{self.rows.cursor + 1:,} of {len(self.rows.rows):,}", "$muted"))
        return joined("   ", parts)

    def advice(self) -> Part:
        def step(action_id: str, what: str) -> Content:
            return text((f"{self.key_for(action_id):<5}", "bold $accent"), what)

        view = self.filtering.view
        if self.hidden():
            return "The decisions on these items are still being saved."
        if self.filtering.filter:
            title = "Nothing matches this filter."
            steps = [
                step("main.filter", "change it; with is:any it looks at closed items as well"),
                step("main.search", "search by meaning, in documents and observations too"),
                step("common.back", "clear it"),
            ]
        elif view.query != BUILT_IN["inbox"]:
            title = f"Nothing in {view.name} ({view.query})."
            steps = [step("main.next_view", "go to the next view")]
            if view.name == "failed":
                steps.append(step("main.failures", "see the files, sources and hooks that failed"))
        elif self.listing.arrivals_from == 1 and not self.connected:
            title = "Nothing has come in yet."
            steps = [
                text("Connect a tracker, a mailbox or Alertmanager, from another shell:"),
                text(("  triagedesk connect github OWNER/REPO", "$secondary")),
                text(
                    "Or put mail, exports, alerts and notes in this folder, and they appear here:"
                ),
                text((f"  {self.desk.workspace.inbox}", "$secondary")),
                text("To look around on samples first, run `triagedesk demo`."),
                text(),
                step("main.request", "write a request"),
                step("common.help", "list every key"),
            ]
        else:
            title = "The inbox is clear."
            counts = self.filtering.counts
            left = [f"{counts[n]:,} {n}" for n in ("unread", "mine", "active") if counts.get(n)]
            steps = [
                *([step("main.next_view", f"go on to {', '.join(left)}")] if left else []),
                *([step("main.sync", "sync now")] if self.connected else []),
                step("main.digest", "see what has changed, and copy a handover"),
                step("main.overview", "see how the desk is doing"),
                step("main.request", "write a request"),
                text(),
                text("Files appear here as soon as you put them in"),
                text((str(self.desk.workspace.inbox), "$secondary")),
            ]
        return lines([(title, "bold"), "", *steps])

    def refreshed(self) -> None:
        """Counts the views and the failures, and unselects unseen items that no longer match."""
        unseen = [item_id for item_id, shown in self.selection.items() if shown is None]
        desk, listing = self.desk, self.listing

        def survey() -> Survey:
            departed = set(unseen) - listing.matching(unseen)
            synced = [each.synced_at for each in desk.connections.all()]
            uses = desk.outbox.pending(), synced, desk.config.binds_a_role
            return desk.views.all(), desk.views.counts(), len(desk.failures.all()), departed, uses

        def take(found: Survey) -> None:
            self.filtering.views, self.filtering.counts, self._failures, departed, uses = found
            self._unsent, self._synced, self.has_work = uses
            self.connected = bool(self._synced)
            if not self.listing.total:
                self.rows.empty = self.advice()
                self.rows.refresh()
            for item_id in departed:
                self.selection.pop(item_id, None)

        self.background(survey, take, lane="survey", paced=True)
        self.background(desk.trends.emerging, self._notice_emerging, lane="emerging", paced=True)

    def _notice_emerging(self, found: list[Trend]) -> None:
        told = {item_id for each in self._emerging for item_id in each.items}
        for each in [each for each in found if told.isdisjoint(each.items)][:1]:
            self.add_news(f"{each.count:,} similar reports: {each.name[:60]}.")
        self._emerging = found


class ItemScreen(ListScreen):
    """One item, reached from another screen. Escape goes back there."""

    caption = "Item"

    def __init__(self, item_id: int) -> None:
        super().__init__("is:any", only=[item_id])
        self.subject = f"#{item_id}"
        self.read(True)

    def bound_actions(self) -> Iterable[Bound]:
        return _bind(self, (each(self) for each in GROUPS if each not in (Filtering, Selecting)))
