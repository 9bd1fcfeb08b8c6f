"""Brings the suggestions of undecided items up to date with the model."""

from collections.abc import Callable, Sequence

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.classify.learner import Learner
from triagedesk.core.classify.model.model import Model
from triagedesk.core.items.lifecycle import Lifecycle
from triagedesk.storage import items, learning
from triagedesk.storage.learning import Suggested

ROWS_A_WRITE = 100
NUMBERS_A_WRITE = 400
NEW_REASONS = 0.1
"""When the confidence moves this far, the rationale is written again too."""


class Overtaken(Exception):
    """A newer decision was made, and whoever made it revises the rest."""


class Resuggestion:
    """One pass over the inbox with the model of the moment."""

    def __init__(
        self,
        lifecycle: Lifecycle,
        learner: Learner,
        edition: int | None,
        model: Model,
        spared: Callable[[], set[int]] = set,
    ) -> None:
        """With an `edition`, the pass gives way as soon as the examples have moved on from it.

        It leaves alone the items that are `spared` at the moment of writing.
        """
        self._store, self._lifecycle = lifecycle.store, lifecycle
        self._learner, self._edition, self._model = learner, edition, model
        self._spared = spared
        self.left: set[int] = set()
        """The items that it spared."""
        self.changed = 0
        """How many items have got another type or owner."""

    def touch_up(self, shown: Sequence[Suggested]) -> None:
        """Writes only what differs, from sheets that are kept between decisions."""
        versions = self._learner.suggester.versions([each.item_id for each in shown])
        waiting = {(each.item_id, versions[each.item_id]): each for each in shown}
        names = self._model.taxonomy.names
        rerouted, reasoned, confidences = [], [], {}
        for page in self._learner.backlog.pages(dict(waiting.keys())):
            verdicts = self._model.judge(page.scores(self._model))
            columns = (verdicts.owners, verdicts.confidences, verdicts.unsure)
            for key, label, owner, confidence, unsure in zip(
                page.keys, verdicts.labels.tolist(), *columns, strict=True
            ):
                if (old := waiting.get(key)) is None:
                    continue
                if old.type != names[label] or (old.owner != owner and not old.owner_is_chosen):
                    rerouted.append(old)
                elif old.unsure != unsure or abs(old.confidence - confidence) >= NEW_REASONS:
                    reasoned.append(old)
                elif old.confidence != confidence:
                    confidences[old.item_id] = confidence
        self.rewrite(rerouted + reasoned)
        for batch in batches(list(confidences.items()), NUMBERS_A_WRITE):
            with self._store.write():
                self._require_current()
                learning.set_confidences(self._store, dict(batch))

    def rewrite(self, shown: Sequence[Suggested], progress: Progress | None = None) -> None:
        """Classifies and routes each of these afresh."""
        for batch in batches(shown, ROWS_A_WRITE, progress):
            self._rewrite(batch)

    def _rewrite(self, shown: Sequence[Suggested]) -> None:
        suggester, readiness = self._learner.suggester, self._lifecycle.readiness
        batch, cue_scores = suggester.read_items([each.item_id for each in shown])
        suggestions = suggester.suggest(self._model, batch, cue_scores)
        fresh = {
            (old.item_id, old.revision): (new, readiness.completeness(text, new.type))
            for old, text, new in zip(shown, batch.texts, suggestions, strict=True)
        }
        with self._lifecycle.changing() as changes:
            self._require_current()
            self.left |= self._spared()
            for item in items.get_many(self._store, (each.item_id for each in shown)):
                key, was = (item.id, item.revision), (item.type, item.owner)
                if key in fresh and item.in_triage and item.id not in self.left:
                    changes.suggest(item, *fresh[key])
                    if was != (item.type, item.owner):
                        changes.log("resuggest", item, type=item.type, owner=item.owner)
                        self.changed += 1

    def _require_current(self) -> None:
        if self._edition not in (None, learning.edition(self._store)):
            raise Overtaken
