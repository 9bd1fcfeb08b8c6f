"""What the pickers of the main screen offer."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from triagedesk.core.base import times
from triagedesk.core.base.errors import DeskError
from triagedesk.core.desk import Desk
from triagedesk.storage import clock
from triagedesk.storage.keys import KINDS, Kind
from triagedesk.tui.frame.labels import name_of
from triagedesk.tui.frame.screen import DeskScreen, Then
from triagedesk.tui.kit.dialogs import Choice, Picker

SNOOZES = ("tomorrow", "activity", "1h", "4h", "3d", "monday", "1w")
_SAMPLE = 10
_RELATED = 12
Related = tuple[int, Kind, Sequence[str]]
"""An id, its kind, and the words that it shares."""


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
    notes = {each.value: f"{odds[each.value] / len(sample):.0%}" for each in ranked}
    if present in notes:
        notes[present] = f"now, {notes[present]}"
    return [replace(each, note=(notes[each.value], "$muted")) for each in ranked]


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
        return "there is news"
    return f"{clock.moment(moment).astimezone():%a %d %b %H:%M}"


def snooze(typed: str) -> Choice[str] | None:
    with suppress(DeskError):
        return Choice(typed, typed, f"until {waking(times.until(typed))}")
    return None


def pick_related(
    screen: DeskScreen,
    title: str,
    ids: Sequence[int],
    then: Then[Related],
    texts: bool = False,
    merged: bool = True,
) -> None:
    """Asks for an item, or with `texts` any text. Those like the first of `ids` are offered.

    Without `merged`, its own duplicates are left out.
    """
    hint = "type to filter, or any item's number or ref"
    named = partial(_named_item, screen.desk)
    picker = Picker(title, [], then, other=named, other_first=True, hint=hint)
    kinds: Sequence[Kind] = KINDS if texts else ["item"]
    screen.pick_ranked(picker, partial(_related, screen.desk, ids, kinds, merged))


def _named_item(desk: Desk, typed: str) -> Choice[Related] | None:
    with suppress(DeskError):
        item = desk.items.get(typed)
        label = f"#{item.id} {item.title}"
        return Choice((item.id, "item", ()), label, note=(item.status, "$muted"))
    return None


def _related(
    desk: Desk, ids: Sequence[int], kinds: Sequence[Kind], merged: bool
) -> list[Choice[Related]]:
    likely = desk.items.get(ids[0]).likely_duplicate
    found: list[Choice[Related]] = [
        Choice(
            (hit.id, hit.kind, () if hit.kind == "item" else hit.matched),
            f"{name_of(hit.kind, hit.id)} {hit.title}",
            note=(f"{hit.status or ''} {hit.score:.2f}", "$muted"),
        )
        for hit in desk.memory.related(ids[0], _RELATED, kinds, least=0)
        if hit.kind != "item" or (hit.id not in ids and (merged or hit.status != "duplicate"))
    ]
    return sorted(found, key=lambda choice: choice.value[:2] != (likely, "item"))
