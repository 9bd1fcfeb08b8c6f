"""Suggests a type and an owner for each item, and learns from what people decide.

Naming the types costs little. The numerical modules are imported only once an item is classified.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.config.profile import ItemType
from triagedesk.core.items.suggestion import Suggestion
from triagedesk.core.items.taxonomy import Taxonomy
from triagedesk.storage import encodings, events, learning
from triagedesk.storage.driver import Store
from triagedesk.storage.learning import Suggested
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.classify.arrays import Floats
    from triagedesk.core.classify.learner import Learner
    from triagedesk.core.config.schema import Config
    from triagedesk.core.items.lifecycle import Lifecycle
    from triagedesk.core.items.taxonomy import Types
    from triagedesk.core.memory.embedding import Embedder
    from triagedesk.core.memory.index import Index
    from triagedesk.core.memory.search import Memory
    from triagedesk.core.workspace.worker import BackgroundWorker


SUGGESTED_BY = "suggested_by"
"""A fact: the taxonomy and the settings that the inbox's suggestions are from."""
ENCODED_BY = "suggested_by_encoder"
"""A fact: how far the encoder had come with the examples when it last revised the inbox."""
NEIGHBOURS, CENTRES = 200, 20
"""Past `refresh_limit`, so many items are revised around each of so many decisions."""


