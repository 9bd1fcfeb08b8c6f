"""The screen that the console opens on, and its cousin that shows a single item."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from textual.app import ComposeResult
from textual.content import Content

from triagedesk.core.base.text import counted
from triagedesk.core.items.views import BUILT_IN, View
from triagedesk.tui.kit import actions
from triagedesk.tui.kit.actions import Bound
from triagedesk.tui.kit.widgets.bar import Piece
from triagedesk.tui.kit.widgets.text import Part, lines, text
from triagedesk.tui.triage import row
from triagedesk.tui.triage.commands import UserCommands
from triagedesk.tui.triage.deciding import Deciding
from triagedesk.tui.triage.finding import Filtering
from triagedesk.tui.triage.group import Group
from triagedesk.tui.triage.listing import Scope
from triagedesk.tui.triage.navigation import Going
from triagedesk.tui.triage.reading import Viewing
from triagedesk.tui.triage.screen import ListScreen
from triagedesk.tui.triage.selecting import Selecting


def _bind(screen: ListScreen, *groups: Group) -> list[Bound]:
    own = [bound for group in groups for bound in actions.bind(group)]
    return [*own, *UserCommands(screen).bound()]


@dataclass(frozen=True)
class Survey:
    """The state of the desk beyond the listed items."""

    views: list[View]
    counts: dict[str, int]
    failures: int
    departed: set[int]
    """Items selected unseen that no longer match, as when a colleague has decided them."""


class MainScreen(ListScreen):
    caption = "Triage"
    legend = row.LEGEND

    def __init__(self, query: str = "") -> None:
        super().__init__(Scope(BUILT_IN["inbox"]))
        self._first_filter = query
        self._failures = 0

    @cached_property
    def finding(self) -> Filtering:
        return Filtering(self)

    def bound_actions(self) -> Iterable[Bound]:
        groups = (Deciding(self), self.finding, Viewing(self), Selecting(self), Going(self))
        return [*_bind(self, *groups), *super().bound_actions()]

    def body(self) -> ComposeResult:
        yield self.finding.bar
        yield from super().body()

    def load(self) -> None:
        super().load()
        if query := self._first_filter:
            self._first_filter = ""
            self.finding.filter_by(query)

    def can_leave(self) -> bool:
        return bool(self.reading or self.selection or self.finding.filter or super().can_leave())

    def leave(self) -> None:
        if self.reading:
            self.read(False)
        elif self.selection:
            self.selection.clear()
            self.rows.refresh()
        elif self.finding.filter:
            self.finding.filter_by("", beyond_view=False)
        else:
            super().leave()

    def top_bar(self, width: int) -> Sequence[Piece]:
        return self.finding.tabs(width)

    def summary(self) -> Part:
        parts: list[Part] = []
        if self._failures:
            parts.append(
                (
                    f"! {counted(self._failures, 'failure')} ({self.key_for('main.failures')})",
                    "$error",
                )
            )
        if names := sorted({each.actor for each in self.colleagues}):
            here = ", ".join(names) if len(names) <= 2 else counted(len(names), "colleague")
            parts.append((f"◆ {here}", "$secondary"))
        if self.selection:
            parts.append((f"{len(self.selection):,} selected", "bold $accent"))
        if self.rows.rows:
            parts.append((f"{self.rows.cursor + 1:,} of {len(self.rows.rows):,}", "$muted"))
        return Content("   ").join([text(part) for part in parts])

    def advice(self) -> Part:
        def step(action_id: str, what: str) -> Content:
            return text((f"{self.key_for(action_id):<5}", "bold $accent"), what)

        view = self.finding.view
        if self.scope.hidden:
            return "A bulk action is working through these items."
        if self.finding.filter:
            title = "Nothing matches this filter."
            steps = [
                step(
                    "main.filter", "change it; with is:any it looks at every item, closed ones too"
                ),
                step("main.search", "search by meaning, in documents and lessons too"),
                step("common.back", "clear it"),
            ]
        elif view.query != BUILT_IN["inbox"]:
            title = f"Nothing in {view.name} ({view.query})."
            steps = [step("main.next_view", "go to the next view")]
            if view.name == "failed":
                steps.append(step("main.failures", "see the files, sources and hooks that failed"))
        else:
            title = "The inbox is clear."
            steps = [
                text("Mail, exports, alerts and notes appear here as soon as you put them in"),
                text((str(self.desk.workspace.inbox), "$secondary")),
                text("or run `triagedesk add FILE`."),
                text(),
                step("main.request", "write a request"),
                step("main.next_view", "look through the other views"),
                step("main.overview", "see how the desk is doing"),
                step("common.help", "list every key"),
            ]
        return lines([(title, "bold"), "", *steps])

    def refreshed(self) -> None:
        unseen = [item_id for item_id, shown in self.selection.items() if shown is None]
        desk, listing = self.desk, self.listing

        def survey() -> Survey:
            departed = set(unseen) - listing.matching(unseen) if unseen else set()
            return Survey(desk.views.all(), desk.views.counts(), len(desk.failures.all()), departed)

        self.background(survey, self._take_survey, lane="survey", paced=True)

    def _take_survey(self, survey: Survey) -> None:
        self.finding.views, self.finding.counts = survey.views, survey.counts
        self._failures = survey.failures
        for item_id in survey.departed:
            self.selection.pop(item_id, None)


class ItemScreen(ListScreen):
    """One item, reached from another screen. Escape goes back there."""

    caption = "Item"

    def __init__(self, item_id: int) -> None:
        super().__init__(Scope("is:any", among=[item_id]))
        self.subject = f"#{item_id}"
        self.read(True)

    def bound_actions(self) -> Iterable[Bound]:
        return [*_bind(self, Deciding(self), Viewing(self), Going(self)), *super().bound_actions()]
