import pytest
from rich.cells import cell_len

from triagedesk.core.readers.records import Attachment
from triagedesk.storage.messages import Message
from triagedesk.tui.triage import listing

HOSTILE = (
    "[/etc/hosts] [bold]x[/] \x1b[2J\x1b]52;c;aGk=\x07 \x9b31m \u202eevil {} $accent [@click=quit]"
)


@pytest.fixture
def alike(desk, add):
    """Four items that are related, of which the first is listed first."""
    for place in ("cart", "basket", "order", "payment"):
        add(f"Checkout crashes on the {place} page", f"The {place} page crashes with an exception.")
    desk.store.execute("update items set likely_duplicate = null")


def test_the_detail_shows_the_text_the_reasons_and_what_is_related(console, desk, alike):
    ui = console(size=(200, 50))
    shown = ui.text
    assert "The cart page crashes" in shown
    assert desk.items.get(1).rationale[:30] in shown
    assert all(part in shown for part in ("Related", "#4"))
    hidden = ("Chain", "Stage", "validated", "History")
    assert not any(part in shown for part in hidden)
    assert all(part in ui.type("i" * ("History" not in ui.text)).text for part in hidden)


def test_an_open_item_scrolls_and_decisions_lead_to_the_next(console, add, tickets, status_of):
    add("Outage: the site is down", "\n".join(f"outage line {n}" for n in range(5000)))
    ui = console().type("\n")
    assert "line 4999" not in ui.text
    assert "line 4999" in ui.type(".G").text + ui.press("pageup").text
    assert "The cart page crashes" in ui.type("r").text
    assert "The cart page" not in ui.type("J").text
    assert "2 of 4" in ui.press("escape").status


def test_a_related_item_opens_over_the_list_and_can_be_decided(console, tickets, status_of):
    ui = console().type("l3\n")
    assert "Uploading a picture" in ui.text
    ui.type("r").press("escape")
    assert status_of()[2] == "rejected"
    assert "1 of 3" in ui.status


def test_attachments_are_saved_inside_the_chosen_folder(console, add, tmp_path):
    add("Logs", attachments=(Attachment("../trace.log", "text/plain", b"boom"),))
    ui = console(size=(160, 40))
    assert "../trace.log" in ui.text
    ui.type(f"w{tmp_path}/saved\n")
    assert [path.read_bytes() for path in (tmp_path / "saved").iterdir()] == [b"boom"]


def test_copying_takes_the_line_or_the_text(console, tickets):
    ui = console()
    assert ui.type("y").app.clipboard == "T-1 Checkout crashes with a null pointer"
    assert ui.type("Y").app.clipboard.endswith("an exception on submit.")


@pytest.mark.parametrize("keys", ["", "\n", ".", "\\", "i", "c", "n", "W", "l1"])
def test_item_text_is_neither_markup_nor_control_sequences(console, add, keys):
    add(HOSTILE, HOSTILE, author=HOSTILE, labels=(HOSTILE,), fields={HOSTILE: HOSTILE})
    shown = console(size=(160, 40)).type(keys).text
    assert "[/etc/hosts] [bold]x[/]" in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e")


def test_columns_stay_straight_with_wide_characters(console, add):
    for title in ("plain", "日本語の題名" * 20, "👨‍👩‍👧 family ❤️ 👍🏽", "é" + "e\u0301" * 90):
        add(title)
    rows = console().lines[1:5]
    assert len({cell_len(row[: row.rindex("now")]) for row in rows}) == 1
    assert "\u200d" not in "".join(rows)


def test_any_size_is_survived_with_a_dialog_open(console, desk, tickets):
    ui = console().type("jc")
    for size in ((1, 1), (200, 50), (12, 4), (300, 3), (3, 80), (80, 24)):
        ui.resize(*size)
    ui.type("ops\n")
    assert desk.items.get(2).type == "ops"


def test_a_closing_note_comes_back_as_an_observation_on_a_like_item(console, desk, add):
    old = add("Backup fails on db-01 with a full disk", "The nightly backup fills the disk.")
    desk.decisions.done([old], "Pruned the old snapshots first")
    add("Backup fails on db-01, disk is full again", "The nightly backup fills the disk.")
    shown = console(size=(200, 50)).text
    assert "Pruned the old snapshots" in shown.partition("Observations")[2].partition("Related")[0]


