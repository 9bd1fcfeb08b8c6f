"""The likely-duplicate marks, and the items that are still to be looked at for one."""

from collections.abc import Iterable, Mapping, Sequence

from triagedesk.storage.driver import IN, Store, listed


def enqueue(store: Store, item_ids: Sequence[int]) -> None:
    store.executemany("insert or ignore into unmarked values (?)", zip(item_ids))


def pending(store: Store, limit: int) -> list[int]:
    return store.column("select item_id from unmarked order by item_id limit ?", [limit])


def count_pending(store: Store) -> int:
    return int(store.value("select count(*) from unmarked"))


def titles(store: Store, item_ids: Iterable[int]) -> dict[int, str]:
    return dict(store.rows(f"select id, title from items where id {IN}", [listed(item_ids)]))


def current(store: Store, item_ids: Iterable[int]) -> dict[int, int]:
    sql = f"select id, likely_duplicate from items where likely_duplicate and id {IN}"
    return dict(store.rows(sql, [listed(item_ids)]))


def created(store: Store, item_ids: Iterable[int]) -> dict[int, str]:
    return dict(store.rows(f"select id, created_at from items where id {IN}", [listed(item_ids)]))


def last_with_digest(store: Store, digests: Iterable[int]) -> dict[int, int]:
    sql = """
        select value, (select max(item_id) from title_digests where digest = value) as item_id
        from json_each(?) where item_id is not null"""
    return dict(store.rows(sql, [listed(digests)]))


def settle(
    store: Store, item_ids: Sequence[int], digests: Mapping[int, int], marks: Mapping[int, int]
) -> None:
    """Records that these items were looked at. Marks that they had from an earlier text go.

    A mark between two items that have a name in common is intake's doubt, and stays.
    """
    wanted = [listed(item_ids)]
    # Another process may have settled or purged some of them meanwhile.
    mine = store.column(f"delete from unmarked where item_id {IN} returning item_id", wanted)
    store.executemany(
        "insert or ignore into title_digests values (?, ?)",
        sorted((digests[item_id], item_id) for item_id in mine if item_id in digests),
    )
    store.execute(
        f"""update items set likely_duplicate = null where likely_duplicate and id {IN}
        and not exists (select 1 from identities ours join identities theirs using (key)
            where ours.item_id = items.id and theirs.item_id = likely_duplicate)""",
        [listed(mine)],
    )
    store.executemany(
        """update items set likely_duplicate = ?2
        where id = ?1 and likely_duplicate is null and standing in ('inbox', 'active')
            and exists (select 1 from items where id = ?2)
            and not exists (select 1 from distinct_pairs where item_id = ?1 and other_id = ?2)""",
        marks.items(),
    )


def dismiss(store: Store, item_id: int, other_id: int) -> None:
    store.execute("insert or ignore into distinct_pairs values (?, ?)", [item_id, other_id])
    store.execute("update items set likely_duplicate = null where id = ?", [item_id])


def forget(store: Store, item_id: int) -> None:
    """Drops what other items say of this one."""
    store.execute("delete from distinct_pairs where other_id = ?", [item_id])
    store.execute("update items set likely_duplicate = null where likely_duplicate = ?", [item_id])
