import pytest

from triagedesk.core.base.errors import UsageError


def test_an_observation_is_stored_whole_and_found_by_its_tag(desk, add):
    item = add("Cache misses after deploys")
    observation = desk.observations.add(
        "Warm the cache first", "Replay traffic.", category="pattern", tags=["varnish"], item_id=1
    )
    assert desk.observations.get(observation.id) == observation
    assert desk.observations.latest(tag="Varnish") == [observation]
    (hit,) = desk.memory.search("varnish")
    assert (hit.kind, hit.id, hit.type, hit.item_id) == ("observation", 1, "pattern", item.id)


def test_an_observation_comes_back_for_a_later_item_on_its_subject_only(desk, tickets):
    observation = desk.observations.add("Leaked database connections exhaust the pool")
    assert desk.observations.for_item(tickets["POL-20"]) == [observation]
    assert desk.observations.for_item(tickets["POL-21"]) == []


def test_a_like_items_observation_comes_back_whatever_its_words(desk, add, tickets):
    observation = desk.observations.add("Bump pgbouncer", item_id=tickets["POL-20"])
    later = add("Database connection pool exhausted again", "All workers block.")
    assert desk.observations.for_item(later.id) == [observation]


def test_a_like_items_observation_comes_back_after_that_item_is_merged(desk, add, tickets):
    observation = desk.observations.add("Bump pgbouncer", item_id=tickets["POL-20"])
    desk.decisions.duplicate([tickets["POL-20"]], tickets["POL-358"])
    later = add("Database connection pool exhausted again", "All workers block.")
    assert desk.observations.for_item(later.id) == [observation]


def test_a_closing_note_becomes_an_observation_and_undo_takes_it_back(desk, add):
    item = add("Nightly export stops halfway")
    desk.decisions.done([item.id], "The quota on the bucket was too low.")
    (observation,) = desk.observations.of_item(item.id)
    assert observation.evidence_id and desk.memory.search("bucket quota", kinds=["observation"])
    desk.decisions.undo()
    assert desk.memory.search("bucket quota", kinds=["observation"]) == []


def test_a_long_summary_loses_nothing(desk):
    observation = desk.observations.add("word " * 100 + "ending")
    assert len(observation.summary) <= 200 and observation.content.endswith("ending")


@pytest.mark.parametrize(
    "wrong", [{"summary": " "}, {"category": "hunch"}, {"confidence": 80}, {"item_id": 9}]
)
def test_a_malformed_observation_is_refused(desk, wrong):
    with pytest.raises(UsageError):
        desk.observations.add(**{"summary": "An observation"} | wrong)
    assert desk.observations.latest() == []


@pytest.mark.parametrize(
    "note", ["renewed", "Fixed in 2.4, thanks", "Renewed the certificate", "готово"]
)
def test_a_note_that_only_closes_is_evidence_but_no_observation(desk, add, note):
    item = add("The certificate expires on Friday")
    desk.decisions.done([item.id], note)
    assert desk.observations.latest() == []
    assert [each.summary for each in desk.work.evidence(item.id)] == [note]
