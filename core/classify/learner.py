"""Keeps one taxonomy's model in step with the decisions, refitting as seldom as it can."""

from __future__ import annotations

import json
import threading
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np

from triagedesk.core.classify import syllabus
from triagedesk.core.classify.fitting import Fitted
from triagedesk.core.classify.model import Model
from triagedesk.core.classify.sheet import Sheet
from triagedesk.core.classify.sheet_cache import SheetCache
from triagedesk.core.classify.suggester import Suggester
from triagedesk.core.classify.syllabus import Lessons
from triagedesk.core.classify.taxonomy import Taxonomy
from triagedesk.core.progress import Progress
from triagedesk.storage import learning

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

METHOD = 4
"""Raised whenever the features or the fitting change, so that stored models are made again."""
USUAL_OWNERS = "usual_owners"


class Learner:
    def __init__(self, desk: Desk, taxonomy: Taxonomy, *, trial: bool = False) -> None:
        """A trial learner, which answers "what if", stores nothing."""
        self._desk, self._trial = desk, trial
        self.suggester = Suggester(desk, taxonomy)
        self.backlog = SheetCache(self.suggester.sheet)
        self._lessons = SheetCache(self.suggester.lesson_sheet)
        self._usual = self._usual_owners()
        self._lock = threading.Lock()
        self._key = ""
        self._blank = Fitted.blank(len(taxonomy.types))
        self._model = Model(taxonomy, desk.config.classifier, self._blank)
        self._edition: int | None = None

    @property
    def has_model(self) -> bool:
        return self._edition is not None

    def model(self, progress: Progress | None = None, *, learn: bool = True) -> Model:
        """Without `learn`, the last model that was made will do."""
        if learn:
            with self._lock:
                edition = learning.edition(self._desk.store)
                if edition != self._edition:
                    self._model, self._edition = self._learn(progress), edition
        return self._model

    def _learn(self, progress: Progress | None) -> Model:
        taxonomy = self.suggester.taxonomy
        plan = syllabus.plan(learning.lessons(self._desk.store), taxonomy, self._usual)
        key = self._key_of(plan.settled)
        fitted = (
            self._model.fitted if key == self._key else self._fitted(key, plan.settled, progress)
        )
        recent = self._sheet(plan.recent) if plan.recent else None
        model = Model(taxonomy, self._desk.config.classifier, fitted, plan, recent)
        self._key = key
        return model

    def _fitted(self, key: str, lessons: Lessons, progress: Progress | None) -> Fitted:
        if not lessons:
            return self._blank
        if stored := learning.model(self._desk.store, key):
            with suppress(BadZipFile):  # damaged, and so made again
                return Fitted.from_bytes(stored)
        risky = np.array(self.suggester.taxonomy.risky)
        fitted = Fitted.fit(self._sheet(lessons, progress), lessons, risky, progress)
        if not self._trial:
            learning.keep_model(self._desk.store, key, fitted.to_bytes())
        return fitted

    def _sheet(self, lessons: Lessons, progress: Progress | None = None) -> Sheet:
        ids = lessons.ids.tolist()
        if len(ids) > syllabus.REFIT_ALWAYS:
            return self.suggester.lesson_sheet(ids, progress)
        return self._lessons.sheet(ids, learning.revisions(self._desk.store, ids))

    def _key_of(self, lessons: Lessons) -> str:
        inputs = f"{METHOD} {self.suggester.taxonomy.digest} {self.suggester.embedder_name}"
        arrays = (lessons.ids, lessons.labels, lessons.owners)
        return sha256(b"".join([inputs.encode(), *(each.tobytes() for each in arrays)])).hexdigest()

    def _usual_owners(self) -> dict[str, list[str]]:
        """Each type's owners by every profile that this workspace has had."""
        store = self._desk.store
        known: dict[str, list[str]] = json.loads(store.fact(USUAL_OWNERS) or "{}")
        usual = known | {
            name: sorted({*known.get(name, ()), each.owner})
            for name, each in self.suggester.taxonomy.types.items()
        }
        if usual != known and not self._trial:
            store.set_fact(USUAL_OWNERS, json.dumps(usual))
        return usual
