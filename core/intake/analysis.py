"""Embeds and classifies a batch of texts. In a large import, a second process does it.

That is nearly half of intake's work, and all of it holds the interpreter's lock, so a thread would
gain nothing. `multiprocessing` is no use either: a fork is unsafe beside SQLite and threads, and a
spawn would run the calling script again.
"""

from __future__ import annotations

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
    from triagedesk.core.memory.embedding import Embedder, Vectors

_SERVE = f"from {__name__} import serve; serve()"
_GONE = (OSError, EOFError, pickle.UnpicklingError)


@dataclass(frozen=True, slots=True)
class Analysis:
    vectors: Vectors | None
    suggestions: list[Suggestion]
    completeness: list[float]
    """Of each text, as the type that is suggested for it."""


@dataclass
class Analyst:
    embedder: Embedder
    classifier: Classifier
    readiness: Readiness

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
        return Analysis(vectors, found, list(map(self.readiness.completeness, texts, types)))


Remote = Callable[[], Analyst | None]
"""Pickled for the second process, where it makes an analyst like this one's, if it can."""


class AnalysisProcess:
    """Learns from decisions once, at the start: refitting for each batch would stall an import."""

    def __init__(self, analyst: Analyst, remote: Remote) -> None:
        self._analyst, self._remote = analyst, remote
        self._process: subprocess.Popen[bytes] | None = None
        self._may_start = (os.cpu_count() or 1) > 1
        self._ready = self._learned = False

    def start(self) -> None:
        """Starts the second process. Until it is ready, the work is done here."""
        if self._may_start:
            self._may_start = False
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _SERVE],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            assert self._process.stdin
            _send(self._remote, self._process.stdin)

    def ask(self, texts: Sequence[Text]) -> Callable[[], Analysis]:
        """Call what this returns for the answer, before asking anything else."""
        if process := self._process:
            assert process.stdin and process.stdout
            try:
                if not self._ready and select.select([process.stdout], [], [], 0)[0]:
                    self._ready = pickle.load(process.stdout) == self._analyst.embedder.name
                if self._ready:
                    _send(texts, process.stdin)
                    return lambda: self._answer(texts)
            except _GONE:
                self.close()
        return lambda: self._here(texts)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _answer(self, texts: Sequence[Text]) -> Analysis:
        assert self._process and self._process.stdout
        try:
            answer: Analysis = pickle.load(self._process.stdout)
        except _GONE:
            self.close()
            return self._here(texts)
        return answer

    def _here(self, texts: Sequence[Text]) -> Analysis:
        learn, self._learned = not self._learned, self._learned or bool(texts)
        return self._analyst.analyse(texts, learn)


def serve() -> None:
    """The second process, which ends when its input does."""
    if analyst := pickle.load(sys.stdin.buffer)():
        analyst.analyse([Text("")])
        _send(analyst.embedder.name, sys.stdout.buffer)
        while True:
            _send(analyst.analyse(pickle.load(sys.stdin.buffer), learn=False), sys.stdout.buffer)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
