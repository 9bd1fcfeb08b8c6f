import numpy as np
from scipy import sparse

from triagedesk.core.classify.model.balance import Backlog, Balance
from triagedesk.core.classify.model.features import WIDTH, FeatureMatrix


def test_a_one_sided_sample_moves_a_fitted_model_far_less_than_it_moves_the_cues():
    chance = np.random.default_rng(0)
    before = chance.dirichlet([1, 1, 1], 300).astype(np.float32)
    decided = before[np.argsort(-before[:, 0])[:30]]
    features = sparse.csr_array(np.ones((300, 1), np.float32))
    features.resize(300, WIDTH)
    inputs = FeatureMatrix(features, before, before, np.zeros(300, np.intp), before[:, :0])
    moves = chance.normal(0, 0.2, before.shape).astype(np.float32)
    evidence = Backlog(inputs, 300), before, moves, decided, np.zeros(30, np.intp)
    on_cues, on_model = (
        Balance.fit(*evidence, recent=recent).applied(moves, inputs).std()
        for recent in (False, True)
    )
    assert on_model < on_cues / 2
