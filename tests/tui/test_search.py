import pytest

from triagedesk.tui.screens.search import SearchScreen


@pytest.fixture
def ui(desk, add, console):
    add("Certificate expired on [/etc/gateway]", "Browsers \x1b[2Jrefuse the connection.")
    add("Invoice shows the wrong total", "Rounding, perhaps.")
    document = "# TLS\n\n## Renewal\n\nRenew each certificate monthly.\n\n## Ciphers\n\nOnly AEAD."
    (desk.workspace.knowledge / "tls.md").write_text(document)
    desk.knowledge.sync()
    desk.observations.add("Alert before a certificate lapses", "A week is enough.", item_id=1)
    return console(SearchScreen)


def test_results_follow_the_typing_with_a_preview_and_a_reason(ui):
    ui.type("invo")
    assert "Rounding, perhaps." in ui.text and "words: Invoice" in ui.text
    ui.press(*["backspace"] * 4).type("browsers")
    assert "[/etc/gateway]" in ui.text and "Invoice" not in ui.text and "\x1b" not in ui.text


def test_tab_narrows_to_one_kind(ui):
    assert "3 results" in ui.type("certificate").status
    assert "1 result" in ui.press("tab", "tab").status
    assert "TLS › Renewal" in ui.text


def test_enter_typed_ahead_opens_the_whole_document_and_escape_returns(ui):
    ui.type("renew monthly\n")
    assert "knowledge/tls.md" in ui.text and "Only AEAD." in ui.text
    assert "/ renew monthly" in ui.press("escape").text


def test_an_observation_opens_with_its_origin(ui):
    ui.type("lapses\n")
    assert "A week is enough." in ui.text and "#1" in ui.text and "80%" in ui.text


def test_no_match_is_said_in_words(ui):
    assert "Nothing matches." in ui.type("zxqvw").text
    assert "nothing was found" in ui.press("enter").status
