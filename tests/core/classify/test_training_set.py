import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.classify.model import training_set
from triagedesk.core.items.taxonomy import Taxonomy
from triagedesk.storage.learning import Example

TAXONOMY = Taxonomy({}, {"a": None, "b": None}, [])


def plan(history, decided):
    examples = [Example(n, "ab"[n % 2], None, n < history) for n in range(history + decided)]
    return training_set.plan(examples, TAXONOMY, {})


@given(st.integers(0, 600), st.integers(0, 600))
def test_every_example_is_used_once_and_few_are_recent(history, decided):
    planned = plan(history, decided)
    assert [*planned.settled.ids, *planned.recent.ids] == list(range(history + decided))
    assert len(planned.recent) <= min(decided, training_set.RECENT_LEAST + training_set.REFIT_EVERY)


def test_a_large_model_is_refitted_only_now_and_then():
    assert len({len(plan(500, decided).settled) for decided in range(200)}) == 3


def test_a_limit_on_examples_costs_the_common_types_their_oldest():
    assert training_set.latest_of_each(np.array([1, 0, 0, 0, 0, 0]), 3).tolist() == [0, 4, 5]
