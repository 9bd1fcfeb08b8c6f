import pytest

from triagedesk.core.memory.encodings import Encodings
from triagedesk.core.operations import encoding
from triagedesk.core.readers.records import Record
from triagedesk.storage import encodings

TITLES = ["The export crashes", "Add a dark theme", "Login is broken", "Plan the offsite"]


@pytest.fixture
def ids(desk):
    return desk.intake.take([Record(title) for title in TITLES])


def test_intake_encodes_nothing_and_catch_up_finishes_it(run, ids):
    assert "0 of 4 items encoded; `triagedesk catch-up` finishes it" in run("status").out
    assert run("catch-up").out == "4 of 4 items encoded\n"
    background = run("status", "--json").json["background"]
    assert (background["encoded"], background["to_review"]) == (4, 0)


def test_open_and_new_items_go_first_and_an_interrupted_run_resumes(desk, ids, monkeypatch):
    desk.decisions.reject([ids[3]], "spam")
    encode, seen = Encodings.encode, []

    def one_then_killed(self, batch):
        encode(self, batch)
        seen.extend(batch)
        raise KeyboardInterrupt

    monkeypatch.setattr(encoding, "WRITE", 1)
    monkeypatch.setattr(Encodings, "encode", one_then_killed)
    for _ in ids:
        with pytest.raises(KeyboardInterrupt):
            desk.background.finish()
    assert seen == [3, 2, 1, 4]
    assert desk.background.finish().to_review == 0


def test_an_edited_item_is_encoded_again_and_a_purged_one_leaves_no_vector(desk, add):
    item = add("The export crashes", external_id="A")
    desk.background.finish()
    before = desk.index.encodings.of([item.id])[item.id]
    add("The export crashes", "Only when the invoice is in yen.", external_id="A")
    assert desk.background.outstanding().encoded == 0
    desk.background.finish()
    assert 0.3 < before @ desk.index.encodings.of([item.id])[item.id] < 0.95
    desk.purges.purge([item.id])
    assert encodings.some(desk.store, 5) == []


def test_a_suggestion_under_a_cursor_waits_until_it_moves_on(desk, add):
    def shown():
        return [(each.type, each.confidence) for each in desk.items.list("sort:id")]

    for _ in range(2):
        add("Shoppers keep telling us that they adore the basket")
    first = shown()
    desk.presence.at(1)
    assert str(desk.background.finish()) == "2 of 2 items encoded"
    assert shown()[0] == first[0] != shown()[1]
    desk.presence.at(None)
    assert desk.background.outstanding().to_review == 1
    assert desk.background.finish().to_review == 0
    assert shown()[0] == shown()[1]


def test_without_its_encoder_the_desk_works_and_status_says_why(desk, reopen, run, ids):
    (desk.workspace.root / "empty").mkdir()
    reopen('[memory]\nencoder = "./empty"')
    assert (ran := run("catch-up")).code == 0
    assert "not available" in ran.out and "not a usable ONNX" in run("status").out
    assert run("related", 1).code == 0
    reopen('[memory]\nencoder = "none"')
    assert run("catch-up").out == "The encoder is off\n"


def test_another_encoders_vectors_are_replaced(desk, ids):
    desk.background.finish()
    stored = encodings.get_many(desk.store, ids)
    encodings.set_encoder(desk.store, "another")
    desk.store.execute("update encodings set vector = zeroblob(8)")
    desk.background.finish()
    assert encodings.get_many(desk.store, ids) == stored
