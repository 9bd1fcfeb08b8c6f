import io
import json
import random
from hashlib import sha256

from hypothesis import given
from hypothesis import strategies as st

from triagedesk import Desk
from triagedesk.storage import originals, upkeep


def export(edit):
    words = random.Random(1)
    rows = [{"number": n, "title": f"T{n}", "body": words.randbytes(500).hex()} for n in range(600)]
    rows.insert(0, rows.pop(edit * 37) | {"title": f"Edit {edit}"})
    return json.dumps(rows).encode()


def used(store):
    pages = store.value("pragma page_count") * store.value("pragma page_size")
    return pages - upkeep.unused_bytes(store)


def test_a_poll_costs_what_changed_and_every_version_is_kept(desk):
    desk.intake.add_stream(io.BytesIO(export(0)), "poll.json")
    before = used(desk.store)
    for edit in range(1, 6):
        desk.intake.add_stream(io.BytesIO(export(edit)), "poll.json")
    assert (used(desk.store) - before) / 5 < len(export(0)) / 10
    for data in map(export, range(6)):
        assert b"".join(originals.read(desk.store, sha256(data).hexdigest())) == data


@given(st.lists(st.integers(0, 90_000), max_size=4))
def test_files_come_back_whole_however_they_were_read_and_whichever_is_removed(desk, sizes):
    blocks = [random.Random(size).randbytes(size) for size in sizes]
    originals.keep(desk.store, "a", blocks)
    originals.keep(desk.store, "b", [b"".join(blocks) + b"more"], originals.COARSE)
    assert b"".join(originals.read(desk.store, "b")) == b"".join(blocks) + b"more"
    originals.keep(desk.store, "c", [b"".join(blocks) + b"more"])
    originals.remove(desk.store, ["b", "c"])
    assert b"".join(originals.read(desk.store, "a")) == b"".join(blocks)
    originals.remove(desk.store, ["a"])
    assert desk.store.value("select count(*) from chunks") == 0


def test_an_upgrade_packs_what_was_stored_whole_and_gives_the_room_back(desk):
    versions = {str(edit): export(edit) for edit in range(12)}
    for name, data in versions.items():
        rows = [(name, 0, data[:400_000]), (name, 1, data[400_000:])]
        desk.store.executemany("insert into unpacked_originals values (?, ?, ?)", rows)
    desk.store.set_fact("upgrading", "yes")
    with Desk.open(desk.workspace.root) as upgraded:
        assert {n: b"".join(originals.read(upgraded.store, n)) for n in versions} == versions
    assert desk.workspace.database.stat().st_size < sum(map(len, versions.values())) / 4
