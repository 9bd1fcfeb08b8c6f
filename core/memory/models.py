"""Finds an embedding model on disk, fetching and building it the first time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import model2vec_rs
import numpy as np
from numpy.typing import NDArray

from triagedesk.core.base.errors import UsageError
from triagedesk.core.config.memory import DEFAULT_MODEL
from triagedesk.core.memory import hub

if TYPE_CHECKING:
    from model2vec import StaticModel
    from tokenizers import Tokenizer

SOURCE = hub.HubModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
WEIGHTS = "model.safetensors"
DIMENSIONS = 256
DEFAULT_NAME = f"minilm-static-{DIMENSIONS}-v1"


class DefaultModel:
    """Model2Vec's engine, over a table that is mapped from disk and so shared by all processes.

    `StaticModel` would copy the table and the vocabulary three times, in 0.15 s of every start.
    """

    dim, weights = DIMENSIONS, None

    def __init__(self, folder: Path) -> None:
        file = np.memmap(folder / WEIGHTS, mode="r")
        # A safetensors file is the length of its header, the header, and the data.
        start = 8 + int.from_bytes(file[:8], "little")
        self.embedding = file[start:].view(np.float32).reshape(-1, DIMENSIONS)
        self._vocabulary = (folder / "tokenizer.json").read_text(encoding="utf-8")
        self._engine = model2vec_rs.StaticModel.from_arrays(self._vocabulary, self.embedding, True)

    def encode(self, strings: Sequence[str]) -> NDArray[np.float32]:
        return self._engine.encode(strings)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self._vocabulary)


def folder_of(name: str, root: Path) -> Path:
    """Where the named model is, or will be once it has been fetched."""
    if name == DEFAULT_MODEL:
        return hub.cache() / DEFAULT_NAME
    if (given := root / Path(name).expanduser()).exists():
        return given
    if name.startswith((".", "/", "~")):
        raise UsageError(f"memory.model: there is no folder {name}; name a Model2Vec folder")
    return hub.cache() / name.replace("/", "--")


def find(name: str, root: Path) -> StaticModel | DefaultModel:
    """The named model. Once it is cached, nothing here touches the network."""
    folder = folder_of(name, root)
    if folder.parent != hub.cache():
        return _read(folder)
    source = SOURCE if name == DEFAULT_MODEL else hub.HubModel.named(name)
    hub.install(folder, source, [WEIGHTS], partial(_build, source))
    return _installed(folder)


@cache
def _installed(folder: Path) -> StaticModel | DefaultModel:
    """Unlike a folder that a workspace names, one in the cache never changes."""
    return _read(folder)


def _read(folder: Path) -> StaticModel | DefaultModel:
    try:
        if folder == hub.cache() / DEFAULT_NAME:
            return DefaultModel(folder)
        from model2vec import StaticModel

        return StaticModel.from_pretrained(folder, normalize=True)
    except Exception as error:  # tokenizers and safetensors raise bare Exceptions
        raise hub.Unavailable(
            f"{folder} is not a usable Model2Vec model ({error}); replace or delete it"
        ) from error


def _build(source: hub.HubModel, folder: Path) -> None:
    from huggingface_hub import snapshot_download
    from model2vec import StaticModel

    if source == SOURCE:
        # The weights come last, so that having them means having both.
        model = _distil(str(source.file("tokenizer.json")), str(source.file(WEIGHTS)))
    else:
        offline = source.has(WEIGHTS)
        files = snapshot_download(source.name, revision=source.revision, local_files_only=offline)
        model = StaticModel.from_pretrained(files)
    model.save_pretrained(folder)
    # The card is only for publishing, and parsing it would slow every start.
    (folder / "README.md").unlink()


def _distil(vocabulary: str, weights: str) -> StaticModel:
    """A static model from a transformer's token table: centred, reduced and Zipf-weighted."""
    from model2vec import StaticModel
    from safetensors import safe_open
    from tokenizers import Tokenizer

    with safe_open(weights, framework="numpy") as tensors:
        table = tensors.get_tensor("embeddings.word_embeddings.weight").astype(np.float64)
    table -= table.mean(axis=0)
    axes = np.linalg.eigh(table.T @ table).eigenvectors[:, ::-1][:, :DIMENSIONS]
    # An axis has no inherent sign. Fixing it gives every user of a workspace the same vectors.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(DIMENSIONS)])

    # The vocabulary is in order of frequency, so a token's rank estimates how common it is.
    frequency = 1 / np.arange(2, len(table) + 2)
    rarity = 1e-4 / (1e-4 + frequency / frequency.sum())

    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    vectors = (table @ axes * rarity[:, None]).astype(np.float32)
    return StaticModel(vectors, tokenizer, normalize=True, base_model_name=SOURCE.name)
