"""Plots drawn in block characters. Each says its numbers too, so none depends on colour."""

from collections.abc import Callable, Sequence

from textual.content import Content

from triagedesk.tui.kit.widgets.text import Drawn, cell, lines, spread, text

_RISING = " ▁▂▃▄▅▆▇█"
_WIDENING = " ▏▎▍▌▋▊▉"


def _whole(value: float) -> str:
    return f"{value:,.0f}"


def _eighths(value: float, top: float, cells: int) -> int:
    """Anything above zero shows, however small."""
    return max(1, round(min(1, value / top) * cells * 8)) if value > 0 and top > 0 else 0


def spark(values: Sequence[float]) -> Content:
    """One column for each value, on one line."""
    top = max(values, default=0)
    return text(("".join(_RISING[_eighths(value, top, 1)] for value in values), "$accent"))


def meter(share: float, width: int = 10, style: str = "$accent") -> Content:
    """A share between 0 and 1."""
    filled = round(max(0, min(1, share)) * width)
    return text(("━" * filled, style), ("┄" * (width - filled), "$border"))


def bars(rows: Sequence[tuple[str, float]], style: str = "$accent") -> Drawn:
    """A labelled horizontal bar for each row."""
    top = max((value for _, value in rows), default=0)
    digits = max((len(_whole(value)) for _, value in rows), default=0)
    widest = max((text(label).cell_length for label, _ in rows), default=0)

    def draw(width: int) -> Content:
        names = min(widest, width // 2)
        drawn = []
        for label, value in rows:
            full, rest = divmod(_eighths(value, top, max(1, width - names - digits - 3)), 8)
            bar = "▇" * full or _WIDENING[rest]
            count = cell(_whole(value), digits, "$muted", right=True)
            drawn.append(text(cell(label, names), "  ", count, " ", (bar, style)))
        return lines(drawn)

    return draw


def columns(
    values: Sequence[float],
    first: str = "",
    last: str = "",
    *,
    height: int = 6,
    top: float | None = None,
    style: str = "$accent",
    number: Callable[[float], str] = _whole,
) -> Drawn:
    """A series over time, with a scale, and labels under its first and last value."""

    def draw(width: int) -> Content:
        margin = max(len(number(top or max(values, default=0))), len(number(0)))
        room = max(1, width - margin - 2)
        series = _squeezed(values, room)
        highest = top or max(series, default=0)
        step = min(8, room // max(1, len(series)))
        heights = [_eighths(value, highest, height) for value in series]
        drawn = []
        for row in reversed(range(height)):
            blocks = (_RISING[max(0, min(8, each - row * 8))] for each in heights)
            body = "".join((block * max(1, step - 1)).ljust(step) for block in blocks)
            scale = number(highest) if row == height - 1 else ""
            axis = " ┤" if scale else " │"
            drawn.append(text((scale.rjust(margin), "$muted"), (axis, "$border"), (body, style)))
        length = min(room, max(step * len(series), len(first) + len(last) + 2))
        ends = spread(text((first, "$muted")), text((last, "$muted")), length)
        floor = text((number(0).rjust(margin), "$muted"), (" └" + "─" * length, "$border"))
        return lines([*drawn, floor, text(" " * (margin + 2), ends)])

    return draw


def _squeezed(values: Sequence[float], room: int) -> Sequence[float]:
    size = max(1, -(-len(values) // room))
    groups = (values[start : start + size] for start in range(0, len(values), size))
    return [sum(group) / len(group) for group in groups]
