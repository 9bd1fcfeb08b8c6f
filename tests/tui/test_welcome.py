import pytest

from tests.tui.terminal import COMMAND, Terminal


@pytest.fixture
def bare(tmp_path, monkeypatch):
    (folder := tmp_path / "bare").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("TRIAGEDESK_WORKSPACE", raising=False)
    with Terminal([COMMAND], XDG_STATE_HOME=str(tmp_path)) as terminal:
        terminal.expect("Which")
        yield terminal, folder


def test_with_no_workspace_it_makes_one_and_says_what_to_do_next(bare):
    terminal, folder = bare
    terminal.send("n\n")
    terminal.expect("triagedesk connect github")
    assert (folder / "triagedesk.toml").exists()


def test_a_wrong_target_is_refused_and_leaves_nothing_behind(bare):
    terminal, folder = bare
    terminal.send("c\ngithub\nno-slash\n")
    assert terminal.finish() == 2
    assert b"OWNER/REPO" in terminal.output.partition(b"error:")[2]
    assert not any(folder.iterdir())


def test_the_demo_has_a_conversation_a_storm_a_trend_and_finished_work(console, desk):
    desk.demo.fill()
    ui = console(size=(120, 35))
    assert "6 alerts, by pod" in ui.text and "similar (t)" in ui.status
    assert "NEW" in ui.press("tab").text and "labelled regression" in ui.text
    assert "e shows the evidence" in ui.type("vfinished\n").text
