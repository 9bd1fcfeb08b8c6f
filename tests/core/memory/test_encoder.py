import shutil
import subprocess
import sys

import numpy as np
import pytest

from triagedesk.core.base.errors import UsageError
from triagedesk.core.memory.vectors import pack
from triagedesk.storage import encodings


def test_the_encoder_knows_a_paraphrase_with_no_word_in_common(desk):
    rows = desk.encoder.encode(
        ["I cannot sign in", "Login is broken", "I cannot sign the lease", ""]
    )
    assert np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-5)
    assert rows[0] @ rows[1] > rows[1] @ rows[2] + 0.2


def test_a_vector_does_not_depend_on_its_batch(desk):
    together = desk.encoder.encode(["The disk is full", "word " * 5000, "half a pair \ud800"])
    assert (desk.encoder.encode(["The disk is full"])[0] == together[0]).all()
    assert desk.encoder.encode([]).shape == (0, together.shape[1])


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
    assert (encoder.encode(["text"]), encoder.problem, encoder.on_disk) == (None, None, False)


def test_a_folder_can_be_named_and_says_how_it_pools(desk, reopen):
    own = shutil.copytree(desk.encoder.network.folder, desk.workspace.root / "own")
    usual = desk.encoder.encode(["The disk is full"])
    assert (
        reopen('[memory]\nencoder = "./own"').encoder.encode(["The disk is full"]) == usual
    ).all()
    (own / "1_Pooling").mkdir()
    (own / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert (reopen().encoder.encode(["The disk is full"]) @ usual.T).item() < 0.95


def test_a_missing_or_broken_folder_is_named(desk, reopen):
    with pytest.raises(UsageError, match=r"no folder \./own"):
        reopen('[memory]\nencoder = "./own"').encoder.encode(["text"])
    (desk.workspace.root / "own").mkdir()
    encoder = reopen().encoder
    assert encoder.encode(["text"]) is None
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
