from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.memory import candidates
from triagedesk.core.readers.records import Record


def best(desk, *queries):
    found = (desk.memory.search(query, 1) for query in queries)
    return [hits[0].external_id if hits else None for hits in found]


def test_a_result_has_a_score_a_snippet_and_a_reason(desk, add):
    add("Nightly export stops", "Nothing odd at first. " * 30 + "Then the quota is exceeded.")
    (hit,) = desk.memory.search("quota exceeded")
    assert 0 < hit.score <= 1
    assert hit.snippet.startswith("…") and "quota is exceeded" in hit.snippet
    assert set(hit.matched) == {"quota", "exceeded"} and "quota" in hit.why


def test_the_commands_name_a_result_by_its_ref(desk, run):
    rows = [Record("Disk is full", "No space left.", external_id=name) for name in "45"]
    desk.intake.take(rows, source="acme/shop")
    assert "(shop#4, inbox)" in run("search", "disk").out
    assert "(shop#5, inbox)" in run("related", 1).out


def test_a_word_is_found_at_every_stage_of_being_typed(desk, tickets):
    assert set(best(desk, *("connection"[:n] for n in range(3, 11)))) == {"POL-20"}


def test_typos_are_forgiven_and_named(desk, tickets):
    assert set(best(desk, "databse conection ", "exhuasted ", "xatabase ")) == {"POL-20"}
    assert "databse read as a typo" in desk.memory.search("databse ")[0].why


def test_russian_is_found_in_any_inflection(desk, tickets):
    assert best(desk, "ошибки оплаты", "сервер", "письмо") == ["POL-22", "POL-22", "POL-23"]
    assert len(desk.memory.search("ошибки оплаты")) == 1


def test_chinese_is_found_inside_a_sentence(desk, tickets):
    assert set(best(desk, "登录", "无法登录", "统", "密")) == {"POL-24"}


def test_identifiers_are_found_whole_and_by_their_parts(desk, tickets):
    queries = "POL-358", "pol-358", "PaymentGateway.charge", "paymentgateway", "gateway"
    assert set(best(desk, *queries)) == {"POL-358"}
    assert set(best(desk, "C++", "foo-bar.h", "can't find")) == {"POL-26"}


def test_meaning_finds_an_item_that_shares_no_word(desk, tickets):
    hit = desk.memory.search("automobile vehicle")[0]
    assert (hit.external_id, hit.matched) == ("POL-25", ())
    assert hit.why.startswith("meaning")


def test_gibberish_and_punctuation_find_nothing(desk, tickets):
    assert best(desk, "zxqvw kjqz", "*** ()", "") == [None] * 3


def test_a_pasted_report_finds_its_like(desk, tickets):
    pasted = """Hello team, since this morning our background workers hang and the log says that
        the pool of database connections is exhausted. Restarting helps for about an hour, then
        everything blocks once more. Could somebody look into it today? Thanks in advance."""
    assert best(desk, pasted) == ["POL-20"]


def test_quotes_fields_and_the_end_of_a_long_body_are_searched(desk, add):
    item = add(
        "Long", "filler words " * 20_000 + "needle", quoted="walrus", fields={"Site": "Oslo"}
    )
    assert set(best(desk, "needle", "walrus", "oslo")) == {item.external_id}


def test_an_edited_item_is_found_by_its_old_words_too(desk, add):
    add("Printer jams", "Tray two", external_id="A-1")
    add("Scanner hangs", "Glass", external_id="A-1")
    assert best(desk, "scanner", "tray") == ["A-1", "A-1"]


def test_any_text_is_a_valid_query(desk, tickets):
    syntax = st.sampled_from([*"\"'*^:-()+{},\0\ud800", "AND", "NEAR", "title", "pool", " ", "登"])

    @given(st.text() | st.lists(syntax).map("".join))
    def search(query):
        scores = [hit.score for hit in desk.memory.search(query)]
        assert scores == sorted(scores, reverse=True) and all(0 <= s <= 1 for s in scores)

    search()


def test_the_filter_matches_prefixes_and_keeps_identifiers_whole(desk, tickets):
    assert desk.items.ids("connecti") == desk.items.ids("connections") == [tickets["POL-20"]]
    assert desk.items.ids("POL-358") == desk.items.ids("gateway") == [tickets["POL-358"]]
    assert desk.items.ids("登录") == [tickets["POL-24"]]


def test_related_puts_the_same_problem_first_and_leaves_out_the_item(desk, add, tickets):
    item = add("Workers stuck waiting for a database connection", "The pool is full.")
    hits = desk.memory.related(item.id)
    assert hits[0].external_id == "POL-20" and "pool" in hits[0].why
    assert item.id not in [hit.id for hit in hits]


