"""Which items are listed: the view's tab, the filter bar and the order."""

import re
from collections.abc import Sequence
from functools import partial

from triagedesk.core.items.parser import CHOICES
from triagedesk.core.items.views import tabs
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.bar import Piece, width_of
from triagedesk.tui.kit.widgets.text import cell, text
from triagedesk.tui.triage.filter_bar import FilterBar
from triagedesk.tui.triage.group import Group
from triagedesk.tui.triage.screen import ListScreen


class Filtering(Group):
    caption = "Find"

    def __init__(self, screen: ListScreen) -> None:
        super().__init__(screen)
        self.views = self.desk.views.all()
        self.view = self.views[0]
        self.counts: dict[str, int] = {}
        self.bar = FilterBar(screen, self._try_filter)
        self.filter = ""
        self._beyond = False
        """A filter that names a status of its own looks beyond the view."""
        self._places: dict[str, int] = {}

    def filter_by(self, query: str, *, beyond_view: bool = True) -> None:
        if beyond_view and not self.desk.items.parse_only(query).scoped:
            query = f"is:open {query}"
        self._try_filter(query, True)
        self.bar.set(query)
        self.screen.read(False)

    def _try_filter(self, query: str, final: bool) -> None:
        scoped = self.desk.items.parse_only(query).scoped
        whole = (query if scoped else f"{self.view.query} {query}").strip()
        self.desk.items.parse_only(whole)
        self.filter, self._beyond = query.strip(), scoped
        self._look_at(whole, hold=final)

    def show_view(self, name: str) -> None:
        view = self.desk.views.get(name)
        self.desk.items.parse_only(view.query)
        self.view, self.filter, self._beyond = view, "", False
        self.bar.set("")
        self._look_at(view.query)

    def _look_at(self, query: str, hold: bool = True) -> None:
        """Returns to the item that the cursor was last on in a view, or stays on it in any list."""
        shown = self.screen.listing.query
        if item := self.screen.current:
            self._places[shown] = item.id
        place = self._places.get(query) if query in (shown, self.view.query) else None
        self.screen.look_at(query, place, hold=hold)

    def tabs(self, width: int) -> Sequence[Piece]:
        """As many tabs as fit, always with the current one."""
        names = self._shown()
        tabs = [self._tab(name, roomy=width > 110) for name in names]
        here = names.index(self.view.name)
        first, last = 0, len(tabs)
        while last - first > 1:
            if width_of(tabs[first:last]) + (first > 0) + (last < len(tabs)) <= width:
                break
            if last - 1 > here + (first < here):
                last -= 1
            else:
                first += 1
        before = [Piece(text(("‹", "$muted")), self.action_previous_view)] if first else []
        after = [Piece(text(("›", "$muted")), self.action_next_view)] if last < len(tabs) else []
        return [*before, *tabs[first:last], *after]

    def _tab(self, name: str, roomy: bool) -> Piece:
        count = self.counts.get(name, 0)
        current = name == self.view.name and not self._beyond
        if current and not self.filter:
            count = self.screen.listing.count
        label, number = cell(name, 24).plain.rstrip(), f" {count:,}" if count else ""
        if current:
            drawn = text((f" {label}{number} ", "bold reverse $accent"))
        else:
            drawn = text((f" {label}", "" if count else "$muted"), (number, "$muted"), " ")
        return Piece(text(drawn, " " if roomy else ""), partial(self.show_view, name))

    def _shown(self) -> list[str]:
        return tabs(self.views, self.counts, self.view.name, self.screen.has_work)

    def _step(self, by: int) -> None:
        self.counts = self.counts or self.desk.views.counts()
        names = self._shown()
        self.show_view(names[(names.index(self.view.name) + by) % len(names)])

    def _not_own(self) -> str | None:
        return None if self.view.own else "it is not one that you saved"

    @action("Filter", "/", footer=True, hinted=Group.listed)
    def action_filter(self) -> None:
        """Narrow the list by words or fields, such as type:bug age:>2d. Tab completes."""
        if self.screen.reading:
            self.screen.invoke(self.screen.keymap.by_id["main.find"])
        else:
            self.bar.begin()

    @action("Next view", "tab", "]")
    def action_next_view(self) -> None:
        """Go to the next tab."""
        self._step(1)

    @action("Previous view", "shift+tab", "[")
    def action_previous_view(self) -> None:
        """Go to the tab before."""
        self._step(-1)

    @action("View", "v", *"123456789")
    def action_view(self) -> None:
        """Choose any view by name, also one with no tab. The digits go to the first nine."""
        key = self.screen.last_key
        if key in tuple("123456789")[: len(self.views)]:
            self.show_view(self.views[int(key) - 1].name)
        else:
            count = self.counts.get
            choices = [Choice(v.name, v.name, v.query, f"{count(v.name, 0):,}") for v in self.views]
            self.screen.pick("View", choices, self.show_view)

    @action("Sort", ",")
    def action_sort(self) -> None:
        """Change the order. The default is by priority, then risk, then due time."""

        def sort(order: str) -> None:
            rest = re.sub(r"(^|\s)sort:\S*", "", self.filter)
            self.filter_by(f"{rest} sort:{order}".strip(), beyond_view=False)

        self.screen.pick("Sort by", [Choice(order, order) for order in CHOICES["sort"]], sort)

    @action("Group by", ";")
    def action_group_by(self) -> None:
        """Group the rows by a field. In a filter, columns: chooses the columns."""

        def group(name: str) -> None:
            rest = re.sub(r"(^|\s)group-by:\S*", "", self.filter)
            self.filter_by(f"{rest} {name}".strip(), beyond_view=False)

        names = self.desk.items.complete("group-by:")
        choices = [Choice(each, each.partition(":")[2]) for each in names]
        self.screen.pick("Group by", [*choices, Choice("", "nothing")], group)

    @action("Save view", "+", unless=lambda self: None if self.filter else "filter the list first")
    def action_save_view(self) -> None:
        """Keep this filter as a tab of your own."""
        query = self.screen.scope

        def saved(name: str) -> str:
            self.views = self.desk.views.all()
            if query == self.screen.scope:
                self.show_view(name)
            return f"Saved the view {name}."

        def save(name: str) -> None:
            self.screen.write(partial(self.desk.views.save, name, query), lambda _: saved(name))

        self.screen.ask(f"Name for the view {query}", save, required=True)

    @action("Remove view", "-", unless=_not_own)
    def action_remove_view(self) -> None:
        """Remove this tab, if you saved it."""
        view = self.view

        def remove() -> None:
            self.views = [each for each in self.views if each != view]
            self.show_view(self.views[0].name)
            self.screen.write(partial(self.desk.views.remove, view.name), lambda _: "")

        self.screen.confirm(f'Remove the view "{view.name}" ({view.query})?', remove)
