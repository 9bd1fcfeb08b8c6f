"""A contextual sentence encoder, on ONNX Runtime: slow beside the static model, and far keener."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.text import storable
from triagedesk.core.config.memory import DEFAULT_MODEL
from triagedesk.core.memory import hub
from triagedesk.core.memory.embedding import RETRY_SECONDS, Vectors, reads, unit

if TYPE_CHECKING:
    from triagedesk.core.config.memory import MemorySettings

SOURCE = hub.HubModel("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
DEFAULT_NAME = "minilm-onnx-int8-v1"
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
"""Where an export keeps its graph, the quickest first."""
POOLING = "1_Pooling/config.json"
POOLINGS: dict[str, Callable[[Vectors], Vectors]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}
"""How the tokens' vectors become the text's, by sentence-transformers' names."""
SCRIPTS = "сервер не отвечает", "用户无法登录系统", "لا أستطيع تسجيل الدخول"
TOKENS = 128
LONGEST = 16 * TOKENS
"""Characters that are tokenised. The rest would be cut off anyway."""


class Encoder:
    """The encoder that a workspace names. It is fetched and loaded on first use."""

    def __init__(self, settings: MemorySettings, root: Path) -> None:
        self._setting, self._root, self.enabled = settings.encoder, root, settings.has_encoder
        self._lock = threading.Lock()
        self._network: Network | None = None
        self._next_try = 0.0
        self.problem: str | None = None
        """Why the encoder that the workspace names is missing."""

    @property
    def on_disk(self) -> bool:
        """Whether it can be used without a download."""
        return self.enabled and self._folder().exists()

    @property
    def network(self) -> Network | None:
        """A long-running process that had none tries again now and then."""
        with self._lock:
            if self._network is None and self.enabled and time.monotonic() >= self._next_try:
                try:
                    self._network, self.problem = self._load(), None
                except hub.Unavailable as error:
                    self.problem, self._next_try = str(error), time.monotonic() + RETRY_SECONDS
            return self._network

    def _folder(self) -> Path:
        if self._setting == DEFAULT_MODEL:
            return hub.cache() / DEFAULT_NAME
        if (given := self._root / Path(self._setting).expanduser()).exists():
            return given
        if self._setting.startswith((".", "/", "~")):
            raise UsageError(
                f"memory.encoder: there is no folder {self._setting}; "
                "name one that holds model.onnx and tokenizer.json"
            )
        return hub.cache() / f"{self._setting.replace('/', '--')}.onnx"

    def _load(self) -> Network:
        if (folder := self._folder()).parent != hub.cache():
            return Network(folder)
        source = SOURCE if self._setting == DEFAULT_MODEL else hub.HubModel.named(self._setting)
        hub.install(folder, source, GRAPHS, partial(_copy, source))
        return _installed(folder)


class Network:
    """Any export that takes token ids, and gives a vector for the text or one for each token."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports its use to Microsoft
        import onnxruntime
        from tokenizers import Tokenizer

        self.folder = folder
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._graph = next(
                filter(Path.exists, map(folder.joinpath, GRAPHS)), folder / GRAPHS[-1]
            )
            self._session = onnxruntime.InferenceSession(
                self._graph, options, ["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(TOKENS)
            self._pooling = _pooling(folder / POOLING)
            self._inputs = {
                each.name: np.int32 if each.type == "tensor(int32)" else np.int64
                for each in self._session.get_inputs()
            }
            outputs = [each.name for each in self._session.get_outputs()]
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.width = len(self._vector("a"))
        except Exception as error:  # both libraries raise bare Exceptions
            raise hub.Unavailable(
                f"{folder} is not a usable ONNX sentence encoder ({error}); replace or delete it"
            ) from error

    def understands(self, string: str) -> bool:
        is_known = string.partition("\n")[0].isascii() or self._is_multilingual
        return any(map(str.isalpha, string)) and (is_known or reads(self._tokenizer, string))

    @cached_property
    def _is_multilingual(self) -> bool:
        """Such a model spells out many a word too, and understands it all the same."""
        return all(reads(self._tokenizer, each) for each in SCRIPTS)

    @cached_property
    def name(self) -> str:
        """Named by content: a folder can be moved, or overwritten with another model."""
        digest = hashlib.sha256()
        for path in sorted(self._graph.parent.glob(f"{self._graph.name}*")):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return f"onnx-{self.width}-{self._pooling}-{digest.hexdigest()[:12]}"

    def encode(self, strings: Sequence[str]) -> Vectors:
        # One at a time: a quantised graph scales by its whole batch, so a text's vector would
        # depend on its neighbours, and on one thread a batch is no quicker.
        rows = np.array([self._vector(each) for each in strings], np.float32)
        return unit(rows.reshape(len(strings), self.width))

    def _vector(self, string: str) -> Vectors:
        # A tokenizer that adds no marks of its own gives nothing for an empty text.
        ids = self._tokenizer.encode(storable(string[:LONGEST])).ids or [0]
        known = {
            "input_ids": ids,
            "attention_mask": [1] * len(ids),
            "token_type_ids": [0] * len(ids),
            "position_ids": range(len(ids)),
        }
        feeds = {name: np.array([known[name]], type) for name, type in self._inputs.items()}
        states: Vectors = self._session.run([self._output], feeds)[0][0]
        return POOLINGS[self._pooling](states) if states.ndim == 2 else states


def _pooling(path: Path) -> str:
    """sentence-transformers names the mode. Its older versions set a flag for each."""
    config = json.loads(path.read_text()) if path.exists() else {}
    flags = [flag.split("_")[2] for flag in config if "pooling_mode_" in flag and config[flag]]
    mode = str(config.get("pooling_mode") or " and ".join(flags) or "mean")
    if mode not in POOLINGS:
        raise ValueError(f"it pools by {mode}, and not by one of {', '.join(POOLINGS)}")
    return mode


@cache
def _installed(folder: Path) -> Network:
    """Unlike a folder that a workspace names, one in the cache never changes."""
    return Network(folder)


def _copy(source: hub.HubModel, folder: Path) -> None:
    # The graph comes after these, so that having it means having them.
    shutil.copyfile(source.file("tokenizer.json"), folder / "tokenizer.json")
    if source != SOURCE and (pooling := source.first_of([POOLING])):
        (folder / POOLING).parent.mkdir()
        shutil.copyfile(pooling, folder / POOLING)
    if (graph := source.first_of(GRAPHS)) is None:
        raise hub.Unavailable("it has no model.onnx; name an ONNX export of the model")
    shutil.copyfile(graph, folder / graph.name)
    # A graph can hold 2 GB at most, so a large model's weights lie beside it.
    beside = f"{'onnx/' if graph.parent.name == 'onnx' else ''}{graph.name}_data"
    if source != SOURCE and (weights := source.first_of([beside])):
        shutil.copyfile(weights, folder / weights.name)
