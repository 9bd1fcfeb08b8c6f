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
