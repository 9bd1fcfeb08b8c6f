import os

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
    yield analyst
    analyst.close()


def test_the_second_process_gives_the_same_answers(desk, analyst, monkeypatch):
    expected = desk.analyst.analyse(TEXTS)
    monkeypatch.delattr(analysis.Analyst, "analyse")
    assert analyst.ask(TEXTS)() == expected


def test_the_second_process_gives_each_spelling_once(analyst):
    assert ("throws", "throw") in analyst.ask(TEXTS)().indexed.spellings
    assert analyst.ask([Text("It throws badly")])().indexed.spellings == [("badly", "bad")]


def test_the_work_is_done_here_if_the_second_process_dies(desk, analyst):
    analyst._process.kill()
    assert analyst.ask(TEXTS)().suggestions == desk.analyst.analyse(TEXTS).suggestions
