"""The keys that lead to other screens. Each is imported when it is first opened."""

from triagedesk.tui.kit.actions import action
from triagedesk.tui.triage import choices
from triagedesk.tui.triage.group import Group


class Navigation(Group):
    caption = "Go to"

    @action("Brief", "b", footer=2, hinted=Group.has_work, unless=Group.no_item)
    def action_brief(self) -> None:
        """The item restated as structured work, with its open questions."""
        from triagedesk.tui.screens.brief import BriefScreen

        self.screen.app.open(BriefScreen(self.item.id))

    @action("Evidence", "e", footer=2, hinted=Group.has_work, unless=Group.no_item)
    def action_evidence(self) -> None:
        """The item's tasks, their output, and its receipt."""
        from triagedesk.tui.screens.evidence import EvidenceScreen

        self.screen.app.open(EvidenceScreen(self.item.id))

    @action("Compare", "=", unless=Group.no_item)
    def action_compare(self) -> None:
        """Side by side with its likely duplicate, or two selected items, or one you choose."""
        from triagedesk.tui.screens.compare import CompareScreen

        screen, item = self.screen, self.item

        def compare(one: int, other: int) -> None:
            screen.app.open(CompareScreen(one, other))

        if len(screen.selection) == 2:
            compare(*screen.selection)
        elif other := item.duplicate_of or item.likely_duplicate:
            compare(item.id, other)
        else:
            title = f"Compare #{item.id} with"
            choices.pick_related(screen, title, [item.id], lambda found: compare(item.id, found[0]))

    @action("Search", "S", footer=2)
    def action_search(self) -> None:
        """Search all items, documents and observations."""
        from triagedesk.tui.screens.search import SearchScreen

        self.screen.app.open(SearchScreen())

    @action("Entities", "E", footer=2)
    def action_graph(self) -> None:
        """Walk the graph of what the items mention."""
        from triagedesk.tui.screens.graph import GraphScreen

        item = self.screen.current
        self.screen.app.open(GraphScreen(item.id if item else None))

    @action("Overview", "O", footer=2)
    def action_overview(self) -> None:
        """Plots of arrivals, backlog and time to triage."""
        from triagedesk.tui.screens.overview import OverviewScreen

        self.screen.app.open(OverviewScreen())

    @action("Trends", "t")
    def action_trends(self) -> None:
        """What is new, growing, noisy and much discussed."""
        from triagedesk.tui.screens.trends import TrendsScreen

        self.screen.app.open(TrendsScreen())

    @action("Mutes", "H")
    def action_mutes(self) -> None:
        """The mutes, and what each has hidden."""
        from triagedesk.tui.screens.mutes import MutesScreen

        self.screen.app.open(MutesScreen())

    @action("Digest", "W")
    def action_digest(self) -> None:
        """The handover: what is firing, who holds what, and what has changed."""
        from triagedesk.tui.screens.digest import DigestScreen

        self.screen.app.open(DigestScreen())

    @action("Background work")
    def action_background_work(self) -> None:
        """How far the encoder has come with the items."""
        self.screen.background(lambda: str(self.desk.background.outstanding()), self.screen.say)

    @action("Accuracy", "%")
    def action_accuracy(self) -> None:
        """How often the classifier is right, and what would improve it."""
        from triagedesk.tui.screens.accuracy import AccuracyScreen

        self.screen.app.open(AccuracyScreen())

    @action("Failures", "F")
    def action_failures(self) -> None:
        """Files, syncs, writes and hooks that failed, to retry."""
        from triagedesk.tui.screens.failures import FailuresScreen

        self.screen.app.open(FailuresScreen())

    @action("Outbox", "B")
    def action_outbox(self) -> None:
        """Each connection's last sync, and what waits to be sent or has gone."""
        from triagedesk.tui.screens.outbox import OutboxScreen

        self.screen.app.open(OutboxScreen())

    @action("Rules", "L")
    def action_rules(self) -> None:
        """The workspace's rules, and what each would match."""
        from triagedesk.tui.screens.rules import RulesScreen

        self.screen.app.open(RulesScreen())

    @action("New request", "N")
    def action_request(self) -> None:
        """Write a request of your own, from a template."""
        from triagedesk.tui.screens.request import RequestScreen

        self.screen.app.open(RequestScreen())
