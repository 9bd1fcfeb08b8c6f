"""Works out all that follows from a batch of texts alone. In a large import, a second process does.

That is half of intake's work, and nearly all of it holds the interpreter's lock, so a thread would
gain nothing. `multiprocessing` is no use either: a fork is unsafe beside SQLite and threads, and a
spawn would run the calling script again.
"""

from __future__ import annotations

import gc
import logging
import os
import pickle
import select
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.items.readiness import Readiness
    from triagedesk.core.items.suggestion import Suggestion
    from triagedesk.core.memory.embedding import Embedder
    from triagedesk.core.memory.index import Index, Prepared

_SERVE = f"from {__name__} import serve; serve()"
_GONE = (OSError, EOFError, pickle.UnpicklingError)
_PIPE_BYTES = 1 << 20
"""Room for a usual batch, so that neither process waits for the other to read."""


@dataclass(frozen=True, slots=True)
class Analysis:
    indexed: Prepared | None
    suggestions: list[Suggestion]
    completeness: list[float]
    """Of each text, as the type that is suggested for it."""


@dataclass
class Analyst:
    embedder: Embedder
    classifier: Classifier
    readiness: Readiness
    index: Index

    def analyse(
        self, texts: Sequence[Text], learn: bool = True, given: Suggestion | None = None
    ) -> Analysis:
        """A `given` suggestion takes the place of the classifier's."""
        if not texts:
            return Analysis(None, [], [])
        vectors = self.embedder.embed(texts)
        found = (
            [given] * len(texts) if given else self.classifier.classify(texts, vectors, learn=learn)
        )
        types = (suggestion.type for suggestion in found)
        completeness = list(map(self.readiness.completeness, texts, types))
        return Analysis(self.index.prepare(texts, vectors), found, completeness)


Remote = Callable[[], Analyst | None]
"""Pickled for the second process, where it makes an analyst like this one's, if it can."""


class AnalysisProcess:
    """Learns from decisions once, at the start: refitting for each batch would stall an import."""

    def __init__(self, analyst: Analyst, remote: Remote) -> None:
        self._analyst, self._remote = analyst, remote
        self._process: subprocess.Popen[bytes] | None = None
        self._may_start = (os.cpu_count() or 1) > 1
        self._learned = self._owing = False

    def start(self) -> None:
        """Starts the second process. Without one, the work is done here."""
        if self._may_start:
            self._may_start = False
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _SERVE],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pipesize=_PIPE_BYTES,
            )
            assert self._process.stdin
            _send(self._remote, self._process.stdin)

    def ask(self, texts: Sequence[Text]) -> Callable[[], Analysis]:
        """Call what this returns for the answer, before asking anything else."""
        learn, self._learned = not self._learned, self._learned or bool(texts)
        if self._process and texts:
            assert self._process.stdin
            try:
                _send((texts, learn), self._process.stdin)
                self._owing = True
                return lambda: self._answer() or self._analyst.analyse(texts, learn)
            except _GONE:
                self.close()
        return lambda: self._analyst.analyse(texts, learn)

    def is_busy(self) -> bool:
        """Whether the answer to what was last asked would have to be waited for."""
        answers = self._process.stdout if self._process else None
        return self._owing and answers is not None and not select.select([answers], [], [], 0)[0]

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _answer(self) -> Analysis | None:
        assert self._process and self._process.stdout
        self._owing = False
        try:
            answer: Analysis = pickle.load(self._process.stdout)
        except _GONE:
            self.close()
            return None
        return answer


def serve() -> None:
    """The second process, which ends when its input does."""
    gc.set_threshold(50_000)
    logging.disable()  # nobody would see it
    if analyst := pickle.load(sys.stdin.buffer)():
        analyst.classifier.learner()
        while True:
            analysis = analyst.analyse(*pickle.load(sys.stdin.buffer))
            _send(analysis, sys.stdout.buffer)
            analyst.index.note_stored(analysis.indexed)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
