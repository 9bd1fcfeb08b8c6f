"""Suggests a type and an owner for each item."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from triagedesk.core.classify.suggestion import Suggestion
from triagedesk.core.profile import ItemType
from triagedesk.storage import texts as stored_texts
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from triagedesk.core.desk import Desk


class Classifier:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def types(self) -> dict[str, ItemType]:
        return self._desk.profile.types

    def classify(
        self, texts: Sequence[Text], vectors: NDArray[np.float32] | None
    ) -> list[Suggestion]:
        return [self._suggest(text) for text in texts]

    def alternatives(self, item_id: int) -> list[tuple[str, float]]:
        return self._rank(self._found(stored_texts.get_many(self._desk.store, [item_id])[item_id]))

    def refresh(self) -> int:
        """How many suggestions changed. Cues do not move with decisions, so none do."""
        return 0

    def _found(self, text: Text) -> dict[str, list[str]]:
        words = f"{text.file_name} {text.title} {text.body[:4000]}".lower()
        return {
            name: [cue for cue in each.cues if re.search(rf"\b{re.escape(cue.lower())}", words)]
            for name, each in self.types().items()
        }

    def _rank(self, found: dict[str, list[str]]) -> list[tuple[str, float]]:
        odds = {name: math.exp(3 * len(cues)) for name, cues in found.items()}
        total = sum(odds.values())
        return sorted(((name, each / total) for name, each in odds.items()), key=lambda x: -x[1])

    def _suggest(self, text: Text) -> Suggestion:
        found = self._found(text)
        name, confidence = self._rank(found)[0]
        unsure = confidence < self._desk.config.classifier.unsure_below
        rationale = f"cues: {', '.join(found[name])}" if found[name] else "no cue matched"
        return Suggestion(name, self.types()[name].owner, confidence, unsure, rationale)
