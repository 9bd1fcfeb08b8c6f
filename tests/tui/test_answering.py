import pytest

from triagedesk.core.operations.connect import settings_of


@pytest.fixture
def shop(github, desk):
    github.open("Checkout crashes", "It just crashes with an error.", ["bug"])
    with desk.workspace.config_path.open("a") as file:
        file.write('[replies]\nthanks = "Thanks, {author}.\\nWe will look."\n')
    desk.reload()
    desk.connecting.add(settings_of("github", github.name, url=github.url, write=True))
    return github


def test_a_reply_shows_in_the_outbox_and_goes_from_there(shop, console):
    operator = console().type("CWhich version?\n")
    assert "waiting: reply to shop#1: Which version?" in operator.text
    assert "1 to send" in operator.press("k").status
    operator.type("BS")
    assert shop.comments(1) == [("maintainer", "Which version?")]
    assert "sent       shop#1" in operator.settle().text


def test_a_saved_reply_is_shown_whole_before_it_is_sent_and_can_wait(shop, console, desk):
    operator = console().type("Q\tthanks\n")
    assert any(line.strip(" │▌▐█") == "We will look." for line in operator.lines)
    operator.type("\n")
    assert [each.text for each in (e.entry for e in desk.outbox.all())] == [
        "Thanks, reporter.\nWe will look."
    ]
    assert "waiting " in operator.type("/is:waiting\n").text


def test_an_undone_reply_comes_back_as_a_draft(shop, console, desk):
    console().type("CWhich verison?\n").type("u").type("C\t\n").type(" Sorry.\n")
    entries = [(each.entry.status, each.entry.text) for each in desk.outbox.all()]
    assert entries == [("waiting", "Which verison? Sorry."), ("cancelled", "Which verison?")]


def test_a_refused_reply_keeps_its_text(shop, console, desk):
    operator = console(size=(120, 30)).type(
        "CUse postgres://app:Zx81kQp0vLm3@db.example.org/shop\n"
    )
    assert ("key or password" in operator.status, "postgres://" in operator.text) == (True, True)
    assert desk.outbox.all() == []


def test_an_item_from_a_file_says_why_it_takes_no_reply(tickets, console):
    assert "did not come by a connection" in console().type("C").status


def test_the_label_key_adds_one_and_takes_one_off(shop, console, desk):
    console().type("#area/s\n").type("#bug\n")
    assert desk.items.get(1).labels == ("area/search",)
    assert [each.what for each in desk.outbox.all()] == ["labels: +area/search", "labels: -bug"]


def test_a_failed_sync_is_shown_with_its_connection(shop, console):
    shop.fail("GET", 503, times=99)
    operator = console().press("ctrl+r")
    assert "503" in operator.text
    assert "503 Played fault" in operator.type("B").text
