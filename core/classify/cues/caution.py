"""Notices an item that may be of a type with `warning_signs`, however plainly it is of another.

"Why can I see another company's invoices?" is a question by every cue, and would wait with the
others. So this looks at the one type's evidence alone, and leaves the contest between types aside.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from triagedesk.core.classify.arrays import Floats
from triagedesk.core.classify.cues.centred_vectors import CentredVectors
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.config.profile import ItemType
from triagedesk.core.memory.embedding import unit
from triagedesk.storage.texts import Text

LIKENESS = 4.0
"""The weight of reading like the signs, against that of the type's cues."""
POSSIBLE, PLAUSIBLE = 0.3, 1.0
"""About one ordinary title in five passes the first, and one in fifty the second."""


class Concern(NamedTuple):
    label: int
    strength: float


class Caution:
    def __init__(
        self, types: Sequence[ItemType], centred: CentredVectors, encoded: Mapping[str, Floats]
    ) -> None:
        self._static, self._encoded = {}, {}
        for label, each in enumerate(types):
            if each.warning_signs:
                others = [text for other in types if other is not each for text in other.examples]
                signs, harmless = (
                    [*each.examples, *each.warning_signs],
                    [*others, *each.false_alarms],
                )
                texts = [*signs, *harmless]
                self._static[label] = _contrast(centred.of(list(map(Text, texts))), len(signs))
                if all(text in encoded for text in texts):
                    rows = np.array([encoded[text] for text in texts])
                    self._encoded[label] = _contrast(rows, len(signs))

    def concerns(self, batch: TextBatch, totals: Floats) -> dict[int, Concern]:
        """The greatest of each row. `totals` has the weight of each type's cues in each item."""
        found, focus, highest = {}, batch.focus[:, 0], np.full(len(batch), -np.inf)
        for label, contrast in self._static.items():
            likeness = batch.vectors @ contrast
            if label in self._encoded and (read := batch.encodings.any(axis=1)).any():
                likeness[read] = batch.encodings[read] @ self._encoded[label]
            # Everyday words around a cue do not make it harmless.
            strengths = totals[:, label] + LIKENESS * likeness.clip(0) * focus**0.5
            for row in np.flatnonzero(strengths > highest).tolist():
                found[row] = Concern(label, float(strengths[row]))
            highest = np.maximum(highest, strengths)
        return found


def _contrast(rows: Floats, signs: int) -> Floats:
    """The direction from the harmless sentences to the signs, which are the first rows."""
    harmless = rows[signs:].sum(axis=0) / max(1, len(rows) - signs)
    contrast: Floats = unit(rows[:signs].mean(axis=0, keepdims=True) - harmless)[0]
    return contrast
