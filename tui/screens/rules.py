"""The workspace's rules, each with the inbox items that it would act on now."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.content import Content

from triagedesk.core.automation.rules import describe
from triagedesk.core.base.text import counted
from triagedesk.storage.items import Item
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Block, cell, fields, heading, lines, text
from triagedesk.tui.screens.base import DeskScreen
from triagedesk.tui.triage import row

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


def _matches(items: list[Item]) -> Block:
    widths = row.Widths().holding(items)
    return lambda width: lines(row.draw(item, width, widths) for item in items)


class RulesScreen(DeskScreen):
    SCOPE = "rules"
    caption = "Rules"
    DEFAULT_CSS = "RulesScreen #matches { height: 3fr; }"

    def __init__(self) -> None:
        super().__init__()
        self._rows = Rows(_draw, moved=self._preview)
        self._pane = Pane(id="matches")
        self._pane.add_class("top-rule")

    def body(self) -> ComposeResult:
        yield self._rows
        yield self._pane

    def load(self) -> None:
        self.background(self._read, self._show, lane="rules", hold=True)

    def changed(self) -> None:
        self.background(self._read, self._show, lane="rules", paced=True)

    def _read(self) -> list[Previewed]:
        desk, found = self.desk, []
        for name, rule in desk.rules.all().items():
            ids = desk.rules.preview(name)
            found.append(
                Previewed(name, rule.query, describe(rule), ids, desk.items.get_many(ids[:_SHOWN]))
            )
        return found

    def _show(self, rules: list[Previewed]) -> None:
        self._rows.empty = _NONE_YET
        self._rows.show(rules)
        self._rows.styles.max_height = len(rules) or None
        self._pane.display = bool(rules)
        self._preview()

    def _preview(self) -> None:
        if rule := self._rows.current:
            more = len(rule.ids) - len(rule.first)
            self._pane.show(
                fields([("When", rule.query), ("Then", rule.does)]),
                "",
                heading("Would act on", f"{counted(len(rule.ids), 'item')} in the inbox"),
                _matches(rule.first),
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
        if rule := self._rows.current:
            self.app.show_items(f"is:inbox {rule.query}")

    @action("Apply now", "a", footer=True, unless=_no_match)
    def action_apply(self) -> None:
        """Act on the items shown. New arrivals are acted on without asking."""
        rule = self._rows.current
        assert rule

        def apply() -> list[int]:
            with self.app.activity.of(f"Applying {rule.name}"):
                return self.desk.rules.apply(rule.name, rule.ids)

        def tell(ids: list[int]) -> None:
            self.say(f"Applied {rule.name} to {counted(len(ids), 'item')}.")
            self.load()

        question = f"Apply {rule.name} ({rule.does}) to {counted(len(rule.ids), 'item')}?"
        self.confirm(question, lambda: self.background(apply, tell))
