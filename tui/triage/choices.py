"""What the pickers of the main screen offer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from triagedesk.core.base import times
from triagedesk.core.base.errors import DeskError
from triagedesk.storage import clock
from triagedesk.storage.keys import KINDS
from triagedesk.tui.kit.dialogs import Choice, Picker

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk
    from triagedesk.core.memory.hits import Hit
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
        odds.update(dict(desk.classifier.alternatives(item.id)))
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
    screen: DeskScreen,
    title: str,
    ids: Sequence[int],
    then: Callable[[int], None],
    then_text: Callable[[Hit], None] | None = None,
) -> None:
    """Asks for another item. Those like the first of `ids` are offered once they are found.

    With `then_text`, documents and lessons are offered too.
    """

    def chosen(value: int | Hit) -> None:
        if isinstance(value, int):
            then(value)
        elif then_text:
            then_text(value)

    hint = "type to filter, or any item's number or id"
    named = partial(_named_item, screen.desk)
    picker = Picker(title, [], chosen, other=named, other_first=True, placeholder=hint)
    screen.pick_ranked(picker, partial(_related, screen.desk, ids, then_text is not None))


def _named_item(desk: Desk, typed: str) -> Choice[int | Hit] | None:
    with suppress(DeskError):
        item = desk.items.get(typed)
        return Choice(item.id, f"#{item.id} {item.title}", note=(item.status, "$muted"))
    return None


def _related(desk: Desk, ids: Sequence[int], texts_too: bool) -> list[Choice[int | Hit]]:
    likely, own = desk.items.get(ids[0]).likely_duplicate, set(ids)
    hits = desk.memory.related(ids[0], _RELATED, KINDS if texts_too else ["item"])
    found: list[Choice[int | Hit]] = [
        Choice(
            hit.id if hit.kind == "item" else hit,
            f"{hit.name} {hit.title}",
            note=(f"{hit.status or ''} {hit.score:.2f}", "$muted"),
        )
        for hit in hits
        if hit.kind != "item" or hit.id not in own
    ]
    return sorted(found, key=lambda choice: choice.value != likely)