def test_of_two_equal_reports_the_nearer_in_time_is_more_related(desk, add):
    near, far, item = (
        add("Disk full on the build host", created_at=datetime(year, 1, day))
        for year, day in ((2024, 1), (2020, 1), (2024, 3))
    )
    assert [hit.id for hit in desk.memory.related(item.id)] == [near.id, far.id]


def test_a_merged_report_leads_to_its_original(desk, add):
    original = add("Session cookie is dropped", "The proxy strips the header.")
    twins = [add("Logged out after every click", f"In {name}.") for name in ("Safari", "Firefox")]
    new = add("Logged out after each click", "In Chrome.")
    desk.decisions.duplicate([each.id for each in twins], original.id)
    (hit,) = desk.memory.related(new.id)
    assert hit.id == original.id and "through its duplicate #" in hit.why
    desk.decisions.undo()
    assert {hit.id for hit in desk.memory.related(new.id)} == {each.id for each in twins}


def test_a_merged_report_stands_for_itself_once_its_original_is_purged(desk, add):
    original, twin = add("Session cookie is dropped"), add("Logged out after every click")
    desk.decisions.duplicate([twin.id], original.id)
    desk.purges.purge([original.id])
    new = add("Logged out after each click")
    assert [hit.id for hit in desk.memory.related(new.id)] == [twin.id]


def test_a_title_counts_wherever_the_other_report_says_it(desk, add):
    pasted = add("Crash on start", "```\nfatal: nosplit stack overflow\n```")
    silent = add("Crash on exit", "```\nfatal: segmentation fault\n```")
    new = add("nosplit stack overflow")
    said, unsaid = (desk.memory.similarity_of(new.id, each.id).title for each in (pasted, silent))
    assert (said, unsaid) == (pytest.approx(2 / 3), 0)


def test_a_contemporary_is_found_by_a_word_too_common_to_rank_everywhere(reopen, monkeypatch):
    desk = reopen('[memory]\nmodel = "none"')
    monkeypatch.setattr(candidates, "RANKED", 1)
    monkeypatch.setitem(candidates.POOLS, "item", 20)
    titles = ["Printer jams", "Printer jams today"]
    titles += [f"Printer {n} jams on floor {n + 100} of building {n + 200}" for n in range(60)]
    ids = desk.intake.take([Record(title, "") for title in titles])
    assert desk.memory.related(ids[0], 1)[0].id == ids[1]


def test_a_text_among_many_like_it_is_crowded(desk):
    things = ["printer", "scanner", "monitor", "laptop", "router", "phone", "kettle", "projector"]
    titles = [f"The {thing} is not working" for thing in things]
    titles += ["Renew the lease", "Translate the brochure", "Kerberos tickets expire early"]
    ids = desk.intake.take([Record(title, "") for title in titles])
    desk.background.finish()
    crowding = [each.crowding for _, each in sorted(desk.index.subjects.of(ids).items())]
    assert crowding[0] > 0 > max(crowding[len(things) :])


def test_texts_of_one_endlessly_repeated_letter_can_be_related(desk, add):
    first, second = (add("a " * 2000, "a " * 5000) for _ in range(2))
    assert desk.memory.similarity_of(first.id, second.id).words > 0.99


def test_a_large_limit_is_filled(desk):
    desk.intake.take([Record(f"Backup {n} failed", external_id=str(n)) for n in range(150)])
    assert len(desk.memory.search("backup", 120)) == 120
    assert len(desk.memory.related(1, 0)) == 149


def test_a_word_that_nothing_holds_does_not_hide_a_common_one(desk, tickets, monkeypatch):
    monkeypatch.setattr(candidates, "RANKED", 1)
    monkeypatch.setattr(desk.index.vectors, "of_query", lambda text: None)
    assert best(desk, "zxqvw database") == ["POL-20"]


def test_texts_in_a_language_that_the_model_cannot_read_are_not_related_by_meaning(desk, tickets):
    assert desk.memory.related(tickets["POL-23"]) == []


def test_fusion_prefers_what_both_rankings_hold():
    assert [key for key, _ in candidates.fuse([[1, 2], [3, 2]])] == [2, 3, 1]


def test_letters_that_unicode_does_not_take_apart_are_folded_too(desk, add):
    add("خطأ في الدَّفْع"), add("Błąd w Łódź"), add("ışık yanmıyor"), add("İSTANBUL Søren")
    for number, words in enumerate(["الدفع خطا", "blad lodz", "IŞIK isik", "istanbul soren"], 1):
        assert desk.items.ids(words) == [number]
