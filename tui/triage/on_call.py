"""The parts of an item's page that are about its group, and what is happening with it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from triagedesk.core.base.text import one_line
from triagedesk.tui.kit.widgets.text import Block, Part, fields, fit, link, section, spread, text

if TYPE_CHECKING:
    from triagedesk.core.items.groups import Fold
    from triagedesk.core.operations.together import Companion, Together

_LONGEST = 500


def group(fold: Fold, key: str) -> Content:
    return text((f"▸ First of {fold.counts}.", "bold $accent"), f" Keys decide all; {key} opens.")


def varying(fold: Fold) -> list[Block]:
    return [
        partial(fit, text((f"  {one_line(name)} ", "$muted"), one_line(", ".join(values))))
        for name, values in list(fold.varies.items())[:3]
    ]


def together(found: Together) -> list[Block]:
    facts: list[tuple[Part, Part]] = [
        ("Runbook", link(text(each.name), "knowledge", each.passage) if each.passage else each.name)
        for each in found.runbooks
    ]
    facts += [("Last time", "\n".join(each[:_LONGEST] for each in found.last_time))]
    blocks: list[Block] = [partial(_companion, each) for each in found.items]
    if found.runbooks or found.last_time:
        blocks.append(fields(facts))
    return section("Happening together", blocks)


def _companion(each: Companion, width: int) -> Content:
    fold, lead = each.fold, each.fold.lead
    what = fold.counts if fold.summary else lead.status if lead.closed else lead.kind
    title = text((f"#{lead.id:<4} ", "$muted"), one_line(fold.title[:_LONGEST]))
    note = text((one_line(f"{what} · {each.why}"), "$muted")).truncate(width // 2)
    return link(spread(title, note, width), "item", lead.id)
