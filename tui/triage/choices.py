"""What the pickers of the main screen offer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from triagedesk.core import times
from triagedesk.core.errors import DeskError
from triagedesk.storage import clock
from triagedesk.tui.dialogs import Choice, Picker

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk
    from triagedesk.tui.screens.base import DeskScreen

_SNOOZES = ("tomorrow", "activity", "1h", "4h", "3d", "monday", "1w")
_SAMPLE = 10
_RELATED = 12


def types(desk: Desk) -> list[Choice[str]]:
    return [Choice(name, name, each.description) for name, each in desk.classifier.types().items()]


def likeliest_types(desk: Desk, ids: Sequence[int]) -> list[Choice[str]]:
    """A single item's present type comes last, since correcting is choosing another."""
    sample = desk.items.get_many(ids[:_SAMPLE])
    odds: Counter[str] = Counter()
    for item in sample:
        odds.update(dict(desk.classifier.alternatives(item.id)))  # type: ignore[arg-type]
    present = sample[0].type if len(ids) == 1 else None
    ranked = sorted(types(desk), key=lambda each: (each.value == present, -odds[each.value]))
    return [
        Choice(
            each.value,
            each.label,
            each.detail,
            (f"{'now, ' * (each.value == present)}{odds[each.value] / len(sample):.0%}", "$muted"),
        )
        for each in ranked
    ]


def owners(desk: Desk) -> list[Choice[str]]:
    """People are written @name, and a bare @ is nobody."""
    known = [*(each.actor for each in desk.presence.others()), *desk.items.values("assignee")]
    people = [name for name in dict.fromkeys(known) if name != desk.actor]
    usual: dict[str, list[str]] = {name: [] for name in desk.items.values("owner")}
    for name, each in desk.classifier.types().items():
        usual.setdefault(each.owner, []).append(name)
    return [
        Choice(f"@{desk.actor}", "me", f"@{desk.actor}"),
        *(Choice(f"@{name}", f"@{name}") for name in people),
        *(Choice(name, name, ", ".join(kinds)) for name, kinds in usual.items()),
        Choice("@", "nobody", "remove the person"),
    ]


def new_owner(typed: str) -> Choice[str] | None:
    if typed == "me":
        return None
    return Choice(typed, typed, "a person" if typed.startswith("@") else "a new owner")


def waking(moment: str) -> str:
    if moment == clock.NEVER:
        return "there is new activity"
    return f"{clock.moment(moment).astimezone():%a %d %b %H:%M}"


def snooze(typed: str) -> Choice[str] | None:
    with suppress(DeskError):
        return Choice(typed, typed, f"until {waking(times.until(typed))}")
    return None


def snoozes() -> list[Choice[str]]:
    return list(filter(None, map(snooze, _SNOOZES)))


def pick_related(
    screen: DeskScreen, title: str, ids: Sequence[int], then: Callable[[int], None]
) -> None:
    """Asks for another item. Those like the first of `ids` are offered once they are found."""
    hint = "type to filter, or any item's number or id"
    named = partial(_named_item, screen.desk)
    picker = Picker(title, [], then, other=named, other_first=True, placeholder=hint)
    screen.pick_ranked(picker, partial(_related_items, screen.desk, ids))


def _named_item(desk: Desk, typed: str) -> Choice[int] | None:
    with suppress(DeskError):
        item = desk.items.get(typed)
        return Choice(item.id, f"#{item.id} {item.title}", note=(item.status, "$muted"))
    return None


def _related_items(desk: Desk, ids: Sequence[int]) -> list[Choice[int]]:
    likely, own = desk.items.get(ids[0]).likely_duplicate, set(ids)
    hits = [hit for hit in desk.memory.related(ids[0], _RELATED, ["item"]) if hit.id not in own]
    return [
        Choice(hit.id, f"{hit.name} {hit.title}", note=(f"{hit.status} {hit.score:4.0%}", "$muted"))
        for hit in sorted(hits, key=lambda hit: hit.id != likely)
    ]
