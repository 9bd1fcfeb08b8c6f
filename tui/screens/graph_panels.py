"""What the graph screen says of the chosen node."""

from textual.content import Content

from triagedesk.core.base.text import one_line
from triagedesk.core.entities.activity import over_time
from triagedesk.core.entities.page import EntityFacts
from triagedesk.storage.item import Item
from triagedesk.storage.keys import Kind
from triagedesk.storage.knowledge import Passage
from triagedesk.storage.observations import Observation
from triagedesk.tui.frame.labels import name_of
from triagedesk.tui.kit.widgets import plots
from triagedesk.tui.kit.widgets.text import Block, age, cell, fields, fit, heading, spread, text

Entry = Item | Passage | Observation
KIND_OF: dict[type, Kind] = {Item: "item", Passage: "knowledge", Observation: "observation"}


def entry_row(entry: Entry, width: int) -> Content:
    if isinstance(entry, Passage):
        title, note = entry.title, entry.path
    elif isinstance(entry, Observation):
        title, note = entry.summary, f"{entry.category} {age(entry.created_at):>4}"
    else:
        title, note = entry.title, f"{entry.status} {age(entry.created_at):>4}"
    name = name_of(KIND_OF[type(entry)], entry.id)
    label = (name.ljust(7), "$muted" if isinstance(entry, Item) else "$secondary")
    left = text(label, " ", cell(title, width))
    return spread(left, cell(note, width // 3, "$muted").rstrip(), width)


def brief_facts(facts: EntityFacts) -> list[Block]:
    """Three lines, for a small terminal."""

    def activity(width: int) -> Content:
        series = over_time(facts.days, max(1, width - 44))
        if not series.periods:
            return text(("No items yet.", "$muted"))
        if len(facts.days) == 1:
            return text()
        peak = f" {max(facts.days)}, at most {series.peak:,} a {series.unit}"
        return text((f"{min(facts.days)} ", "$muted"), plots.spark(series.counts), (peak, "$muted"))

    return [_heading(facts), lambda width: cell(facts.summary, width), activity]


def full_facts(facts: EntityFacts, plot_height: int) -> list[Block]:
    def activity(width: int) -> Content:
        series = over_time(facts.days, max(1, (width - 8) // 2))
        ends = str(min(facts.days)), str(max(facts.days))
        plot = plots.columns(series.counts, *ends, height=plot_height)
        return text((f"Items a {series.unit}\n", "$muted"), plot(width))

    details = fields([("Also written", one_line(", ".join(facts.aliases)))])
    trend = activity if len(facts.days) > 1 else ""
    return [_heading(facts), one_line(facts.summary), details, "", trend]


def _heading(facts: EntityFacts) -> Block:
    entity = facts.entity
    name = cell(entity.name, 30).plain.rstrip()
    hidden = ", hidden" if entity.hidden else ""
    ruled = heading(name, f"{entity.type}{hidden} · {facts.tally}")
    return lambda width: fit(ruled(width), width)
