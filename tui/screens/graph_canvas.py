"""The drawing of a neighbourhood, with a cursor on one of its nodes."""

from collections.abc import Callable

from textual import events
from textual.content import Content
from textual.geometry import clamp
from textual.strip import Strip

from triagedesk.core.entities.graph import Graph
from triagedesk.tui.kit.widgets.lines import Lines
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import cell, fit, text
from triagedesk.tui.screens import graph_layout
from triagedesk.tui.screens.graph_layout import Drawing, Neighbourhood, Node, label_width

_COLOURS = {
    "cve": "$error",
    "error": "$error",
    "person": "$success",
    "customer": "$success",
    "host": "$warning",
    "service": "$warning",
}


class Canvas(Lines):
    DEFAULT_CSS = "Canvas { padding: 0 0 0 1; }"

    def __init__(self, moved: Callable[[], None], is_active: Callable[[], bool]) -> None:
        super().__init__()
        self.around = Neighbourhood("", None, [], Graph())
        self._drawing = Drawing()
        self._chosen: int | None = None
        self._moved, self.is_active = moved, is_active

    @property
    def current(self) -> Node | None:
        """The chosen node, or the first if that one is not drawn at this size."""
        nodes = self._drawing.nodes
        chosen = (node for node in nodes if node.entity.id == self._chosen)
        return next(chosen, nodes[0] if nodes else None)

    def show(self, around: Neighbourhood, chosen: int | None) -> None:
        self.around, self._chosen = around, chosen
        self._drawing = graph_layout.lay_out(around, self.line_width, self.size.height)
        self.refresh()
        self._moved()

    def move(self, lines: int) -> None:
        if not (here := self.current):
            return
        if here.column == 0:
            # From the centre, down and up lead to the first and the last node on the right.
            ring = self._column(1)
            self._choose(ring[0 if lines > 0 else -1] if ring else here)
        else:
            column = self._column(here.column)
            self._choose(column[clamp(column.index(here) + lines, 0, len(column) - 1)])

    def step(self, direction: int) -> None:
        """Moves to the nearest node in the next column to the right, or to the left if -1."""
        if here := self.current:
            beyond = [n for n in self._drawing.nodes if (n.column - here.column) * direction > 0]
            level = here.y if here.column else 0  # from the centre, aim at the top, the strongest

            def distance(node: Node) -> tuple[int, bool, int]:
                ends = {edge.source.id for edge in (node.edge, here.edge) if edge}
                joined = not ends.isdisjoint((node.entity.id, here.entity.id))
                return abs(node.column - here.column), not joined, abs(node.y - level)

            self._choose(min(beyond, key=distance, default=here))

    def _column(self, column: int) -> list[Node]:
        return [node for node in self._drawing.nodes if node.column == column]

    def _choose(self, node: Node) -> None:
        if node != self.current:
            self._chosen = node.entity.id
            self.refresh()
            self._moved()

    def render_line(self, y: int) -> Strip:
        nodes = [(node.x, self._label(node)) for node in self._drawing.nodes if node.y == y]
        row, end = [], 0
        for x, piece in sorted([*self._drawing.strokes.get(y, []), *nodes], key=lambda at: at[0]):
            row.append(piece.pad_left(max(0, x - end)))
            end = max(x, end) + piece.cell_length
        return self.strip(Content().join(row))

    def _label(self, node: Node) -> Content:
        entity, here = node.entity, self.current
        assert here
        if node.column == 0:
            label = text(" ", cell(entity.name, node.width - 2, "bold"), " ")
        else:
            pair = frozenset((entity.id, here.entity.id))
            linked = here.column and pair in self.around.graph.edges
            colour = _COLOURS.get(entity.type, "$secondary")
            typed = bool(graph_layout.type_note(entity)) and label_width(entity) <= node.width
            room = node.width - 4 - (len(entity.type) + 1 if typed else 0)
            parts = [
                text(("◆" if linked else "●" if abs(node.column) == 1 else "○", colour)),
                cell(entity.name, room, "bold" if linked else ""),
                *([text((entity.type, "$muted"))] if typed else []),
            ]
            label = text(" ", Content(" ").join(parts if node.column > 0 else parts[::-1]), " ")
        if node == here:
            style = "bold reverse $accent" if self.is_active() else "bold underline"
            label = text((label.plain, style))
        return fit(label, node.width)

    def on_resize(self) -> None:
        self.show(self.around, self._chosen)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        for node in self._drawing.nodes:
            if at is not None and node.y == at.y and 0 <= at.x - node.x < node.width:
                if event.chain == 1:
                    self._choose(node)
                elif event.chain == 2:
                    self.post_message(Rows.Opened())
