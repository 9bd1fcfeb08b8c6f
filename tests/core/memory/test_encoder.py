import subprocess
import sys

import numpy as np
import pytest

from tests import encoders
from triagedesk.core.base.errors import UsageError
from triagedesk.core.memory.embedding import unit
from triagedesk.core.memory.search import NEAR
from triagedesk.core.memory.vectors import pack
from triagedesk.storage import encodings


def test_the_encoder_knows_a_paraphrase_with_no_word_in_common(desk):
    rows = desk.encoder.network.encode(
        ["I cannot sign in", "Login is broken", "I cannot sign the lease", ""]
    )
    assert np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-5)
    assert rows[0] @ rows[1] > rows[1] @ rows[2] + 0.2


def test_a_vector_does_not_depend_on_its_batch(desk):
    together = desk.encoder.network.encode(
        ["The disk is full", "word " * 5000, "half a pair \ud800"]
    )
    assert (desk.encoder.network.encode(["The disk is full"])[0] == together[0]).all()
    assert desk.encoder.network.encode([]).shape == (0, together.shape[1])


def test_the_runtime_keeps_no_telemetry(desk, tmp_path):
    """With it on, a device id and a queue of events appear in the user's cache."""
    (home := tmp_path / "home").mkdir()
    program = (
        "import pathlib, sys; from triagedesk.core.memory.encoder import Network; "
        "Network(pathlib.Path(sys.argv[1]))"
    )
    command = [sys.executable, "-c", program, desk.encoder.network.folder]
    subprocess.run(command, env={"HOME": str(home)}, check=True)
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("setting", ["model", "encoder"])
def test_it_can_be_turned_off(reopen, setting):
    encoder = reopen(f'[memory]\n{setting} = "none"').encoder
    assert (encoder.network, encoder.problem, encoder.on_disk) == (None, None, False)


@pytest.fixture
def own(desk, reopen):
    """Names a tiny encoder. Gives the reopened desk, and the vector of each word."""

    def own(name="own", **options):
        vectors = encoders.export(desk.workspace.root / name, **options)
        return reopen(f'[memory]\nencoder = "./{name}"'), vectors

    return own


@pytest.mark.parametrize(
    ("pooling", "pooled"),
    [
        (None, np.add),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda a, b: a),
        ({"pooling_mode_max_tokens": True}, np.maximum),
        ({"pooling_mode": "cls"}, lambda a, b: a),
        ({"pooling_mode": "lasttoken"}, lambda a, b: b),
    ],
)
def test_a_folder_says_how_it_pools_and_its_padding_is_left_out(own, pooling, pooled):
    desk, words = own(pooling=pooling)
    expected = unit(pooled(words["invoice"], words["wrong"])[None])
    assert np.allclose(desk.encoder.network.encode(["Invoice wrong"]), expected, atol=1e-6)


def test_an_unknown_pooling_is_refused_and_not_taken_for_the_mean(own):
    encoder = own(pooling={"pooling_mode_weightedmean_tokens": True})[0].encoder
    assert encoder.network is None
    assert "it pools by weightedmean" in encoder.problem


@pytest.mark.parametrize("integers", [encoders.INT32, encoders.INT64])
def test_a_graph_gets_the_inputs_that_it_asks_for(own, integers):
    inputs = "attention_mask", "token_type_ids", "position_ids"
    desk, words = own(inputs=inputs, integers=integers)
    assert np.allclose(
        desk.encoder.network.encode(["printer", ""])[0], unit(words["printer"][None])
    )


def test_weights_beside_the_graph_are_part_of_its_name(own):
    names = {own(weights_beside=True, seed=seed)[0].encoder.network.name for seed in (1, 2)}
    assert len(names) == 2


def test_only_a_multilingual_encoder_is_trusted_with_words_that_it_spells_out(desk, own):
    assert not desk.encoder.network.understands("в в в")
    network = own()[0].encoder.network
    assert network.understands("в в в") and not network.understands("500 !")


def test_encoders_of_any_width_take_turns_and_relate_across_languages(desk, add, own, reopen, run):
    titles = "Printer jammed", "Принтер заело", "Drucker klemmt", "Invoice wrong", "Счет неверный"
    ids = [add(title).id for title in titles]
    desk.background.finish()
    desk.decisions.correct(ids[:1], "ops")
    stored = encodings.get_many(desk.store, ids)
    for width in (16, 768):
        named = own(f"own-{width}", width=width)[0]
        assert "0 of 5 items encoded" in run("status").out
        assert run("catch-up").out == "5 of 5 items encoded\n"
        assert {hit.id for hit in named.memory.related(ids[1], least=NEAR)} == {ids[0], ids[2]}
        assert {hit.id for hit in named.memory.search("Rechnung falsch")} == set(ids[3:])
    reopen("[memory]").background.finish()
    assert encodings.get_many(desk.store, ids) == stored


def test_what_was_wrong_with_one_encoder_is_not_said_of_the_next(desk, add, own, reopen, run):
    add("Printer jammed")
    (desk.workspace.root / "empty").mkdir()
    assert reopen('[memory]\nencoder = "./empty"').background.finish().problem
    assert own()[0].background.outstanding().problem is None


def test_a_missing_or_broken_folder_is_named(desk, reopen):
    with pytest.raises(UsageError, match=r"no folder \./own"):
        _ = reopen('[memory]\nencoder = "./own"').encoder.network
    (desk.workspace.root / "own").mkdir()
    encoder = reopen().encoder
    assert encoder.network is None
    assert "not a usable ONNX sentence encoder" in encoder.problem


@pytest.mark.parametrize("bound", [0, 150, 175, 190])
def test_a_bound_on_the_distance_never_changes_the_neighbours(desk, bound):
    rows = np.random.default_rng(1).normal(size=(300, encodings.SIGN_BITS)).astype(np.float32)
    packed = pack(rows, encodings.SIGN_BITS)
    with desk.store.write():
        encodings.put(desk.store, dict(enumerate(packed, 1)))
    apart = ((rows > 0) != (rows[0] > 0)).sum(axis=1)
    found = encodings.nearest(desk.store, packed[0].signs, 10, bound)
    assert [apart[each - 1] for each in found] == sorted(apart)[:10]
