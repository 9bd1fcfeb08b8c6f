import numpy as np
import pytest

from triagedesk.core.classify.model.calibration import Calibration

TYPES = 40


def scored(chance, count, lead):
    labels = chance.integers(TYPES, size=count)
    scores = chance.normal(0, 0.2, (count, TYPES)).astype(np.float32)
    scores[np.arange(count), labels] += lead
    return scores, labels


@pytest.mark.parametrize("seed", range(3))
def test_sure_guesses_among_many_hard_types_are_still_right_after_some_drift(seed):
    chance = np.random.default_rng(seed)
    calibration = Calibration.fit(*scored(chance, 600, lead=0.4))
    scores, labels = scored(chance, 20_000, lead=0.33)
    odds = calibration.odds(scores)
    sure = odds.max(axis=1) >= 0.8
    assert sure.sum() > 50
    assert np.mean(odds.argmax(axis=1)[sure] == labels[sure]) >= 0.8