def test_a_related_document_opens(console, desk, add):
    (desk.workspace.knowledge / "backups.md").write_text("# Backup runbook\n\nPrune the snapshots.")
    desk.knowledge.sync()
    add("Backup snapshots need a prune", "See the backup runbook.")
    assert "Prune the snapshots." in console().type("l\n").text


def test_closing_a_screen_while_it_is_still_loading_is_harmless(console, tickets):
    ui = console().press(*["l", "3", "enter", "escape"] * 5, "j")
    assert ui.status.endswith("2 of 4")


@pytest.mark.parametrize("keys", ["", "\n"])
def test_a_click_opens_a_related_item(console, alike, keys):
    ui = console(size=(200, 50)).type(keys).click("#4 ")
    assert "Item  #4" in ui.lines[0]
    assert "1 of 4" in ui.press("escape").status


def test_a_click_on_a_related_item_leaves_an_open_prompt_alone(console, alike):
    assert "half a note" in console(size=(200, 50)).type("nhalf a note").click("#4 ").text


def test_readiness_is_said_in_words_once_a_role_is_bound(console, desk, add):
    add("Crash")
    ui = console(size=(200, 50))
    assert "Worth asking" in ui.text
    assert "Readiness" not in ui.text and "e evidence" not in ui.text
    with desk.workspace.config_path.open("a") as config:
        config.write('[roles.writer]\ncommand = ["true"]\n')
    desk.reload()
    ui = console(size=(200, 50))
    assert "e evidence" in ui.text
    for shown in (ui.text, ui.type("b").text):
        assert "Needs information (" in shown
        assert "threshold" not in shown


def test_columns_leave_the_title_all_the_room_they_do_not_need(console, add):
    title = "The export crashes with an exception on its second page"
    add(title, "A regression with a stack trace.", external_id="SHOP-7", author="support")
    ui = console().type("p")
    assert title in ui.lines[1]
    assert ui.resize(200, 50).lines[1].endswith("SHOP-7 bug debugger tests support now")


def test_only_a_choice_that_was_cut_short_ends_in_an_ellipsis(console, add, tickets):
    add("Checkout crashes with a null pointer " + "again and " * 20, "The cart page crashes.")
    choices = [line for line in console().type("jl").lines if "│" in line]
    assert sum("…" in line for line in choices) == 1


def test_a_mail_shows_its_age_and_sender_instead_of_its_message_id(console, add):
    add("Hello", external_id="4F79B73C.9030506@example.com", kind="mail", author="support")
    assert "#1 · support · just now" in console().text


def test_columns_widen_for_the_rows_that_scrolling_brings_in(console, desk, add, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 4)
    for number in range(1, 13):
        add(f"Ticket {number}")
    desk.store.execute("update items set type = iif(id = 12, 'architecture', 'bug')")
    assert "architecture" in console(size=(100, 24)).type("p/sort:id\nG").lines[13]


def test_news_comes_first_and_is_read_by_opening_or_by_a_key(console, desk, add):
    for title in ("Cart crashes", "Login fails"):
        add(title, "It does.", external_id=title[:4], messages=())
        said = (Message("Same here", "colleague"), Message(f"{title} on Safari too", "reporter"))
        add(title, "It does.", external_id=title[:4], messages=said)
    ui = console(size=(100, 40)).type("9")
    assert "unread 2" in ui.lines[0]
    assert "Login fails on Safari too" in ui.text
    assert desk.items.ids("is:unread sort:id") == [1, 2]
    assert "colleague NEW 1/2" in ui.type("\n").text
    assert desk.items.ids("is:unread") == [1]
    ui.press("escape").type("jU")
    assert not desk.items.ids("is:unread")


def test_a_credential_is_shown_only_when_it_is_asked_for(console, add):
    add("Login fails", "My password is Summer2024")
    ui = console()
    assert "1 credential redacted" in ui.text and "Summer2024" not in ui.text
    assert "Summer2024" in ui.type(":").type("reveal secrets\n").text
