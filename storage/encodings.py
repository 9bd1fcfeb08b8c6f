"""The contextual encoder's vectors, all made by the one encoder that the file names."""

from collections.abc import Iterable, Mapping

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.items import OPEN
from triagedesk.storage.vectors import MOST_NEIGHBOURS, Packed

SIGN_BITS = 384
_ENCODER, _SETTING, _EDITION = "encoder", "encoder_setting", "encodings_edition"


def encoder(store: Store) -> str | None:
    return store.fact(_ENCODER)


def set_encoder(store: Store, name: str) -> None:
    store.set_fact(_ENCODER, name)
    store.set_fact(_EDITION, "0")


def setting(store: Store) -> str | None:
    """What `memory.encoder` was when the encoder was last loaded."""
    return store.fact(_SETTING)


def set_setting(store: Store, value: str) -> None:
    store.set_fact(_SETTING, value)


def edition(store: Store) -> int:
    """How many vectors this encoder has made. Unlike a count of the rows, it costs one read."""
    return int(store.fact(_EDITION) or 0)


def put(store: Store, packed: Mapping[int, Packed]) -> None:
    remove(store, packed)
    store.set_fact(_EDITION, str(edition(store) + len(packed)))
    store.executemany(
        "insert into encoding_signs (rowid, signs) values (?, vec_bit(?))",
        ((item_id, each.signs) for item_id, each in packed.items() if any(each.vector)),
    )
    store.executemany(
        "insert into encodings (item_id, vector) values (?, ?)",
        ((item_id, each.vector) for item_id, each in packed.items()),
    )


def remove(store: Store, item_ids: Iterable[int]) -> None:
    rows = list(zip(item_ids))
    store.executemany("delete from encoding_signs where rowid = ?", rows)
    store.executemany("delete from encodings where item_id = ?", rows)


def get_many(store: Store, item_ids: Iterable[int]) -> list[tuple[int, bytes]]:
    sql = f"select item_id, vector from encodings where item_id {IN} order by item_id"
    return store.rows(sql, [listed(item_ids)])


def among(store: Store, item_ids: Iterable[int]) -> set[int]:
    return set(
        store.column(f"select item_id from encodings where item_id {IN}", [listed(item_ids)])
    )


def some(store: Store, limit: int) -> list[int]:
    """Items that have either half of a vector."""
    sql = "select item_id from encodings union all select rowid from encoding_signs limit ?"
    return store.column(sql, [limit])


def nearest(store: Store, signs: bytes, limit: int, likely_within: int = SIGN_BITS) -> list[int]:
    """By Hamming distance, which is only a first cut.

    vec0 passes over a chunk again for each row that it keeps, so a bound saves most of its time.
    """
    sql = """select rowid from encoding_signs
        where signs match vec_bit(?) and k = ? and distance <= ?"""
    found = store.column(sql, [signs, limit := min(limit, MOST_NEIGHBOURS), likely_within])
    is_all = len(found) == limit or likely_within >= SIGN_BITS
    return found if is_all else nearest(store, signs, limit)


def pending(store: Store, limit: int) -> list[int]:
    """Open items, then those that the classifier learns from, then the rest: each newest first."""
    sql = f"""select id from items where id not in (select item_id from encodings)
        order by case when {OPEN} then 0 when type_by in ('person', 'history') then 1 else 2 end,
            id desc limit ?"""
    return store.column(sql, [limit])


def count(store: Store) -> int:
    return int(store.value("select count(*) from encodings"))


def counts(store: Store, but: Iterable[int] = ()) -> tuple[int, int]:
    """How many are encoded, and how many others than these have yet to be suggested or compared."""
    sql = f"""select count(*),
        count(*) filter (where not (compared and suggested) and item_id not {IN}) from encodings"""
    encoded, waiting = store.rows(sql, [listed(but)])[0]
    return encoded, waiting


def unsuggested(store: Store, but: Iterable[int], limit: int) -> list[int]:
    sql = f"""select item_id from encodings where not suggested and item_id not {IN}
        order by item_id desc limit ?"""
    return store.column(sql, [listed(but), limit])


def set_suggested(store: Store, item_ids: Iterable[int], done: bool = True) -> None:
    sql = f"update encodings set suggested = {int(done)} where item_id {IN}"
    store.execute(sql, [listed(item_ids)])


def uncompared(store: Store, but: Iterable[int], limit: int) -> list[int]:
    sql = f"""select item_id from encodings where compared = 0 and item_id not {IN}
        order by item_id desc limit ?"""
    return store.column(sql, [listed(but), limit])


def compared_among(store: Store, item_ids: Iterable[int]) -> set[int]:
    sql = f"select item_id from encodings where compared and item_id {IN}"
    return set(store.column(sql, [listed(item_ids)]))


def set_compared(store: Store, item_ids: Iterable[int]) -> None:
    store.execute(f"update encodings set compared = 1 where item_id {IN}", [listed(item_ids)])


def phrases(store: Store, wanted: Iterable[str]) -> dict[str, bytes]:
    sql = f"select phrase, vector from phrase_encodings where phrase {IN}"
    return dict(store.rows(sql, [listed(wanted)]))


def put_phrases(store: Store, vectors: Mapping[str, bytes]) -> None:
    store.executemany("insert or replace into phrase_encodings values (?, ?)", vectors.items())


def count_phrases(store: Store) -> int:
    return int(store.value("select count(*) from phrase_encodings"))


def drop_phrases(store: Store) -> None:
    store.execute("delete from phrase_encodings")
