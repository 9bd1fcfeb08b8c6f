"""Properties of identity and re-import, through real files and a real workspace."""

import csv
import io
import json
from contextlib import contextmanager
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import formats
from triagedesk import Desk
from triagedesk.storage import texts

WORDS = ["login", "export", "fails", "slow", "café", "crash", "a, b", 'the "cart"', "invoice"]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
exports = st.dictionaries(st.integers(1, 12), st.tuples(phrases, phrases), min_size=1, max_size=6)
few = settings(max_examples=6)


@pytest.fixture
def fresh(tmp_path):
    """A new workspace for each example. Its `drop` writes an inbox file and takes the inbox in."""
    numbers = count()

    @contextmanager
    def fresh():
        with Desk.create(tmp_path / f"desk{next(numbers)}") as made:
            made.workspace.config_path.write_text("[inbox]\nsettle = 0\n")
        with Desk.open(made.workspace.root) as desk:

            def drop(name, content):
                data = content if isinstance(content, bytes) else content.encode()
                (desk.workspace.inbox / name).write_bytes(data)
                return desk.inbox.scan(wait=False)

            yield desk, drop

    return fresh


def saved(export, suffix=".csv", key="id", prefix=""):
    rows = [
        {key: f"{prefix}{n}", "title": title, "body": body} for n, (title, body) in export.items()
    ]
    if suffix != ".csv":
        return json.dumps(rows) if suffix == ".json" else "\n".join(map(json.dumps, rows))
    text = io.StringIO()
    csv.writer(text).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return text.getvalue()


def contents(desk):
    items = desk.items.list("is:any")
    bodies = texts.get_many(desk.store, [item.id for item in items])
    return sorted((item.external_id or "", item.title, bodies[item.id].body) for item in items)


def expected(export, prefix=""):
    return sorted((f"{prefix}{n}", title, body) for n, (title, body) in export.items())


@few
@given(export=exports, suffix=st.sampled_from([".csv", ".json", ".jsonl"]))
def test_the_same_records_in_another_order_and_format_change_nothing(fresh, export, suffix):
    with fresh() as (desk, drop):
        assert drop("bugs.csv", saved(export)).added == len(export)
        again = drop(f"bugs 2024-03-15{suffix}", saved(dict(reversed(export.items())), suffix))
        assert (again.added, again.updated, contents(desk)) == (0, 0, expected(export))


@few
@given(versions=st.lists(exports, min_size=2, max_size=3))
def test_jira_exports_of_any_name_end_as_the_latest_of_each_key_with_decisions_kept(
    fresh, versions
):
    with fresh() as (desk, drop):
        drop("first.csv", saved(versions[0], key="Issue key", prefix="POL-"))
        decided = [item.id for item in desk.items.list("is:any")]
        desk.decisions.correct(decided, type="legal-compliance")
        latest = dict(versions[0])
        for name, export in zip(("second.json", "third.json"), versions[1:], strict=False):
            # A key whose title and body are both new is another ticket's.
            export = {n: (new[0], latest.get(n, new)[1]) for n, new in export.items()}
            drop(name, saved(export, ".json", "key", "POL-") + " " * len(name))
            latest |= export
        assert contents(desk) == expected(latest, "POL-")
        assert {desk.items.get(each).type for each in decided} == {"legal-compliance"}


@few
@given(export=exports, edits=exports)
def test_an_export_saved_over_its_predecessor_updates_by_bare_id(fresh, export, edits):
    newer = export | {n: (export.get(n, new)[0], new[1]) for n, new in edits.items()}
    with fresh() as (desk, drop):
        drop("bugs.csv", saved(export))
        drop("bugs.csv", saved(newer))
        assert contents(desk) == expected(newer)


@few
@given(web=exports, api=exports)
def test_equal_numbers_of_two_sources_never_merge(fresh, web, api):
    api = {n: (f"API: {title}", body) for n, (title, body) in api.items()}
    with fresh() as (desk, drop):
        drop("web.csv", saved(web))
        drop("api.csv", saved(api))
        assert contents(desk) == sorted(expected(web) + expected(api))


@settings(max_examples=12)
@given(
    export=exports,
    suffix=st.sampled_from([".csv", ".json", ".jsonl"]),
    key=st.sampled_from(["id", "rank"]),
    cuts=st.lists(st.floats(0, 1), min_size=1, max_size=3).map(sorted),
)
def test_a_file_read_at_any_points_of_its_writing_ends_as_the_whole(
    fresh, export, suffix, key, cuts
):
    data = saved(export, suffix, key, prefix="10").encode()
    with fresh() as (desk, drop):
        for cut in (*cuts, 1):
            drop(f"bugs{suffix}", data[: int(cut * len(data))])
        whole = expected(export, "10")
        assert contents(desk) == sorted((n * (key == "id"), *words) for n, *words in whole)
        assert desk.failures.all() == []


@few
@given(cuts=st.lists(st.floats(0, 1), min_size=1, max_size=2).map(sorted))
def test_a_mailbox_read_while_it_grows_ends_as_the_whole(fresh, cuts):
    ids = ({"Message_ID": f"<{n}@example.com>"} for n in range(3))
    data = formats.mbox(formats.mail(f"Fault {n}", "It fails", **id) for n, id in enumerate(ids))
    with fresh() as (desk, drop):
        for cut in (*cuts, 1):
            drop("support.mbox", data[: int(cut * len(data))])
        assert contents(desk) == [(f"{n}@example.com", f"Fault {n}", "It fails") for n in range(3)]


@few
@given(order=st.permutations(range(4)), twice=st.integers(0, 3))
def test_a_thread_is_one_item_in_whatever_order_it_arrives(fresh, order, twice):
    def message(n, **more):
        earlier = [f"<{each}@example.com>" for each in range(n)]
        more |= {"References": " ".join(earlier)} if earlier else {}
        return bytes(formats.mail("Outage", f"Part {n}", Message_ID=f"<{n}@example.com>", **more))

    with fresh() as (desk, drop):
        for n in order:
            drop(f"{n}.eml", message(n))
        drop("copy.eml", message(twice, Delivered_To="desk@example.com"))
        ((_, _, body),) = contents(desk)
        later = sorted(each.body for each in desk.items.detail(1).messages)
        assert [body, *later] == [f"Part {n}" for n in range(4)]


@few
@given(
    notices=st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 4), st.booleans()), max_size=8)
)
def test_alerts_count_their_own_firings_and_follow_their_latest(fresh, notices):
    notices = list(dict.fromkeys([("a", 1, False), ("b", 1, False), *notices]))
    with fresh() as (desk, drop):
        for number, (name, day, resolved) in enumerate(notices):
            alert = {
                "status": "resolved" if resolved else "firing",
                "labels": {"alertname": "DiskFull"},
                "fingerprint": name,
                "startsAt": f"2024-03-0{day}T10:00:00Z",
            }
            drop(f"{number}.json", json.dumps({"alerts": [alert]}))
        items = {item.external_id: item for item in desk.items.list("is:any")}
        assert len(desk.items.list("is:any")) == 2
        for name, item in items.items():
            own = {(day, resolved) for each, day, resolved in notices if each == name}
            assert item.repeats == len({day for day, _ in own})
            assert item.resolved == max(own)[1]
