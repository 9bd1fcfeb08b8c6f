"""The entity graph: a neighbourhood to walk through, and what is known about each node."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.containers import Container, Vertical

from triagedesk.core.base import times
from triagedesk.core.entities import export
from triagedesk.core.entities.entities import A_FEW
from triagedesk.core.entities.page import Connected, EntityFacts
from triagedesk.storage.entities import Entity
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.actions import Bound, action, bind
from triagedesk.tui.kit.dialogs import Choice, Picker
from triagedesk.tui.kit.widgets.bar import Bar, Piece
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Part, cell, fit, text
from triagedesk.tui.screens import graph_layout, graph_panels
from triagedesk.tui.screens.graph_canvas import Canvas
from triagedesk.tui.screens.graph_edits import Editing
from triagedesk.tui.screens.graph_layout import Neighbourhood
from triagedesk.tui.screens.graph_panels import Entry

_ENTRIES = 200
_CHOICES = 2000


@dataclass(slots=True)
class Stop:
    """One place on the walk: an entity, an item, or with neither the whole workspace."""

    name: str
    entity_id: int | None = None
    item_id: int | None = None
    chosen: int | None = None
    """The entity that the cursor was on, to come back to."""


class GraphScreen(DeskScreen):
    SCOPE = "graph"
    caption = "Graph"

    def __init__(self, item_id: int | None = None, since: str | None = None) -> None:
        super().__init__()
        self._since = since
        self._trail = [Stop(f"#{item_id}", item_id=item_id) if item_id else Stop("All")]
        self._canvas: Canvas = Canvas(self._preview, lambda: self.active is self._canvas)
        self._entries: Rows[Entry] = Rows(graph_panels.entry_row)
        self._entries_heading = Bar(self._about_entries)
        self._below = Container(self.pane, Vertical(self._entries_heading, self._entries))
        self._ends: list[Entity] = []
        """The ends of the chosen edge, or just the chosen entity if it has none."""
        self._wide = False
        self.body = [self._canvas, self._below]

    def bound_actions(self) -> Iterable[Bound]:
        return [*bind(self), *bind(Editing(self))]

    def top_bar(self, width: int) -> Sequence[Piece]:
        names = [cell(stop.name, 24).plain.rstrip() for stop in self._trail]
        while len(names) > 2 and text(" › ".join(names)).cell_length > width - 8:
            names[:2] = ["…"]
        before = "".join(f"{name} › " for name in names[:-1])
        trail = text(("Graph  ", "bold $accent"), (before, "$muted"), (names[-1], "bold"))
        return [Piece(text(trail, (f"  since {self._since}" if self._since else "", "$accent")))]

    def summary(self) -> Part:
        strokes = "  ".join(f"{line * 2} {name}" for name, line in graph_layout.STROKES.items())
        return f"{strokes}  numbers: texts shared  ◆ linked to the cursor", "$muted"

    def on_resize(self) -> None:
        if self._wide != self._has_room():
            self.load()

    def _has_room(self) -> bool:
        return self.app.size.width - 2 >= graph_layout.TWO_RINGS_FROM

    def load(self, hold: bool = True) -> None:
        self._wide = self._has_room()
        self._below.styles.layout = "horizontal" if self._wide else "vertical"
        self._canvas.styles.height = "2fr" if self._wide else "1fr"
        self.pane.styles.height = "1fr" if self._wide else 3
        stop = self._trail[-1]
        read, show = partial(self._read, stop), partial(self._show, stop)
        self.background(read, show, lane="graph", hold=hold)

    def changed(self) -> None:
        if not self.dialog and self.active is self._canvas:
            self.load(hold=False)

    def _read(self, stop: Stop) -> Neighbourhood:
        entities, most = self.desk.entities, graph_layout.MOST_BRANCHES
        entities.link(at_most=A_FEW)
        twigs = [graph_layout.MOST_TWIGS] if self._wide else []
        window = entities.window(self._since)
        if centre := entities.get(stop.entity_id or 0):
            graph = entities.around([centre], [most, *twigs], window)
            ring = graph.branches[centre.id]
            return Neighbourhood(centre.name, centre, [(e.target, e) for e in ring], graph)
        own = entities.of_item(stop.item_id)[:most] if stop.item_id else []
        first = own or entities.foremost(most, window=window)
        graph = entities.around(first, twigs or [0], window)
        return Neighbourhood(stop.name if own else "All", None, [(e, None) for e in first], graph)

    def _show(self, stop: Stop, around: Neighbourhood) -> None:
        if stop is not self._trail[-1]:
            return
        if stop.item_id and around.caption != stop.name and around.ring:
            self.say(f"{stop.name} names no entity, so these are the most prominent of all.")
        stop.name = around.caption
        if around.caption == "All" and not around.centre:
            stop.entity_id = stop.item_id = None
        self._canvas.show(around, stop.chosen)
        if self.desk.entities.backlog():
            self.background(self._link, lambda _: self.load(hold=False), lane="link")

    def _link(self) -> None:
        with self.app.activity.of("Linking entities") as progress:
            self.desk.entities.link_all(progress)

    def _preview(self, hold: bool = False) -> None:
        if not (node := self._canvas.current):
            self.pane.show()
            self._entries.empty = (
                "No entities yet. They appear as names recur in items and documents, "
                f"or add one with {self.key_for('entity.add')}."
            )
            self._entries.show([])
            return
        self._trail[-1].chosen = node.entity.id
        ends = [node.edge.source, node.entity] if node.edge else [node.entity]
        entities = self.desk.entities

        def read() -> tuple[list[Entity], EntityFacts, Connected]:
            return ends, entities.facts(node.entity), entities.connected(ends, _ENTRIES)

        self.background(read, lambda found: self._show_facts(*found), lane="facts", hold=hold)

    def _show_facts(self, ends: list[Entity], facts: EntityFacts, found: Connected) -> None:
        same = [each.id for each in ends] == [each.id for each in self._ends]
        self._ends = ends
        if self._wide:
            self.pane.show(*graph_panels.full_facts(facts, max(2, self.pane.size.height - 8)))
        else:
            self.pane.show(*graph_panels.brief_facts(facts))
        self._entries.empty = "Nothing names it yet."
        start = times.since(self._since) if self._since else ""
        recent = (item for item in found.items if item.active_at >= start)
        entries: list[Entry] = [*found.passages, *found.observations, *recent]
        self._entries.show(entries, None if same else 0)
        self._entries_heading.update()

    def _about_entries(self, width: int) -> list[Piece]:
        names = " and ".join(cell(each.name, 28).plain.rstrip() for each in self._ends)
        style = "bold reverse $accent" if self.active is self._entries else "bold $accent"
        title = text((f"Naming {names}", style), " ") if names else text()
        return [Piece(fit(title + text(("─" * (width - title.cell_length), "$border")), width))]

    def nothing_chosen(self) -> str | None:
        return None if self._canvas.current else "there is no entity here"

    @property
    def chosen(self) -> Entity:
        assert self._canvas.current
        return self._canvas.current.entity

    def walk_to(self, entity: Entity | None) -> None:
        """With no entity, to the most prominent of the workspace."""
        if not entity or self._trail[-1].entity_id != entity.id:
            self._trail.append(Stop(entity.name, entity.id) if entity else Stop("All"))
        self._activate(self._canvas)
        self.load()

    def pick_entity(
        self, title: str, then: Callable[[Entity], None], without: Entity | None = None
    ) -> None:
        """Offers the most prominent, and looks up any other, or an alias, as it is typed."""
        entities = self.desk.entities

        def offered(found: list[Entity]) -> list[Choice[Entity]]:
            others = (each for each in found if not without or each.id != without.id)
            return [Choice(e, e.name, e.type, (f"{e.mentions:,}", "$muted")) for e in others]

        def typed(words: str) -> Choice[Entity] | None:
            return next(iter(offered(entities.top(words, limit=1))), None)

        self.open_dialog(Picker(title, offered(entities.top(limit=_CHOICES)), then, other=typed))

    def _activate(self, widget: Canvas | Rows[Entry]) -> None:
        self.active = widget
        self._canvas.refresh()
        self._entries_heading.update()

    def on_click(self, event: events.Click) -> None:
        if isinstance(event.widget, Canvas | Rows):
            self._activate(event.widget)

    @action("Open", "enter", footer=True, unless=nothing_chosen)
    def action_open(self) -> None:
        """Put the entity in the centre, or open the item, document or observation."""
        entry = self._entries.current
        if self.active is self._canvas:
            if self.chosen.id == self._trail[-1].entity_id:
                self.action_switch()
            else:
                self.walk_to(self.chosen)
        elif entry:
            self.app.show(entry.id, graph_panels.KIND_OF[type(entry)])

    @action("Retrace", "escape", "backspace", footer=True)
    def action_retrace(self) -> None:
        """Go back a step: to the drawing, to the node before, and at last out of the graph."""
        if self.active is not self._canvas:
            self._activate(self._canvas)
        elif len(self._trail) > 1:
            self._trail.pop()
            self.load()
        else:
            self.app.back()

    @action("Texts", "tab", "shift+tab", footer=True, unless=nothing_chosen)
    def action_switch(self) -> None:
        """Move between the drawing and the texts that name the entity."""
        self._activate(self._entries if self.active is self._canvas else self._canvas)
        self._preview(hold=True)

    @action("Left", "h", "left")
    def action_left(self) -> None:
        """Move to the next node on the left."""
        self._activate(self._canvas)
        self._canvas.step(-1)

    @action("Right", "l", "right")
    def action_right(self) -> None:
        """Move to the next node on the right."""
        self._activate(self._canvas)
        self._canvas.step(1)

    @action("Find", "/", footer=True)
    def action_find(self) -> None:
        """Go to any entity by name."""
        self.pick_entity("Go to", self.walk_to)

    @action("Filter", "f", footer=True, unless=nothing_chosen)
    def action_filter(self) -> None:
        """Filter the inbox by the entity."""
        name = self.chosen.name.replace('"', " ")
        self.app.show_items(f"entity:{name}" if name.isalnum() else f'entity:"{name}"')

    @action("Since", "w")
    def action_since(self) -> None:
        """Draw only the items that arrived or had news since a time."""

        def narrow(since: str) -> None:
            self._since = since if since and times.since(since) else None
            self.load()

        self.ask("Since when?", narrow, "8h, 7d or a date; nothing for all time")

    @action("Overview", "o")
    def action_overview(self) -> None:
        """Show the most prominent entities of the workspace."""
        self.walk_to(None)

    @action("Copy as Mermaid", "y", unless=nothing_chosen)
    def action_copy(self) -> None:
        """Copy this neighbourhood as a Mermaid diagram."""
        self.app.copy(export.mermaid(self._canvas.around.graph))

    @action("Close", "E")
    def action_close(self) -> None:
        """Leave the graph at once, however far you have walked."""
        self.app.back()
