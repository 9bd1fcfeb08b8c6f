from dataclasses import replace
from datetime import datetime

import pytest

from triagedesk.core.memory import duplicates
from triagedesk.core.readers.records import Record

BODY = "After resetting the password, signing in returns HTTP 500 from the session service."


def marks(desk):
    return {i.id: i.likely_duplicate for i in desk.items.list("is:any") if i.likely_duplicate}


def filler(count):
    return [Record(f"Renew certificate {n}", external_id=f"F-{n}") for n in range(count)]


def test_a_reworded_report_is_marked_but_stays_open(desk, add, tickets):
    first = add("Login fails after a password reset", BODY)
    second = add("Error on login after resetting password", f"Same here. {BODY}")
    assert marks(desk) == {second.id: first.id}
    assert second.status == "inbox"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Disk full on web-01", "Disk full on web-02"),
        ("Upgrade the parser to 2.3.1", "Upgrade the parser to 2.3.2"),
        ("Remove dead code from billing", "Remove dead code from search"),
        ("Retry uploads that time out", "Do not retry uploads that time out"),
    ],
)
def test_siblings_are_related_but_not_marked(desk, add, one, other):
    first, second = add(one, BODY), add(other, BODY)
    assert desk.memory.related(second.id)[0].id == first.id
    assert marks(desk) == {}


def test_siblings_are_not_marked_even_when_one_body_names_both(desk, add):
    for module in ("billing", "search"):
        add(f"Remove dead code from {module}", "Both billing and search have unused classes.")
    assert marks(desk) == {}


def test_one_title_over_different_bodies_is_not_marked(desk, add):
    add("Question", "Where do I download last year's invoices and change the billing address?")
    add("Question", "Does the mobile app support offline maps when hiking abroad?")
    assert marks(desk) == {}


def test_a_bulk_import_marks_the_later_report_whatever_the_row_order(desk):
    later = Record("Login fails after password reset today", BODY, created_at=datetime(2024, 1, 2))
    earlier = Record("Login fails after password reset", BODY, created_at=datetime(2024, 1, 1))
    ids = desk.intake.take([later, *filler(40), earlier])
    assert marks(desk) == {ids[0]: ids[-1]}


def test_a_bulk_import_finds_an_equal_title_beyond_its_window(desk, add, monkeypatch):
    monkeypatch.setattr(duplicates, "WINDOW", 5)
    first = add("Login fails after a password reset", BODY)
    desk.intake.take(filler(30))
    ids = desk.intake.take([Record(first.title, BODY, external_id="again"), *filler(70)])
    assert marks(desk) == {ids[0]: first.id}


def test_a_flood_of_one_report_is_marked_despite_its_request_numbers(desk):
    flood = [Record("Login fails", f"Request {n}. {BODY}", external_id=str(n)) for n in range(600)]
    desk.intake.take(flood)
    assert len(marks(desk)) == 599


def test_a_mark_goes_when_the_item_is_rewritten(desk, add):
    add("Login fails after a password reset", BODY)
    assert add("Login fails after a password reset", BODY, external_id="B").likely_duplicate
    add("Add a dark theme", "For the night shift.", external_id="B")
    assert marks(desk) == {}


def test_a_dismissed_mark_does_not_come_back(desk, add):
    add("Login fails after a password reset", BODY)
    second = add("Login fails after a password reset", BODY)
    assert marks(desk)
    desk.index.dismiss(second.id)
    desk.index.rebuild()
    assert marks(desk) == {}


def test_the_encoder_marks_a_report_in_other_words_and_gives_its_chance(desk, add, tickets):
    first = add(
        "Cannot log in after resetting my password", "The login page rejects the new password."
    )
    second = add("New password rejected at sign-in", "I reset my password and now cannot log in.")
    assert marks(desk) == {}
    desk.background.finish()
    assert marks(desk) == {second.id: first.id}
    assert 0.5 <= desk.pages.of(second.id).duplicate_chance < 1


def test_dismissals_lower_the_chances_and_merges_raise_them_until_undone(desk, add):
    subjects = ["Printer jams", "Badge reader beeps", "Projector flickers", "Kettle leaks"]
    twins = [[add(title, f"{title} daily.") for _ in range(2)][1] for title in subjects]

    def chance():
        return desk.pages.of(twins[0].id).duplicate_chance

    usual = chance()
    desk.decisions.duplicate([twins[1].id], twins[1].likely_duplicate)
    desk.follow_up.run()
    assert chance() > usual
    desk.decisions.undo()
    desk.follow_up.run()
    assert chance() == usual
    for each in twins[2:]:
        desk.index.dismiss(each.id)
    desk.follow_up.run()
    assert chance() < usual - 0.05


def test_a_dismissal_made_while_another_is_being_learned_is_still_owed(desk, add, monkeypatch):
    _, second, third = (add("Login fails after a password reset", BODY) for _ in range(3))
    desk.index.dismiss(second.id)
    monkeypatch.setattr(desk.index.marker, "learn", lambda: desk.index.dismiss(third.id))
    desk.follow_up.resuggest()
    assert desk.follow_up.is_owed()


def test_a_weekly_chore_loses_its_marks_at_the_closer_look(desk):
    chores = [
        Record("Regression testing", "Before the release.", created_at=datetime(2024, 1, day))
        for day in (1, 8, 15, 22, 22)
    ]
    ids = desk.intake.take([replace(each, external_id=str(n)) for n, each in enumerate(chores)])
    desk.background.finish()
    assert not marks(desk).keys() & {ids[2], ids[3]}
    assert marks(desk)[ids[4]] == ids[3]


def test_a_threshold_on_the_score_takes_the_place_of_the_chance(reopen, add):
    desk = reopen("[memory]\nduplicate_threshold = 0.95")
    add("Login fails after a password reset", BODY, into=desk)
    assert not add("Login fails after password reset today", BODY, into=desk).likely_duplicate


def test_pasted_output_that_many_items_share_relates_none_of_them(desk, add):
    words = "linker toolchain sysroot cmake ninja ccache protobuf eigen lapack openmp cuda vulkan"
    output = "\n".join(
        f"Checking for {word} support in the compiler: found" for word in words.split()
    )
    titles = ["Resize blurs edges", "Camera hangs", "Typo in tutorial", "Fonts look jagged"]
    titles += ["Python wheel is huge", "Stitching drops frames", "Histogram overflows"]
    ids = desk.intake.take([Record(title, output) for title in titles])
    twin = add("Blurred edges after a resize")
    assert [hit.id for hit in desk.pages.of(ids[0]).related] == [twin.id]
    assert desk.pages.of(ids[1]).related == []


def test_a_shared_opening_outweighs_the_same_words_further_down(desk, add):
    said = "The scheduler drops jobs whenever its worker restarts."
    padding = " ".join(f"detail{letter}{other}" for letter in "abcdefg" for other in "hijklmn")
    opens, closes = add("Queue", f"{said} {padding}"), add("Queue", f"{padding} {said}")
    new = add("Lost work", said)
    near, far = (desk.memory.similarity_of(new.id, each.id).words for each in (opens, closes))
    assert near > 1.2 * far


def test_of_two_made_in_one_second_the_higher_number_is_the_duplicate(desk):
    made = datetime.fromisoformat("2024-03-01T10:00:00Z")
    title = "Login fails after a password reset"
    newest_first = [Record(title, BODY, external_id=n, created_at=made) for n in ("10", "9")]
    later, earlier = desk.intake.take(newest_first)
    assert marks(desk) == {later: earlier}
