"""Mutes, and the items that each has hidden."""

from collections.abc import Iterable
from dataclasses import dataclass

from triagedesk.storage import clock
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.item import Priority
from triagedesk.storage.records import Records


@dataclass(slots=True)
class Mute:
    id: int
    query: str
    until: str
    up_to: Priority
    """What its source ranks above this is let through."""
    reason: str | None
    actor: str
    at: str
    ended_at: str | None = None
    undo_by: str | None = None
    undo_at: int = 0

    @property
    def active(self) -> bool:
        return not self.ended_at and self.until > clock.now()


MUTES = Records("mutes", Mute)
_ACTIVE = "mutes.ended_at is null and until > ?"


def active(store: Store) -> list[Mute]:
    """Intake asks at each batch, and mostly there is none."""
    if not store.value(f"select 1 from mutes where {_ACTIVE}", [clock.now()]):
        return []
    return MUTES.where(store, _ACTIVE, clock.now())


def undoable(store: Store, actor: str, after: int) -> Mute | None:
    """The one that this person last began or ended, unless they have decided anything since."""
    where = "undo_by = ? and undo_at > ?"
    order = "undo_at desc, coalesce(ended_at, at) desc, ended_at is null, id desc"
    found = MUTES.where(store, where, actor, after, order=order, limit=1)
    return found[0] if found else None


def hide(store: Store, mute_id: int, item_ids: Iterable[int], counts: bool) -> None:
    sql = """insert into muted select ?, value, 1, 0 from json_each(?) where true
        on conflict do update set times = times + ?"""
    store.execute(sql, [mute_id, listed(item_ids), counts])


def release(store: Store, item_id: int, released: bool = True) -> None:
    store.execute("update muted set released = ? where item_id = ?", [released, item_id])


def hidden_by(store: Store, mute_id: int) -> list[int]:
    return store.column("select item_id from muted where mute_id = ?", [mute_id])


def released_from(store: Store, mute_id: int, item_ids: Iterable[int]) -> dict[int, bool]:
    """For those of these items that it has hidden at some time."""
    sql = f"select item_id, released from muted where mute_id = ? and item_id {IN}"
    return dict(store.rows(sql, [mute_id, listed(item_ids)]))


def latest_ends(store: Store, item_ids: Iterable[int]) -> dict[int, str]:
    """Until when each of these is hidden by the mutes that stand."""
    sql = f"""select item_id, max(until) from muted join mutes on id = mute_id
        where item_id {IN} and not released and {_ACTIVE} group by 1"""
    return dict(store.rows(sql, [listed(item_ids), clock.now()]))


def covering(store: Store, item_id: int) -> list[Mute]:
    mine = "id in (select mute_id from muted where item_id = ? and not released)"
    return MUTES.where(store, f"{mine} and {_ACTIVE}", item_id, clock.now())


def tallies(store: Store) -> dict[int, tuple[int, int]]:
    """For each mute: how often it has hidden an item, and how many it has let through since."""
    sql = "select mute_id, sum(times), sum(released) from muted group by 1"
    return {mute_id: (times, released) for mute_id, times, released in store.rows(sql)}
