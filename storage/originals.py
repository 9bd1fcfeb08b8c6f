"""The bytes of each file, as compressed chunks that files share.

A chunk ends where its content says, so an export with one change differs in a chunk or two.
"""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain, pairwise

import zstandard

from triagedesk.storage.driver import IN, Store, listed

Chunk = tuple[bytes, bytes]
"""Its hash, and its compressed bytes."""

FINE, COARSE = 16 * 1024, 64 * 1024
"""Average sizes of a chunk. Fine ones store less of a changed file, and coarse ones pack better."""


def packed(data: bytes) -> Chunk:
    return sha256(data).digest(), zstandard.compress(data)


def parts(blocks: Iterable[bytes], average: int = FINE) -> Iterator[list[Chunk]]:
    """The chunks that end in each block. The last part has the rest too."""
    from pyfastcdc import FastCDC

    cutter, rest = FastCDC(average), b""
    for block, following in pairwise(chain(blocks, [None])):
        pieces = [bytes(each.data) for each in cutter.cut_buf(rest + (block or b""))]
        rest = pieces.pop() if following is not None and pieces else b""
        yield list(map(packed, pieces))


def put(store: Store, digest: str, number: int, chunks: list[Chunk]) -> None:
    """Inside a transaction."""
    store.executemany("insert or ignore into chunks values (null, ?, ?)", chunks)
    ids = [store.value("select id from chunks where hash = ?", [hashed]) for hashed, _ in chunks]
    store.execute(
        "insert or replace into originals values (?, ?, ?)", [digest, number, listed(ids)]
    )


def keep(store: Store, digest: str, blocks: Iterable[bytes], average: int = FINE) -> None:
    """Each part is packed outside the lock, and stored in a transaction of its own."""
    for number, chunks in enumerate(parts(blocks, average)):
        with store.write():
            put(store, digest, number, chunks)


def digests(store: Store) -> list[str]:
    return store.column("select distinct digest from originals")


def read(store: Store, digest: str) -> Iterator[bytes]:
    """A block for each part."""
    sql = """
        select data from json_each(?) as listed join chunks on chunks.id = listed.value
        order by listed.key"""
    for ids in store.column(
        "select chunks from originals where digest = ? order by part", [digest]
    ):
        yield b"".join(map(zstandard.decompress, store.column(sql, [ids])))


def remove(store: Store, doomed: Iterable[str]) -> None:
    """With the chunks that no other file has."""
    with store.write():
        sql = f"delete from originals where digest {IN} returning chunks"
        held = {each for ids in store.column(sql, [listed(doomed)]) for each in json.loads(ids)}
        store.execute(
            f"""delete from chunks where id {IN}
            and id not in (select value from originals, json_each(originals.chunks))""",
            [listed(held)],
        )


def unpacked(store: Store) -> list[str]:
    """The digests of what an earlier format stored as it came."""
    return store.column("select distinct digest from unpacked_originals")


def pack_old(store: Store, waiting: Iterable[str]) -> None:
    numbers = "select part from unpacked_originals where digest = ? order by part"
    sql = "select data from unpacked_originals where digest = ? and part = ?"
    with store.write():
        for digest in waiting:
            held = store.column(numbers, [digest])
            keep(store, digest, (store.value(sql, [digest, number]) for number in held))
            store.execute("delete from unpacked_originals where digest = ?", [digest])
