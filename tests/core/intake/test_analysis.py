import os

import pytest

from triagedesk.core.intake import analysis, feed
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


def test_a_large_import_is_read_ahead_and_written_in_order(desk, monkeypatch, tmp_path):
    monkeypatch.setattr(feed, "LARGE", 0)
    monkeypatch.setattr(feed, "BATCH_RECORDS", 4)
    rows = "".join(f"OPS-{n},Export {n} crashes\n" for n in range(150))
    (tmp_path / "a.csv").write_text(f"id,title\n{rows}")
    (tmp_path / "b.csv").write_text("id,title,status\nOPS-149,Export 149 crashes,closed\n")

    tally = desk.intake.add([tmp_path / "a.csv", tmp_path / "b.csv"])

    assert (tally.added, tally.updated) == (150, 1)
    assert [desk.items.get(f"OPS-{n}").id for n in range(150)] == [*range(1, 151)]
    assert desk.store.column("select status from files") == ["read", "read"]
    assert desk.memory.search("crashs 77")[0].id == 78
