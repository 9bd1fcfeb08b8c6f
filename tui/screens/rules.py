"""The workspace's rules, each with the inbox items that it would act on now."""

from dataclasses import dataclass
from functools import partial

from textual.content import Content

from triagedesk.core.automation.rules import describe
from triagedesk.core.base.text import counted
from triagedesk.storage.item import Item
from triagedesk.tui.frame import row
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import cell, fields, heading, lines, text

_SHOWN = 100
_NONE_YET = """\
This workspace has no rules. A rule is a query and what to do with new items that match it. \
Add one to triagedesk.toml, and it appears here with a preview:

[rules.dependency-bots]
query = "author:dependabot*"
type = "ops"
"""


@dataclass(frozen=True)
class Previewed:
    name: str
    query: str
    does: str
    ids: list[int]
    first: list[Item]


def _draw(rule: Previewed, width: int) -> Content:
    each = (width - 34) // 2
    return text(
        cell(rule.name, 20, "bold"),
        cell(counted(len(rule.ids), "item"), 11, "$accent" if rule.ids else "$muted", right=True),
        "  ",
        cell(rule.query, each),
        " ",
        cell(f"→ {rule.does}", each, "$secondary"),
    )


class RulesScreen(LiveScreen[list[Previewed]]):
    SCOPE = "rules"
    caption = "Rules"
    paced = True
    DEFAULT_CSS = "RulesScreen Pane { height: 3fr; }"

    def __init__(self) -> None:
        super().__init__()
        self._rows = Rows(_draw, moved=self._preview)
        self.body = [self._rows, self.pane.add_class("top-rule")]

    def fetch(self) -> list[Previewed]:
        desk, found = self.desk, []
        for name, rule in desk.rules.all().items():
            ids = desk.rules.preview(name)
            first = desk.items.get_many(ids[:_SHOWN])
            found.append(Previewed(name, rule.query, describe(rule), ids, first))
        return found

    def show(self) -> None:
        self._rows.empty = _NONE_YET
        self._rows.show(self.shown)
        self._rows.styles.max_height = len(self.shown) or None
        self.pane.display = bool(self.shown)
        self._preview()

    def _preview(self) -> None:
        if rule := self._rows.current:
            more, columns = len(rule.ids) - len(rule.first), row.columns_for(rule.first)
            self.pane.show(
                fields([("When", rule.query), ("Then", rule.does)]),
                "",
                heading("Would act on", f"{counted(len(rule.ids), 'item')} in the inbox"),
                lambda width: lines(row.draw(item, width, columns) for item in rule.first),
                (f"and {more:,} more" if more else "", "$muted"),
            )

    def _no_rule(self) -> str | None:
        return None if self._rows.current else "there is no rule"

    def _no_match(self) -> str | None:
        rule = self._rows.current
        return None if rule and rule.ids else "it matches nothing in the inbox"

    @action("List matches", "enter", footer=True, unless=_no_rule)
    def action_open(self) -> None:
        """Filter the inbox by this rule's query."""
        self.app.show_items(f"is:inbox {self._rows.chosen.query}")

    @action("Apply now", "a", footer=True, unless=_no_match)
    def action_apply(self) -> None:
        """Act on the items shown. New arrivals are acted on without asking."""
        rule = self._rows.chosen
        work = partial(self.desk.rules.apply, rule.name, rule.ids)

        def tell(ids: list[int]) -> str:
            return f"Applied {rule.name} to {counted(len(ids), 'item')}."

        question = f"Apply {rule.name} ({rule.does}) to {counted(len(rule.ids), 'item')}?"
        self.confirm(question, lambda: self.write(work, tell, long=True))
