"""Finds an embedding model on disk, fetching and building it the first time."""

from __future__ import annotations

import logging
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from platformdirs import user_cache_path

from triagedesk.core.base.errors import DeskError, UsageError
from triagedesk.core.config.memory import DEFAULT_MODEL

if TYPE_CHECKING:
    from model2vec import StaticModel

SOURCE = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 256
DEFAULT_NAME = f"minilm-static-{DIMENSIONS}-v1"
PATIENCE_SECONDS = 3
REST_SECONDS = 600

log = logging.getLogger(__name__)


class Unavailable(DeskError):
    """The model is not on this machine and cannot be fetched now."""


def folder_of(name: str, root: Path) -> Path:
    """Where the named model is, or will be once it has been fetched."""
    if name == DEFAULT_MODEL:
        return _cache() / DEFAULT_NAME
    if (given := root / Path(name).expanduser()).exists():
        return given
    if name.startswith((".", "/", "~")):
        raise UsageError(f"memory.model: there is no folder {name}; name a Model2Vec folder")
    return _cache() / name.replace("/", "--")


def find(name: str, root: Path) -> StaticModel:
    """The named model. Once it is cached, nothing here touches the network."""
    folder = folder_of(name, root)
    if folder.parent != _cache():
        return _read(folder)
    if not folder.exists():
        try:
            _install(name, folder)
        except OSError as error:
            raise Unavailable(str(error)) from error
    return _installed(folder)


def _cache() -> Path:
    return user_cache_path("triagedesk") / "models"


@cache
def _installed(folder: Path) -> StaticModel:
    """Unlike a folder that a workspace names, one in the cache never changes."""
    return _read(folder)


def _read(folder: Path) -> StaticModel:
    from model2vec import StaticModel
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    try:
        if folder != _cache() / DEFAULT_NAME:
            return StaticModel.from_pretrained(folder, normalize=True)
        # from_pretrained imports the hub's client, which would double the time of a search.
        vectors = load_file(folder / "model.safetensors")["embeddings"]
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return StaticModel(vectors, tokenizer, normalize=True)
    except Exception as error:  # tokenizers and safetensors raise bare Exceptions
        raise Unavailable(
            f"{folder} is not a usable Model2Vec model ({error}); replace or delete it"
        ) from error


def _install(name: str, folder: Path) -> None:
    """One process builds while the others wait, and the folder appears whole or not at all."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            return
        model = _fetch(name, stalled=Path(f"{folder}.stalled"))
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            built = Path(scratch, "model")
            model.save_pretrained(built)
            # The card is only for publishing, and parsing it would slow every start.
            (built / "README.md").unlink()
            built.rename(folder)


def _fetch(name: str, stalled: Path) -> StaticModel:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from model2vec import StaticModel

    repository = SOURCE if name == DEFAULT_MODEL else name
    try:
        cached = isinstance(try_to_load_from_cache(repository, "model.safetensors"), str)
        if not cached:
            _reach(stalled)
            log.warning("Fetching the embedding model %s. This happens once.", repository)
        if name != DEFAULT_MODEL:
            return StaticModel.from_pretrained(name, force_download=False)
        # The weights come last, so that having them means having both.
        vocabulary, weights = (
            try_to_load_from_cache(SOURCE, file) or hf_hub_download(SOURCE, file)
            for file in ("tokenizer.json", "model.safetensors")
        )
        return _distil(str(vocabulary), str(weights))
    except Exception as error:  # the hub passes on the errors of whichever transport it uses
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise Unavailable(f"{repository} could not be fetched: {reason}") from error


def _reach(stalled: Path) -> None:
    """Fail within seconds where a download would retry for minutes."""
    from huggingface_hub import constants, get_session

    if stalled.exists() and time.time() - stalled.stat().st_mtime < REST_SECONDS:
        raise Unavailable("the hub did not answer a few minutes ago")
    started = time.monotonic()
    try:
        answer = get_session().head(constants.ENDPOINT, timeout=PATIENCE_SECONDS)
        if answer.is_server_error:
            answer.raise_for_status()
    except Exception:
        # A refusal costs nothing to try again. A silent network would delay every command.
        if time.monotonic() - started >= PATIENCE_SECONDS:
            stalled.touch()
        raise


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
    return StaticModel(vectors, tokenizer, normalize=True, base_model_name=SOURCE)
