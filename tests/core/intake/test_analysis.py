import os
import time

import numpy as np
import pytest

from triagedesk.core.intake import analysis
from triagedesk.core.intake.analysis import AnalysisProcess
from triagedesk.storage.texts import Text

pytestmark = pytest.mark.skipif(os.cpu_count() == 1, reason="one core gets no second process")

TEXTS = [Text("Crash on save", "It throws an error."), Text("Утечка пароля"), Text("")]


@pytest.fixture
def analyst(desk):
    analyst = AnalysisProcess(desk.analyst, desk._remote)
    analyst.start()
    while analyst._process and not analyst._ready:
        analyst.ask([])()
        time.sleep(0.05)
    yield analyst
    analyst.close()


def test_the_second_process_gives_the_same_answers(desk, analyst, monkeypatch):
    expected = desk.analyst.analyse(TEXTS)
    monkeypatch.delattr(analysis.Analyst, "analyse")
    answer = analyst.ask(TEXTS)()
    assert (answer.suggestions, answer.completeness) == (
        expected.suggestions,
        expected.completeness,
    )
    assert np.array_equal(answer.vectors, expected.vectors)


def test_the_work_is_done_here_if_the_second_process_dies(desk, analyst):
    analyst._process.kill()
    assert analyst.ask(TEXTS)().suggestions == desk.analyst.analyse(TEXTS).suggestions
