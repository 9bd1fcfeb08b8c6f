"""Notices an item that may be of a type with `warning_signs`, however plainly it is of another.

"Why can I see another company's invoices?" is a question by every cue, and would be of low risk.
So this looks at the one type's evidence alone, and leaves the contest between the types aside.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triagedesk.core.classify.arrays import Floats
from triagedesk.core.classify.cues.centred_vectors import CentredVectors
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.config.profile import ItemType
from triagedesk.core.config.tables import Risk
from triagedesk.storage.texts import Text

LIKE, UNLIKE = 4.0, 2.0
"""The weights of closeness to the type's nearest example, and to the nearest harmless one."""
POSSIBLE, PLAUSIBLE = 0.6, 1.0
"""Less concern is too common to warn of. It only keeps a guess from passing for low risk."""


class Warned(NamedTuple):
    label: int
    least_risk: Risk
    faint: bool


class Caution:
    def __init__(self, types: Sequence[ItemType], centred: CentredVectors) -> None:
        self._examples = {}
        for label, each in enumerate(types):
            if each.warning_signs:
                others = [text for other in types if other is not each for text in other.examples]
                sides = [*each.examples, *each.warning_signs], [*others, *each.false_alarms]
                self._examples[label] = [centred.of(list(map(Text, side))) for side in sides]

    def warnings(self, batch: TextBatch, totals: Floats) -> dict[int, Warned]:
        """By row. `totals` has the weight of each type's cues in each item."""
        found, focus, highest = {}, batch.focus[:, 0], np.zeros(len(batch))
        for label, sides in self._examples.items():
            like, unlike = ((batch.vectors @ side.T).max(axis=1, initial=0) for side in sides)
            # A long text has a word such as "token" in it somewhere.
            concern = totals[:, label] * focus**0.25 + (LIKE * like - UNLIKE * unlike) * focus
            for row in np.flatnonzero(concern > highest).tolist():
                risk: Risk = "high" if concern[row] >= PLAUSIBLE else "medium"
                found[row] = Warned(label, risk, faint=bool(concern[row] < POSSIBLE))
            highest = np.maximum(highest, concern)
        return found
