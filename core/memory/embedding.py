"""Turns text into unit vectors, or says that it cannot and lets the desk work by words alone."""

from __future__ import annotations

import hashlib
import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from triagedesk.core.config.memory import DEFAULT_MODEL, NO_MODEL
from triagedesk.core.language import tokens
from triagedesk.core.memory import hub, models
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from model2vec import StaticModel
    from tokenizers import Tokenizer

    from triagedesk.core.config.memory import MemorySettings


Vectors = NDArray[np.float32]

OPENING = 1500
"""Characters embedded. An average over more than this says less, not more."""
SAMPLE = 300
IDEOGRAPH = 1.6
"""How many letters of an alphabet a CJK character counts for."""
RETRY_SECONDS = 300
WARNED = "embedding_warned"

log = logging.getLogger(__name__)


def unit(rows: Vectors) -> Vectors:
    """Each row scaled to a length of one. A row of zeros stays so."""
    scaled: Vectors = rows / np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1e-6)[:, None]
    return scaled


def gist(text: Text) -> str:
    """What is embedded for a text. The title goes in twice, because it says the most."""
    title = text.title[:OPENING]
    return f"{title}\n{title}\n{(text.body or text.attached)[:OPENING]}"


def reads(tokenizer: Tokenizer, string: str) -> bool:
    """False for gibberish and for scripts that a model can only spell out letter by letter.

    All such texts get much the same vector, so their closeness means nothing.
    """
    if not (words := list(filter(str.isalpha, tokens.words(string[:SAMPLE])))):
        return False
    letters = sum(len(word) * (IDEOGRAPH if tokens.unspaced(word) else 1) for word in words)
    ids = tokenizer.encode(" ".join(words), add_special_tokens=False).ids
    unknown = sum(
        ids.count(n) for n in map(tokenizer.token_to_id, ("[UNK]", "<unk>")) if n is not None
    )
    return letters >= 2 * len(ids) and unknown < len(ids) / 4


@dataclass
class Embedder:
    _store: Store
    _workspace: Workspace
    _settings: MemorySettings

    def __post_init__(self) -> None:
        self._setting = self._settings.model
        self._lock = threading.Lock()
        self._model: StaticModel | models.DefaultModel | None = None
        self._name: str | None = None
        self._next_try = 0.0
        self.problem: str | None = None
        """Why the model that the workspace names is missing."""

    @property
    def model(self) -> StaticModel | models.DefaultModel | None:
        """Loaded on first use. A long-running process that had none tries again now and then."""
        with self._lock:
            due = self._model is None and time.monotonic() >= self._next_try
            if due and self._setting != NO_MODEL:
                self._load()
        if due:
            self._announce()
        return self._model

    def prefetch(self) -> None:
        """Fetches the model unless it is on disk. Call it before drawing anything: it has a bar."""
        if not models.folder_of(self._setting, self._workspace.root).exists():
            _ = self.model

    def is_default(self, name: str | None) -> bool:
        """Whether the workspace uses the default model, and this is its name."""
        return self._setting == DEFAULT_MODEL and name == models.DEFAULT_NAME

    @property
    def loaded(self) -> bool:
        """Whether embedding would be immediate."""
        return self._model is not None

    @property
    def name(self) -> str | None:
        """Equal for two embedders only when their vectors can be compared."""
        return None if self.model is None else self._name

    def embed(self, texts: Sequence[Text]) -> Vectors | None:
        return self.encode([gist(text) for text in texts])

    def encode(self, strings: Sequence[str]) -> Vectors | None:
        """One unit row for each string; all zeros where the model knows none of its tokens."""
        if (model := self.model) is None:
            return None
        if not strings:
            return np.zeros((0, model.dim), np.float32)
        return model.encode(list(strings)).astype(np.float32, copy=False)

    def understands(self, string: str) -> bool:
        return (model := self.model) is not None and reads(model.tokenizer, string)

    def _load(self) -> None:
        try:
            model = models.find(self._setting, self._workspace.root)
        except hub.Unavailable as error:
            self.problem = str(error)
            self._next_try = time.monotonic() + RETRY_SECONDS
            return
        self._name = models.DEFAULT_NAME if self._setting == DEFAULT_MODEL else _fingerprint(model)
        self._model, self.problem = model, None

    def _announce(self) -> None:
        """Say once for the workspace, not once a command, that the model is missing."""
        store = self._store
        missing = self._setting if self.problem else ""
        if (store.fact(WARNED) or "") == missing or not log.isEnabledFor(logging.WARNING):
            return
        store.set_fact(WARNED, missing)
        if missing:
            log.warning(
                "No embedding model (%s). Working by words alone; "
                "vectors will be filled in once the model is available.",
                self.problem,
            )


def _fingerprint(model: StaticModel | models.DefaultModel) -> str:
    """Named by content: a folder can be moved, or overwritten with another model."""
    digest = hashlib.sha256(model.embedding[::16].tobytes())
    if model.weights is not None:
        digest.update(model.weights.tobytes())
    return f"model2vec-{model.dim}-{digest.hexdigest()[:12]}"
