from pathlib import Path

import numpy as np
import pytest
from model2vec import StaticModel

from triagedesk.core.base.errors import UsageError
from triagedesk.core.config.memory import DEFAULT_MODEL
from triagedesk.core.memory import models
from triagedesk.core.memory import vectors as vector_index
from triagedesk.storage import index, vectors
from triagedesk.storage.texts import Text

SMALL = '[memory]\nmodel = "small"'


def dimensions(desk):
    return desk.store.column("select distinct length(vector) from vectors")


@pytest.fixture
def small_model(desk):
    """Saves a real model of so many dimensions in the workspace, as `small`."""

    def save(size=32):
        full = models.find(DEFAULT_MODEL, Path())
        table = np.ascontiguousarray(full.embedding[:, :size])
        StaticModel(table, full.tokenizer).save_pretrained(desk.workspace.root / "small")

    return save


def test_without_a_model_words_work_and_vectors_are_filled_in_later(add, reopen):
    lexical = reopen('[memory]\nmodel = "none"')
    first = add("The car will not start", "No sound from the engine.", into=lexical)
    second = add("The car will not start", "The engine makes no sound.", into=lexical)
    assert second.likely_duplicate == first.id
    assert lexical.memory.related(second.id)[0].id == first.id
    assert len(lexical.memory.search("engines")) == 2
    assert lexical.memory.search("automobile") == []

    later = reopen("")
    later.index.catch_up()
    assert len(later.memory.search("automobile")) == 2


def test_a_change_of_model_resumes_and_never_mixes_vectors(
    tickets, reopen, small_model, monkeypatch
):
    small_model()
    monkeypatch.setattr(vector_index, "BATCH", 2)
    seen = []

    def interrupt(done, total):
        seen.append((done, total))
        assert len(dimensions(desk)) <= 1
        raise KeyboardInterrupt

    for _ in range(20):
        desk = reopen(SMALL)
        assert desk.memory.search("database pool")[0].id == tickets["POL-20"]
        try:
            desk.index.vectors.catch_up(interrupt)
            break
        except KeyboardInterrupt:
            pass
    assert (2, len(tickets)) in seen
    assert dimensions(desk) == [32] and vectors.count(desk.store) == len(tickets)
    assert desk.index.check() == []


def test_a_process_with_the_old_model_leaves_the_new_vectors_alone(
    desk, add, tickets, reopen, small_model
):
    small_model()
    newer = reopen(SMALL)
    newer.index.catch_up()
    item = add("Printer jams on tray two")
    assert desk.memory.search("printer")[0].id == item.id
    assert dimensions(desk) == [32] and vectors.pending(desk.store, 9) == [item.id]
    newer.index.catch_up()
    assert vectors.count(desk.store) == len(tickets) + 1


def test_a_folder_overwritten_with_another_model_is_noticed(tickets, reopen, small_model):
    for size in (32, 16):
        small_model(size)
        desk = reopen(SMALL)
        desk.index.catch_up()
        assert dimensions(desk) == [size]


def test_a_missing_model_folder_is_a_configuration_error(reopen):
    with pytest.raises(UsageError, match=r"no folder \./nowhere"):
        reopen('[memory]\nmodel = "./nowhere"').embedder.prefetch()


def test_check_finds_damage_and_rebuild_mends_it(desk, tickets):
    with desk.store.write():
        index.remove(desk.store, [tickets["POL-20"]])
        desk.index.put([999], desk.index.prepare([Text("ghost")], None))
        desk.store.execute("delete from vectors where key = ?", [tickets["POL-25"]])
    assert len(desk.index.check()) == 3
    desk.index.rebuild()
    assert desk.index.check() == []
    assert desk.memory.search("pool")[0].id == tickets["POL-20"]
    assert desk.memory.search("automobile")[0].id == tickets["POL-25"]


def test_a_purge_leaves_no_word_of_any_version_in_the_index(desk, add, tickets):
    add("Leak of zanzibarkey", "pool", external_id="X")
    item = add("Leak of quixoticpin", "pool", external_id="X")
    desk.observations.add("Rotate xylophonetoken", item_id=item.id)

    def traces():
        tables = ("words_data", "words_idx", "entry_terms", "spellings", "term_counts")
        stored = repr([desk.store.rows(f"select * from {table}") for table in tables])
        return [word for word in ("anzibar", "uixotic", "ylophone") if word in stored]

    assert len(traces()) == 3
    desk.purges.purge([item.id])
    assert traces() == []
    assert desk.memory.search("pool")[0].id == tickets["POL-20"]
