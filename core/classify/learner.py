"""Keeps one taxonomy's model in step with the decisions, refitting as seldom as it can."""

import json
import threading
from contextlib import suppress
from hashlib import sha256
from zipfile import BadZipFile

import numpy as np

from triagedesk.core.base.progress import Progress
from triagedesk.core.classify.model import training_set
from triagedesk.core.classify.model.feature_cache import FeatureCache
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.fitting import Fitted
from triagedesk.core.classify.model.model import Model
from triagedesk.core.classify.model.training_set import Examples
from triagedesk.core.classify.suggester import Suggester
from triagedesk.storage import learning
from triagedesk.storage.driver import Store

METHOD = 5
"""Raised whenever the features or the fitting change, so that stored models are made again."""
USUAL_OWNERS = "usual_owners"


class Learner:
    def __init__(self, store: Store, suggester: Suggester, *, trial: bool = False) -> None:
        """A trial learner, which answers "what if", stores nothing."""
        self._store, self._trial = store, trial
        self.suggester, taxonomy = suggester, suggester.taxonomy
        self.backlog = FeatureCache(self.suggester.inputs)
        self._examples = FeatureCache(self.suggester.training_inputs)
        self._usual = self._usual_owners()
        self._lock = threading.Lock()
        self._key = ""
        self._blank = Fitted.blank(len(taxonomy.types))
        self._model = Model(taxonomy, suggester.settings, self._blank)
        self._edition: int | None = None

    @property
    def has_model(self) -> bool:
        return self._edition is not None

    def model(self, progress: Progress | None = None, *, learn: bool = True) -> Model:
        """Without `learn`, the last model that was made will do."""
        if learn:
            with self._lock:
                edition = learning.edition(self._store)
                if edition != self._edition:
                    self._model, self._edition = self._learn(progress), edition
        return self._model

    def _learn(self, progress: Progress | None) -> Model:
        taxonomy = self.suggester.taxonomy
        plan = training_set.plan(learning.examples(self._store), taxonomy, self._usual)
        key = self._key_of(plan.settled)
        fitted = (
            self._model.fitted if key == self._key else self._fitted(key, plan.settled, progress)
        )
        recent = self._inputs(plan.recent) if plan.recent else None
        model = Model(taxonomy, self.suggester.settings, fitted, plan, recent)
        self._key = key
        return model

    def _fitted(self, key: str, examples: Examples, progress: Progress | None) -> Fitted:
        if not examples:
            return self._blank
        if stored := learning.model(self._store, key):
            with suppress(BadZipFile):  # damaged, and so made again
                return Fitted.from_bytes(stored)
        risky = np.array(self.suggester.taxonomy.risky)
        fitted = Fitted.fit(self._inputs(examples, progress), examples, risky, progress)
        if not self._trial:
            learning.keep_model(self._store, key, fitted.to_bytes())
        return fitted

    def _inputs(self, examples: Examples, progress: Progress | None = None) -> FeatureMatrix:
        ids = examples.ids.tolist()
        if len(ids) > training_set.REFIT_ALWAYS:
            return self.suggester.training_inputs(ids, progress)
        return self._examples.inputs(ids, learning.revisions(self._store, ids))

    def _key_of(self, examples: Examples) -> str:
        inputs = f"{METHOD} {self.suggester.taxonomy.digest} {self.suggester.embedder_name}"
        arrays = (examples.ids, examples.labels, examples.owners)
        return sha256(b"".join([inputs.encode(), *(each.tobytes() for each in arrays)])).hexdigest()

    def _usual_owners(self) -> dict[str, list[str]]:
        """Each type's owners by every profile that this workspace has had."""
        store = self._store
        known: dict[str, list[str]] = json.loads(store.fact(USUAL_OWNERS) or "{}")
        usual = known | {
            name: sorted({*known.get(name, ()), each.owner})
            for name, each in self.suggester.taxonomy.types.items()
        }
        if usual != known and not self._trial:
            store.set_fact(USUAL_OWNERS, json.dumps(usual))
        return usual
