"""Suggests a type and an owner for each item, and learns from what people decide.

Naming the types costs little. The numerical modules are imported only once an item is classified.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from triagedesk.core.classify.suggestion import Suggestion
from triagedesk.core.classify.taxonomy import Taxonomy
from triagedesk.core.profile import ItemType
from triagedesk.core.progress import Progress
from triagedesk.storage import learning
from triagedesk.storage.learning import CueChange, Suggested
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.classify.learner import Learner
    from triagedesk.core.classify.words import Floats
    from triagedesk.core.desk import Desk


SUGGESTED_BY, SUGGESTED_AT = "suggested_by", "suggested_at"
"""Facts: the taxonomy, and the edition of the lessons, that the inbox's suggestions are from."""
NEIGHBOURS = 200


class Classifier:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._taxonomy: tuple[object, Taxonomy] | None = None
        self._learner: Learner | None = None
        self._making, self._refreshing = threading.Lock(), threading.Lock()

    def types(self) -> dict[str, ItemType]:
        return self.taxonomy().types

    def taxonomy(self, *further: CueChange) -> Taxonomy:
        store, declared = self._desk.store, self._desk.profile.types
        taught, changes = learning.taught_types(store), learning.cue_changes(store)
        if further:
            return Taxonomy(declared, taught, [*changes, *further])
        known, parts = self._taxonomy, (declared, taught, changes)
        if known is None or known[0] != parts:
            known = self._taxonomy = parts, Taxonomy(*parts)
        return known[1]

    def learner(self) -> Learner:
        from triagedesk.core.classify.learner import Learner

        with self._making:
            taxonomy, known = self.taxonomy(), self._learner
            if (
                known is None
                or known.suggester.taxonomy is not taxonomy
                or known.suggester.embedder_name != self._desk.embedder.name
            ):
                known = self._learner = Learner(self._desk, taxonomy)
                if self._desk.store.fact(SUGGESTED_BY) is None:
                    self._desk.store.set_fact(SUGGESTED_BY, self._basis())
            return known

    def classify(
        self, texts: Sequence[Text], vectors: Floats | None = None, *, learn: bool = True
    ) -> list[Suggestion]:
        """Without `learn`, decisions made since the last model are not waited for."""
        if not texts:
            return []
        learner = self.learner()
        model = learner.model(learn=learn or not learner.has_model)
        return learner.suggester.suggest(model, texts, vectors)

    def alternatives(self, item_id: int) -> list[tuple[str, float]]:
        """Every type with its probability, the suggestion first. Never waits for a refresh."""
        learner = self.learner()
        suggester, model = learner.suggester, learner.model(learn=not self._refreshing.locked())
        odds = suggester.judge(model, *suggester.read(suggester.texts([item_id]))).odds[0]
        order = (-odds * model.wariness).argsort(kind="stable")
        return [(suggester.taxonomy.names[label], float(odds[label])) for label in order]

    def refresh(self, progress: Progress | None = None, *, thorough: bool = False) -> int:
        """Learns what has been decided or undone, and counts the suggestions that this changed.

        A thorough refresh, as after any change of profile, goes past `refresh_limit`.
        """
        store = self._desk.store
        with self._refreshing:
            if store.fact(SUGGESTED_BY) not in (None, self._basis()):
                self._desk.reload()  # it may be this process that is behind
            edition, basis = learning.edition(store), self._basis()
            thorough = thorough or store.fact(SUGGESTED_BY) not in (None, basis)
            if not thorough and int(store.fact(SUGGESTED_AT) or 0) == edition:
                return 0
            from triagedesk.core.classify.revising import Overtaken, Revision

            shown = learning.undecided(store) if thorough else self._within_reach()
            learner = self.learner()
            model = learner.model(progress)
            revision = Revision(self._desk, learner, None if thorough else edition, model)
            try:
                if thorough:
                    revision.rewrite(shown, progress)
                else:
                    revision.touch_up(shown)
            except Overtaken:
                return revision.changed
            with store.write():
                store.set_fact(SUGGESTED_BY, basis)
                store.set_fact(SUGGESTED_AT, str(edition))
            return revision.changed

    def forget(self, item_id: int) -> None:
        """The stored model is made from items' words, so it goes, and is fitted again."""
        learning.drop_model(self._desk.store)
        self._learner = None

    def check(self) -> list[str]:
        types = self.types()
        strays = {each.type for each in learning.undecided(self._desk.store)}.difference(types)
        return [
            f'items in the inbox are suggested as "{name}", which the profile does not have; '
            "run `triagedesk feedback relearn`"
            for name in sorted(strays)
        ]

    def rebuild(self, progress: Progress | None = None) -> None:
        self.relearn(progress)

    def relearn(self, progress: Progress | None = None) -> int:
        with self._desk.store.write():
            learning.drop_model(self._desk.store)
        self._learner = None
        return self.refresh(progress, thorough=True)

    def _basis(self) -> str:
        config = self._desk.config
        settings = (config.classifier.unsure_below, config.classifier.label_hints)
        return f"{self.taxonomy().digest} {config.memory.model} {settings}"

    def _within_reach(self) -> list[Suggested]:
        """The top of the inbox, and further down the items most like the one just decided."""
        store, limit = self._desk.store, self._desk.config.classifier.refresh_limit
        shown = learning.undecided(store, limit)
        if limit and len(shown) == limit and (latest := learning.last_taught(store)):
            further = self._desk.memory.around(latest, NEIGHBOURS)
            further.difference_update(each.item_id for each in shown)
            shown += learning.undecided_among(store, further)
        return shown
