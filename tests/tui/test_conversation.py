import pytest

from tests.notices import fire, pods
from triagedesk.storage.messages import Message
from triagedesk.tui.report import text as report

LOG = "```\n" + "\n".join(f"step {n} ok" for n in range(30)) + "\n```"


def said(count):
    return tuple(Message(f"Remark number {n}.", "colleague", key=str(n)) for n in range(count))


def test_one_key_unfolds_and_another_shows_the_raw_text(console, add):
    add("Crash", f"It **stops**.\n{LOG}")
    ui = console()
    assert "It stops." in ui.text and "30 lines" in ui.text and "│ step 3 ok" not in ui.text
    assert ". unfolds" in ui.status
    assert "│ step 3 ok" in ui.type(".").text and "unfolds" not in ui.status
    assert "It **stops**." in ui.type("\\").text


def test_it_opens_at_the_first_unread_message_with_what_changed_upstream(console, desk, add):
    def arrive(count, *labels):
        return add("Crash", "It does.", external_id="T-1", messages=said(count), labels=labels)

    arrive(20)
    desk.items.mark_read([arrive(30)])
    arrive(31, "urgent-fix")
    arrive(60, "urgent-fix")
    desk.store.execute("update messages set received_at = received_at + 60 where id > 31")
    ui = console().type("\n")
    assert "NEW 31/60" in ui.lines[3]
    assert "labelled urgent-fix" in ui.text
    assert "32/60" in ui.type("}").lines[3] + ui.type("}").lines[3]
    assert "It does." in ui.type("g").text
    assert "Remark number 59." in ui.type("G").text


def test_only_what_is_in_sight_is_parsed(console, add, monkeypatch):
    add("Crash", "It does.", messages=said(500))
    parsed, leaves = [], report.leaves
    monkeypatch.setattr(report, "leaves", lambda *given: parsed.append(1) or leaves(*given))
    assert "Remark number 499." in console().type("\nG").text
    assert len(parsed) < 30


def test_finding_unfolds_goes_through_the_messages_and_comes_round(console, add):
    add("Crash", f"It stops.\n{LOG}", messages=(*said(40), Message("STEP 29 is the last.")))
    ui = console().type("\n/step 29\n")
    assert "│ step 29 ok" in ui.text
    assert "is the last" in ui.type(">").text and "step 29 ok" not in ui.text
    assert "│ step 29 ok" in ui.type(">").text
    assert "is the last" in ui.type("<").text
    assert '"nowhere" is not in #1' in ui.type("fnowhere\n").status


def test_an_open_item_is_labelled_and_prioritised_without_leaving_it(console, desk, tickets):
    ui = console().type("j\n#export\nPlow\n")
    assert "Export gives error 500" in ui.lines[1]
    assert "low" in ui.lines[2] and "export" in ui.lines[2]


@pytest.mark.parametrize("over_ssh", [True, False])
def test_a_link_is_opened_in_the_browser_or_copied(console, add, monkeypatch, tmp_path, over_ssh):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o700)
    monkeypatch.delenv("BROWSER", raising=False)
    monkeypatch.setenv(*("SSH_CONNECTION", "1") if over_ssh else ("BROWSER", str(browser)))
    add(
        "Crash", "See [this](https://example.com/log_(1)). file:///etc", url="https://example.com/1"
    )
    ui = console().press("ctrl+o")
    assert "this item" in ui.text
    ui.press("down", "down", "enter")
    got = ui.app.clipboard if over_ssh else (tmp_path / "opened").read_text().strip()
    assert got == "https://example.com/log_(1)"


def test_an_alert_shows_what_is_happening_with_it_and_no_fingerprint(console, desk, add):
    add("Deploy of cart", "We are rolling out cart today.")
    fire(desk, *pods(2))
    ui = console().type("/kind:alert\n")
    assert "Happening together" in ui.text
    assert {item.ref for item in desk.items.list("kind:alert")} == {None}
    assert "Ready" not in ui.resize(200, 50).text
