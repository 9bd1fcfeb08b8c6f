"""The accuracy report as blocks for a pane."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from textual.content import Content

from triagedesk.core.base.text import counted
from triagedesk.core.classify.reports.accuracy import BANDS, Confusion
from triagedesk.core.classify.reports.feedback import AccuracyReport, Move
from triagedesk.tui.kit.widgets.pane import beside
from triagedesk.tui.kit.widgets.plots import columns, meter
from triagedesk.tui.kit.widgets.text import Block, cell, heading, lines, text, when

NAME_WIDTH = 18


def overview(report: AccuracyReport) -> list[Block]:
    if not report.overall.total:
        return [
            "",
            "Nothing reviewed yet. Accept or correct a few items, and look again.",
            "",
            str(report.inbox),
        ]
    shares, first = [each.accuracy for each in report.trend], when(report.trend[0].since)
    trend = columns(shares, first, "latest", height=4, top=1, number="{:.0%}".format)
    stretch = f"about {counted(report.trend[0].total, 'review')} a bar"
    axes = "suggested ↓  decided →"
    bands: list[Block] = [heading("By confidence"), _bands(report)]
    matrix: list[Block] = [heading("Confusion", axes), partial(_matrix, report)]
    blocks: list[Block] = [str(report.inbox), beside([heading("Trend", stretch), trend], bands), ""]
    blocks.append(beside(matrix, [heading("By type"), _types(report)], narrowest=60))
    return [*blocks, "", str(report.auto_accept)] if report.auto_accept else blocks


def preview(moves: Sequence[Move]) -> list[Block]:
    if not moves:
        return [heading("Preview"), "No item in the inbox would change type."]
    widest = min(2 * NAME_WIDTH, max(len(each.before) + len(each.after) for each in moves)) + 3

    def draw(width: int) -> Content:
        return lines(
            text(
                cell(f"#{each.item}", 8, "$muted"),
                cell(f"{each.before} → {each.after}", widest + 2, "$accent"),
                cell(each.title, width - widest - 10),
            )
            for each in moves[:500]
        )

    return [heading("Preview", f"{counted(len(moves), 'item')} would change type"), draw]


def _rate(share: float | None) -> Content:
    if share is None:
        return cell("   -", 15, "$muted")
    return text(f"{share:4.0%} ", meter(share))


def _bands(report: AccuracyReport) -> Content:
    names = {str(floor): f"{floor:.0%} up" for floor in BANDS[:-1]}
    return lines(
        text(cell(names.get(floor, "lower"), 8), _rate(r.accuracy), (f" of {r.total:,}", "$muted"))
        for floor, r in report.by_confidence.items()
    )


def _types(report: AccuracyReport) -> Content:
    width = min(NAME_WIDTH, max(map(len, report.by_type)))
    titles = (f"{'':{width + 1}}{'suggested, right':23}decided, found", "$muted")
    rows = (
        text(
            cell(name, width),
            f"{rate.total:5,} ",
            _rate(rate.accuracy),
            f"  {rate.decided:5,} ",
            _rate(rate.recall),
        )
        for name, rate in report.by_type.items()
    )
    return lines([titles, *rows])


def _matrix(report: AccuracyReport, width: int) -> Content:
    """If there are too many types for the width, only the most confused ones are shown."""
    counts = {(each.suggested, each.decided): each.count for each in report.matrix}
    label = min(NAME_WIDTH, max(map(len, report.by_type)))
    room = width - label
    names = _most_confused(list(report.by_type), report.matrix, max(2, room // 5))
    step = max(5, min(label + 1, room // len(names)))

    def entry(suggested: str, decided: str) -> Content:
        count = counts.get((suggested, decided), 0)
        style = "$muted" if not count else "$success" if suggested == decided else "bold $warning"
        return cell(f"{count:,}" if count else "·", step, style, right=True)

    top = text(" " * label, *(cell(name[: step - 1], step, "$muted", right=True) for name in names))
    rows = [text(cell(row, label), *(entry(row, name) for name in names)) for row in names]
    left_out = len(report.by_type) - len(names)
    more = [text((f"and {counted(left_out, 'more type')}", "$muted"))] if left_out else []
    return lines([top, *rows, *more])


def _most_confused(names: list[str], cells: Sequence[Confusion], most: int) -> list[str]:
    mistakes: Counter[str] = Counter()
    for each in cells:
        if each.suggested != each.decided:
            mistakes.update({each.suggested: each.count, each.decided: each.count})
    kept = sorted(names, key=lambda name: -mistakes[name])[:most]
    return [name for name in names if name in kept]
