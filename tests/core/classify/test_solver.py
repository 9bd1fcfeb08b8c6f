import numpy as np
from scipy import sparse

from triagedesk.core.classify.model import solver


def test_a_single_correction_is_always_learned_whatever_the_scores_before_it():
    chance = np.random.default_rng(0)
    for _ in range(300):
        prior = chance.normal(-0.02, 0.005, (1, 12)).astype(np.float32)
        prior[0, 0] = chance.uniform(0.6, 1)
        item = sparse.csr_array(np.array([[chance.uniform(1.5, 2.5)]], np.float32))
        weights = solver.solve(item, np.ones(1, np.float32), np.array([5]), prior, penalty=1)
        assert (prior + item @ weights).argmax() == 5
