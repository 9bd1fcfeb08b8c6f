"""Keeps one taxonomy's model in step with the decisions, refitting as seldom as it can."""

import json
import threading
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from zipfile import BadZipFile

import numpy as np

from triagedesk.core.base.progress import Progress
from triagedesk.core.classify.model import training_set
from triagedesk.core.classify.model.balance import Backlog
from triagedesk.core.classify.model.feature_cache import FeatureCache
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.fitting import Fitted, Material
from triagedesk.core.classify.model.model import Model
from triagedesk.core.classify.model.training_set import Examples, TrainingSet
from triagedesk.core.classify.suggester import Suggester
from triagedesk.storage import learning
from triagedesk.storage.driver import Store

METHOD = 11
"""Raised whenever the features or the fitting change, so that stored models are made again."""
NEARLY_ALL = 0.9
BACKLOG_SAMPLE = 300
FEWEST_TO_LEAN = 3
"""Fewer recent decisions move little but their own neighbours."""
USUAL_OWNERS = "usual_owners"


class Learner:
    def __init__(self, store: Store, suggester: Suggester, *, trial: bool = False) -> None:
        """A trial learner, which answers "what if", stores nothing."""
        self._store, self._trial = store, trial
        self.suggester, taxonomy = suggester, suggester.taxonomy
        self.backlog = FeatureCache(self.suggester.inputs)
        self._examples = FeatureCache(self.suggester.training_inputs)
        self._sample = FeatureCache(self.suggester.training_inputs)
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

    def plan(self) -> TrainingSet:
        taxonomy = self.suggester.taxonomy
        return training_set.plan(learning.examples(self._store), taxonomy, self._usual)

    def material(self, plan: TrainingSet, progress: Progress | None = None) -> Material:
        suggester, examples = self.suggester, plan.settled
        types = suggester.taxonomy.types.items()
        uncued = {n: name for n, (name, each) in enumerate(types) if not each.is_described}
        inputs = self._inputs(examples, progress)
        if not self.are_encoded(examples):
            inputs = replace(inputs, encodings=np.zeros_like(inputs.encodings))
        return Material(
            examples,
            inputs,
            np.array(suggester.taxonomy.risky),
            suggester.label_names(uncued),
            suggester.label_names({n: name for n, name in enumerate(plan.owners) if name}),
            None if examples.from_history.all() else self._backlog(),
        )

    def are_encoded(self, examples: Examples) -> bool:
        """All or nothing, so that the encoder's progress through a history causes one fit."""
        return len(self.suggester.encoded(examples.ids.tolist())) > NEARLY_ALL * len(examples)

    def read_ahead(self, undecided: list[int]) -> None:
        """Reads and scores now what the next decision would have to wait for."""
        model = self.model()
        for page in self.backlog.pages(self.suggester.versions(undecided)):
            page.settle(model)
        self._backlog()

    def _learn(self, progress: Progress | None) -> Model:
        taxonomy = self.suggester.taxonomy
        plan = self.plan()
        key = self._key_of(plan)
        fitted = self._model.fitted if key == self._key else self._fitted(key, plan, progress)
        recent = self._inputs(plan.recent) if plan.recent else None
        backlog = self._backlog() if len(plan.recent) >= FEWEST_TO_LEAN else None
        model = Model(taxonomy, self.suggester.settings, fitted, plan, recent, backlog)
        self._key = key
        return model

    def _fitted(self, key: str, plan: TrainingSet, progress: Progress | None) -> Fitted:
        if not plan.settled:
            return self._blank
        if stored := learning.model(self._store, key):
            with suppress(BadZipFile):  # damaged, and so made again
                return Fitted.from_bytes(stored)
        fitted = Fitted.fit(self.material(plan, progress), progress)
        if not self._trial:
            learning.keep_model(self._store, key, fitted.to_bytes())
        return fitted

    def _inputs(self, examples: Examples, progress: Progress | None = None) -> FeatureMatrix:
        ids = examples.ids.tolist()
        if len(ids) > training_set.REFIT_ALWAYS:
            return self.suggester.training_inputs(ids, progress)
        return self._examples.inputs(ids, self.suggester.versions(ids))

    def _backlog(self) -> Backlog | None:
        ids, size = learning.backlog(self._store, BACKLOG_SAMPLE)
        return (
            Backlog(self._sample.inputs(ids, self.suggester.versions(ids)), size) if ids else None
        )

    def _key_of(self, plan: TrainingSet) -> str:
        suggester, examples = self.suggester, plan.settled
        models = suggester.models if self.are_encoded(examples) else suggester.static_model
        owners = plan.owners[: examples.owners.max(initial=0) + 1]
        inputs = f"{METHOD} {suggester.taxonomy.digest} {models} {owners}"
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