@dataclass
class Classifier:
    _store: Store
    _config: Config
    _types: Types
    _lifecycle: Lifecycle
    _embedder: Embedder
    _index: Index
    _memory: Memory
    _worker: BackgroundWorker
    _reload: Callable[[], None]

    def __post_init__(self) -> None:
        self._learner: Learner | None = None
        self._encoded_by: str | None = None
        self._making, self._refreshing = threading.Lock(), threading.Lock()

    def types(self) -> dict[str, ItemType]:
        return self._types.all()

    def learner(self) -> Learner:
        from triagedesk.core.classify.suggester import models_of

        with self._making:
            taxonomy, known = self._types.taxonomy(), self._learner
            encoded_by = self._store.fact(ENCODED_BY)
            if (
                known is None
                or encoded_by != self._encoded_by
                or known.suggester.taxonomy is not taxonomy
                or known.suggester.models != models_of(self._embedder, self._index.encodings)
            ):
                known = self._learner = self.new_learner(taxonomy)
                self._encoded_by = encoded_by
                if self._store.fact(SUGGESTED_BY) is None:
                    self._store.set_fact(SUGGESTED_BY, self._basis())
            return known

    def new_learner(self, taxonomy: Taxonomy, *, trial: bool = False) -> Learner:
        from triagedesk.core.classify.learner import Learner
        from triagedesk.core.classify.suggester import Suggester

        suggester = Suggester(
            self._store, self._config.classifier, self._embedder, self._index.encodings, taxonomy
        )
        return Learner(self._store, suggester, trial=trial)

    def classify(
        self, texts: Sequence[Text], vectors: Floats | None = None, *, learn: bool = True
    ) -> list[Suggestion]:
        """Without `learn`, decisions made since the last model are not waited for."""
        if not texts:
            return []
        learner = self.learner()
        model = learner.model(learn=learn or not learner.has_model)
        return learner.suggester.suggest(model, *learner.suggester.read(texts, vectors))

    def alternatives(self, item_id: int) -> list[tuple[str, float]]:
        """Every type with its probability, the suggestion first. Never waits for a refresh."""
        learner = self.learner()
        is_stale = learner.has_model and (self._refreshing.locked() or self._is_being_learned())
        suggester, model = learner.suggester, learner.model(learn=not is_stale)
        odds = suggester.judge(model, *suggester.read_items([item_id])).odds[0]
        order = (-odds * model.risk_weights).argsort(kind="stable")
        return [(suggester.taxonomy.names[label], float(odds[label])) for label in order]

    def refresh(self, progress: Progress | None = None, *, thorough: bool = False) -> int:
        """Learns what has been decided or undone, and counts the suggestions that this changed.

        A thorough refresh, as after any change of profile, goes past `refresh_limit`.
        """
        store = self._store
        with self._refreshing:
            self.follow_basis()
            after, edition, basis = events.latest_id(store), learning.edition(store), self._basis()
            thorough = thorough or store.fact(SUGGESTED_BY) not in (None, basis)
            if not thorough and not learning.is_behind(store):
                return 0
            from triagedesk.core.classify.resuggest import Overtaken, Resuggestion

            shown = learning.undecided(store) if thorough else self._within_reach()
            learner = self.learner()
            model = learner.model(progress)
            resuggestion = Resuggestion(
                self._lifecycle, learner, None if thorough else edition, model
            )
            try:
                if thorough:
                    resuggestion.rewrite(shown, progress)
                else:
                    resuggestion.touch_up(shown)
            except Overtaken:
                return resuggestion.changed
            with store.write():
                store.set_fact(SUGGESTED_BY, basis)
                learning.note_suggested(store, edition, after)
            return resuggestion.changed

    def follow_basis(self) -> None:
        """If the suggestions are from another profile, it may be this process that is behind."""
        if self._store.fact(SUGGESTED_BY) not in (None, self._basis()):
            self._reload()
            self._learner = None

    def prepare(self) -> None:
        """Reads ahead what a refresh needs, so that the first correction is as quick as any."""
        with self._refreshing:
            limit = self._config.classifier.refresh_limit
            ids = [each.item_id for each in learning.undecided(self._store, limit)]
            self.learner().read_ahead(ids)
            if ids and len(ids) == limit:
                self._memory.around(ids[0], NEIGHBOURS)

    def follow_encoder(self, watched: Callable[[], set[int]], limit: int) -> bool:
        """Suggests afresh some items that have been encoded, unless a cursor is on them.

        False if there are none.
        """
        from triagedesk.core.classify.resuggest import Overtaken, Resuggestion

        store, learner = self._store, self.learner()
        state = f"{learner.suggester.models} {learner.are_encoded(learner.plan().settled)}"
        if store.fact(ENCODED_BY) != state:
            for batch in batches([each.item_id for each in learning.undecided(store)], 10 * limit):
                with store.write():
                    encodings.set_suggested(store, batch, False)
            store.set_fact(ENCODED_BY, state)
        if not (ids := encodings.unsuggested(store, watched(), limit)):
            return False
        done = set(ids)
        if shown := learning.unreviewed_among(store, ids):
            edition, learner = learning.edition(store), self.learner()
            resuggestion = Resuggestion(self._lifecycle, learner, edition, learner.model(), watched)
            try:
                resuggestion.rewrite(shown)
            except Overtaken:
                return True
            done -= resuggestion.left
        with store.write():
            encodings.set_suggested(store, done)
        return True

    def forget(self, item_id: int) -> None:
        """The stored model is made from items' words, so it goes, and is fitted again."""
        learning.drop_model(self._store)
        self._learner = None

    def check(self) -> list[str]:
        types = self.types()
        strays = {each.type for each in learning.undecided(self._store)}.difference(types)
        return [
            f'items in the inbox are suggested as "{name}", which the profile does not have; '
            "run `triagedesk feedback relearn`"
            for name in sorted(strays)
        ]

    def rebuild(self, progress: Progress | None = None) -> None:
        self.relearn(progress)

    def relearn(self, progress: Progress | None = None) -> int:
        with self._store.write():
            learning.drop_model(self._store)
        self._learner = None
        return self.refresh(progress, thorough=True)

    def _is_being_learned(self) -> bool:
        return learning.is_behind(self._store) and self._worker.is_running()

    def _basis(self) -> str:
        config = self._config
        settings = (config.classifier.unsure_below, config.classifier.label_hints)
        models = (config.memory.model, config.memory.has_encoder)
        return f"{self._types.taxonomy().digest} {models} {settings}"

    def _within_reach(self) -> list[Suggested]:
        """The top of the inbox, and further down the items most like those just decided."""
        store, limit = self._store, self._config.classifier.refresh_limit
        shown = learning.undecided(store, limit)
        if limit and len(shown) == limit:
            taught = learning.newly_taught(store, CENTRES)
            further = {other for each in taught for other in self._memory.around(each, NEIGHBOURS)}
            further.difference_update(each.item_id for each in shown)
            shown += learning.undecided_among(store, further)
        return shown
