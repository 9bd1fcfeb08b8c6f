"""Places a neighbourhood on a grid of cells: the centre, and a tree of branches on either side."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from textual.content import Content

from triagedesk.core.entities.graph import Edge, Graph
from triagedesk.storage.entities import Entity
from triagedesk.tui.kit.widgets.text import cell, text

TWO_RINGS_FROM = 130
"""The width at which there is room for the neighbours of neighbours."""
MOST_BRANCHES = 14
MOST_TWIGS = 3

STROKES = {"strong": "━", "fair": "─", "weak": "┄"}

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JOINTS = " │││─╯╮┤─╰╭├─┴┬┼"
"""Indexed by the sum of the directions that a joint leads in."""
_WIDEST_NAME = 34
Branch = tuple[Entity, Edge | None]


@dataclass(frozen=True, slots=True)
class Node:
    entity: Entity
    edge: Edge | None
    """From its parent node, unless that is an item or the whole workspace."""
    column: int
    """0 for the centre, 1 and 2 for the rings on the right, and their negatives on the left."""
    x: int
    y: int
    width: int


@dataclass(slots=True)
class Drawing:
    nodes: list[Node] = field(default_factory=list)
    strokes: dict[int, list[tuple[int, Content]]] = field(default_factory=dict)
    """What is drawn on each row apart from the nodes, and where it starts."""

    def put(self, x: int, y: int, content: Content) -> None:
        self.strokes.setdefault(y, []).append((x, content))


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    caption: str
    centre: Entity | None
    """None around an item, or around the whole workspace."""
    ring: list[Branch]
    graph: Graph

    def twigs(self, entity: Entity) -> list[Branch]:
        return [(edge.target, edge) for edge in self.graph.branches.get(entity.id, [])]


def type_note(entity: Entity) -> str:
    """Most nodes are components or plain names, so only the other types are worth the room."""
    return "" if entity.type in ("component", "name") else f" {entity.type}"


def label_width(entity: Entity) -> int:
    """A marker, the name and the type."""
    return cell(entity.name, _WIDEST_NAME).rstrip().cell_length + len(type_note(entity)) + 4


def lay_out(around: Neighbourhood, width: int, height: int) -> Drawing:
    drawing = Drawing()
    if width < 30 or height < 3:
        return drawing
    name = cell(around.caption, min(_WIDEST_NAME, width // 5 + 2), "bold").rstrip()
    inner = name.cell_length + 2
    left, middle = (width - inner) // 2 - 1, (height - 1) // 2
    right = left + inner + 1
    # The strongest stand at the top, alternately right and left.
    sides = {1: around.ring[0::2], -1: around.ring[1::2]}
    drawing.put(left, middle - 1, text((f"╭{'─' * inner}╮", "$accent")))
    drawing.put(left, middle, text(("┤" if sides[-1] else "│", "$accent")))
    drawing.put(right, middle, text(("├" if sides[1] else "│", "$accent")))
    drawing.put(left, middle + 1, text((f"╰{'─' * inner}╯", "$accent")))
    if around.centre:
        drawing.nodes.append(Node(around.centre, None, 0, left + 1, middle, inner))
    else:
        drawing.put(left + 2, middle, name)
    for sign, branches in sides.items():
        start, room = (right + 1, width - right - 1) if sign > 0 else (left - 1, left)
        if branches:
            _Side(drawing, sign, start, room).draw(around, branches, height, width)
    return drawing


class _Side:
    """Draws outwards from the centre. Distances are turned into columns, mirrored on the left."""

    def __init__(self, drawing: Drawing, sign: int, start: int, room: int) -> None:
        self._drawing, self._sign, self._start, self._room = drawing, sign, start, room

    def draw(
        self, around: Neighbourhood, branches: Sequence[Branch], height: int, width: int
    ) -> None:
        two_rings, middle = width >= TWO_RINGS_FROM, (height - 1) // 2
        pitch = max(1, min(MOST_TWIGS + 1 if two_rings else 2, (height + 1) // len(branches)))
        twigs = max(1, pitch - 1) if two_rings else 0
        branches = branches[: (height + pitch - max(1, twigs)) // pitch]
        top = (height - pitch * (len(branches) - 1) - 1) // 2
        rows = range(top, top + pitch * len(branches), pitch)

        stem, edge = (4, 12) if self._room >= 80 else (1, 7)
        first = stem + 1 + edge
        room = self._room - first
        widest = min(max(label_width(each) for each, _ in branches), (room - edge) // 2)
        fork = first + widest + stem
        self._line(0, middle, "─" * stem)
        self._fork(stem, middle, rows)
        for y, (entity, link) in zip(rows, branches, strict=True):
            self._edge(stem + 1, y, edge, link)
            outer = around.twigs(entity)[:twigs]
            end = first + self._node(first, y, widest if outer else room, entity, link, ring=1)
            if outer:
                self._line(end, y, "─" * (fork - end))
                self._twigs(fork, y, outer, min(edge, 9))

    def _twigs(self, at: int, y: int, twigs: Sequence[Branch], edge: int) -> None:
        top = y - (len(twigs) - 1) // 2
        rows = range(top, top + len(twigs))
        self._fork(at, y, rows)
        for row, (entity, link) in zip(rows, twigs, strict=True):
            self._edge(at + 1, row, edge, link)
            self._node(at + 1 + edge, row, self._room - at - 1 - edge, entity, link, ring=2)

    def _x(self, distance: int, width: int) -> int:
        return self._start + distance if self._sign > 0 else self._start - distance - width + 1

    def _line(self, distance: int, y: int, line: str) -> None:
        self._drawing.put(self._x(distance, len(line)), y, text((line, "$muted")))

    def _fork(self, distance: int, source: int, targets: range) -> None:
        inward, outward = (_LEFT, _RIGHT) if self._sign > 0 else (_RIGHT, _LEFT)
        top, bottom = min(source, targets[0]), max(source, targets[-1])
        for y in range(top, bottom + 1):
            leads = {_UP: y > top, _DOWN: y < bottom, inward: y == source, outward: y in targets}
            self._line(distance, y, _JOINTS[sum(way for way in leads if leads[way])])

    def _edge(self, distance: int, y: int, length: int, edge: Edge | None) -> None:
        stroke = STROKES[edge.strength if edge else "fair"]
        count = "" if not edge else f"{edge.shared // 1000}k" if edge.shared > 999 else edge.shared
        line = (f" {count} " if count else "").center(length, stroke)
        style = "$accent" if edge and edge.strength == "strong" else "$muted"
        self._drawing.put(self._x(distance, len(line)), y, text((line, style)))

    def _node(
        self, distance: int, y: int, room: int, entity: Entity, edge: Edge | None, ring: int
    ) -> int:
        width = label_width(entity)
        if width > room:
            width = max(1, min(room, width - len(type_note(entity))))
        node = Node(entity, edge, self._sign * ring, self._x(distance, width), y, width)
        self._drawing.nodes.append(node)
        return width
