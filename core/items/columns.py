"""What a list can show of an item, by the names that `columns:` and `group-by:` take."""

from collections.abc import Callable, Collection, Sequence
from operator import attrgetter

from triagedesk.core.base import times
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.storage import clock, filters, messages, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item

Cells = dict[str, str]


def _distance(stamped: str | None) -> str:
    return f"{'in ' * (stamped > clock.now())}{times.age(stamped)}" if stamped else ""


_PLAIN = ("ref", "type", "owner", "assignee", "author", "source", "kind", "priority", "risk")
_OF_ITEM: dict[str, Callable[[Item], str | None]] = {
    **{name: attrgetter(name) for name in (*_PLAIN, "status", "state", "stage", "url")},
    "labels": lambda item: ", ".join(item.labels),
    "upstream": lambda item: item.upstream.words if item.upstream else "",
    "confidence": lambda item: f"{item.confidence:.0%}",
    "repeats": lambda item: f"{item.repeats:,}",
    "age": lambda item: _distance(item.created_at),
    "activity": lambda item: _distance(item.active_at),
    "due": lambda item: _distance(item.due_at),
    "created": lambda item: clock.moment(item.created_at).astimezone().date().isoformat(),
}
NAMES = (*_OF_ITEM, "messages")
ALWAYS = ("id", "title")


def resolve(key: str, name: str, slugs: Collection[str]) -> str:
    """One of ours, or `field.SLUG` for a column of the source's. `key` is where it was written."""
    own = NAMES if key == "columns" else filters.GROUPS
    name = {"label": "labels"}.get(name.lower(), name.lower())
    if name in own:
        return name
    if (slug := texts.slug(name.removeprefix("field."))) in slugs:
        return f"field.{slug}"
    raise UsageError(f'{key}: there is no "{name}"; {advice(name, [*own, *slugs])}')


def own_cells(item: Item, names: Collection[str]) -> Cells:
    """Empty for those that the item's row does not hold."""
    return {name: (name in _OF_ITEM and _OF_ITEM[name](item)) or "" for name in names}


def cells(store: Store, items: Sequence[Item], names: Collection[str]) -> dict[int, Cells]:
    found = {item.id: own_cells(item, names) for item in items}
    for name in names:
        if name == "messages":
            for item_id, count in messages.counts(store, found).items():
                found[item_id][name] = f"{count:,}"
        elif name.startswith("field."):
            for item_id, value in filters.field_values(store, [*found], name.partition(".")[2]):
                found[item_id][name] = value or ""
    return found
