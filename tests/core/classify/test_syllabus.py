import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.classify import syllabus
from triagedesk.core.classify.taxonomy import Taxonomy
from triagedesk.storage.learning import Lesson

TAXONOMY = Taxonomy({}, {"a": None, "b": None}, [])


def plan(history, decided):
    lessons = [Lesson(n, "ab"[n % 2], None, n < history) for n in range(history + decided)]
    return syllabus.plan(lessons, TAXONOMY, {})


@given(st.integers(0, 600), st.integers(0, 600))
def test_every_lesson_is_used_once_and_few_are_recent(history, decided):
    planned = plan(history, decided)
    assert [*planned.settled.ids, *planned.recent.ids] == list(range(history + decided))
    assert len(planned.recent) <= min(decided, syllabus.RECENT_LEAST + syllabus.REFIT_EVERY)


def test_a_large_model_is_refitted_only_now_and_then():
    assert len({len(plan(500, decided).settled) for decided in range(200)}) == 3


def test_a_limit_on_lessons_costs_the_common_types_their_oldest():
    assert syllabus.latest_of_each(np.array([1, 0, 0, 0, 0, 0]), 3).tolist() == [0, 4, 5]
