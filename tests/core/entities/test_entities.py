from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.base.errors import DeskError, Refused, UsageError
from triagedesk.core.entities import graph, page
from triagedesk.core.entities.activity import over_time
from triagedesk.core.entities.entities import Entities
from triagedesk.core.entities.resolution import Resolver
from triagedesk.core.readers.records import Record


@pytest.fixture
def take(desk):
    """Takes in an item for each title, all at once, and links them."""

    def take(*titles, into=desk, **more):
        ids = into.intake.take([Record(title, **more) for title in titles], source="tests")
        into.entities.link()
        return ids

    return take


def counts(desk):
    desk.entities.link()
    return {entity.name: entity.mentions for entity in desk.entities.top(limit=0)}


def thrice(name):
    return [f"{name} is slow", f"{name} has crashed", f"{name} needs a restart"]


def test_a_name_becomes_an_entity_when_it_recurs_and_claims_its_earlier_mentions(desk, take):
    take("ledgerwriter is slow")
    take("LedgerWriter has crashed")
    assert counts(desk) == {}
    take("Restart LedgerWriter")
    assert counts(desk) == {"LedgerWriter": 3}
    assert desk.items.count("entity:ledger-writer") == 3


def test_a_word_that_is_mostly_written_plainly_stops_being_an_entity(desk, take):
    take("a broken Lantern", "a new Lantern", "the old Lantern")
    assert counts(desk) == {"Lantern": 3}
    take(*(f"lantern number {n}" for n in range(10)))
    assert counts(desk) == {}


@pytest.mark.parametrize("together", [True, False])
def test_typos_are_joined_whenever_they_come_but_numbered_hosts_are_not(desk, take, together):
    titles = ["LedgerWritter on web-01", *thrice("LedgerWriter"), "LedgreWriter on web-02"]
    for batch in [titles] if together else [[title] for title in titles]:
        take(*batch)
    assert counts(desk) == {"LedgerWriter": 5, "web-01": 1, "web-02": 1}


def test_a_sender_goes_by_name_and_is_found_by_address(desk, take):
    take("Refund", kind="mail", author="Accounts Payable <ap@example.org>")
    assert desk.entities.named("ap@example.org").name == "Accounts Payable"


def test_a_changed_item_loses_its_old_entities(desk, add):
    add("web-01 is down", external_id="A-1")
    desk.entities.link()
    add("web-02 is down", external_id="A-1")
    assert counts(desk) == {"web-02": 1}


def test_documents_and_observations_are_linked_and_followed(desk, take):
    take("web-01 is down")
    runbook = desk.workspace.knowledge / "hosts.md"
    runbook.write_text("# web-01\n\nweb-01 serves the shop. Drain it first.\n")
    desk.knowledge.sync()
    observation = desk.observations.add("Drain web-01 before a restart")
    desk.entities.link()
    known = desk.entities.page(desk.entities.named("web-01"))
    assert [each.path for each in known.connected.passages] == ["hosts.md"]
    assert known.connected.observations == [observation]
    assert known.facts.summary == "web-01 serves the shop. (hosts.md)"

    runbook.unlink()
    desk.knowledge.sync()
    desk.observations.remove(observation.id)
    assert counts(desk) == {"web-01": 1}


def test_a_name_found_everywhere_does_not_drown_a_rarer_neighbour(desk, take):
    take(*(f"BigCo report {n}" for n in range(60)))
    take(*(f"BigCo: web-01 fault {n}" for n in range(5)))
    take(*(f"BigCo: web-01 PoolTimeoutError {n}" for n in range(3)))
    first, second = desk.entities.page(desk.entities.named("web-01")).neighbours
    assert (first.target.name, first.shared) == ("PoolTimeoutError", 3)
    assert (second.target.name, second.shared) == ("BigCo", 8)
    assert first.weight > 4 * second.weight


def test_a_very_common_entity_is_estimated_from_a_sample(desk, take, monkeypatch):
    monkeypatch.setattr(page, "EXACT_UP_TO", 50)
    take(*(f"web-01 alert {n} {'DiskFullError' * (n % 2)}" for n in range(200)))
    host = desk.entities.named("web-01")
    facts = desk.entities.facts(host)
    assert facts.estimated and facts.item_count == 200
    assert facts.days.total() == pytest.approx(200, rel=0.2)
    assert graph.neighbours(desk.store, host, 1, sample=20)[0].shared == 100


def test_activity_follows_the_dates_that_items_were_created(desk, take):
    take("web-01 down", "web-01 slow", created_at=datetime(2024, 1, 20, tzinfo=UTC))
    take("web-01 full", created_at=datetime(2024, 3, 2, tzinfo=UTC))
    activity = over_time(desk.entities.facts(desk.entities.named("web-01")).days, 5)
    assert (activity.unit, activity.counts) == ("month", [2, 0, 1])


@given(st.dictionaries(st.integers(0, 3000), st.integers(1, 9), min_size=1), st.integers(10, 90))
def test_activity_fits_its_room_and_loses_no_item(offsets, room):
    days = {date(2020, 1, 1) + timedelta(offset): count for offset, count in offsets.items()}
    activity = over_time(days, room)
    assert len(activity.periods) <= room
    assert sum(activity.counts) == sum(days.values())


def test_edits_outlast_new_items_and_a_rebuild(desk, take, reopen):
    take(*thrice("LedgerWriter"), *thrice("LWR"), *thrice("FooBar"), "the month end close is late")
    entities = desk.entities
    entities.edits.merge(entities.named("LWR"), entities.named("LedgerWriter"))
    entities.edits.rename(entities.named("LedgerWriter"), "Bookkeeper")
    entities.edits.hide(entities.named("FooBar"))
    entities.edits.add("Month End Close", "service")
    assert counts(desk) == {"Bookkeeper": 6, "Month End Close": 1}

    later = reopen()
    take("LWR and LedgerWriter and FooBar", "month-end close again", into=later)
    later.entities.rebuild()
    assert counts(later) == {"Bookkeeper": 7, "Month End Close": 2}
    assert later.items.count("entity:lwr") == 7
    assert later.entities.check() == []


def test_a_split_variant_is_not_joined_again(desk, take):
    take(*thrice("LedgerWriter"), "LedgerWaiter is new")
    desk.entities.edits.split(desk.entities.named("LedgerWriter"), "LedgerWaiter")
    take("LedgerWaiter again")
    desk.entities.rebuild()
    assert counts(desk) == {"LedgerWriter": 3, "LedgerWaiter": 2}


def test_edits_that_make_no_sense_are_refused(desk, take):
    take("web-01 and web-02")
    edits, first = desk.entities.edits, desk.entities.named("web-01")
    with pytest.raises(Refused, match="merge the two instead"):
        edits.rename(first, "WEB_02")
    with pytest.raises(Refused, match="already one"):
        edits.merge(first, first)
    with pytest.raises(Refused, match="one of its aliases"):
        edits.split(first, "web-01")
    with pytest.raises(UsageError, match="a letter or a digit"):
        edits.add("***")
    with pytest.raises(DeskError, match="did you mean web-01"):
        desk.entities.named("wbe-01")


DECLARED = """
[entities.names.Checkout]
type = "service"
aliases = ["the till", "PayFlow"]
summary = "Takes payments."
"""


def test_declared_names_are_linked_back_and_go_when_they_are_undeclared(desk, take, reopen):
    take("checkout is slow", "The till has crashed", *thrice("PayFlow"))
    declaring = reopen(DECLARED)
    assert counts(declaring) == {"Checkout": 5}
    assert declaring.items.count("entity:checkout") == 5
    assert declaring.entities.named("payflow").summary == "Takes payments."
    assert counts(reopen("")) == {"PayFlow": 3}


def test_an_operator_overrules_a_declaration(desk, take, reopen):
    first = reopen(DECLARED)
    take("checkout is slow", into=first)
    first.entities.edits.rename(first.entities.named("Checkout"), "Cashier")
    assert counts(reopen(DECLARED.replace("payments", "money"))) == {"Cashier": 1}


def test_a_name_declared_twice_is_an_error(reopen):
    with pytest.raises(UsageError, match="names both Checkout and payflow"):
        reopen(DECLARED + "[entities.names.payflow]")


def test_linking_that_was_interrupted_is_finished_by_the_next_run(desk, take, monkeypatch):
    def die(*args):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Resolver, "settle", die)
        take(*thrice("LedgerWriter"))
    assert Entities(desk.store, desk.config.entities, desk.worker).link() == 3
    assert counts(desk) == {"LedgerWriter": 3}


def test_forgetting_an_item_leaves_no_name_that_only_it_held(desk, take):
    take(*thrice("LedgerWriter"))
    (secret,) = take("LedgerWritter on zqvault-07", author="Zqperson <zq@example.org>")
    desk.entities.edits.hide(desk.entities.named("zqvault-07"))
    with desk.store.write():
        desk.entities.forget(secret)
    for table in ("entities", "entity_names", "mentions_content", "mentions_data", "unsettled"):
        stored = repr(desk.store.rows(f"select * from {table}")).lower()
        assert not any(trace in stored for trace in ("zqvault", "zqperson", "itter"))
    assert desk.entities.named("LedgerWriter").mentions == 3


def test_check_finds_lost_links_and_wrong_counts_and_rebuild_mends_them(desk, take):
    first, *_ = take(*thrice("LedgerWriter"))
    desk.store.execute("delete from mentions where rowid = ?", [first])
    assert len(desk.entities.check()) == 2
    desk.entities.rebuild()
    assert desk.entities.check() == []
    assert counts(desk) == {"LedgerWriter": 3}


def test_a_long_backlog_can_be_left_and_an_item_still_knows_its_entities(desk, take):
    (item_id,) = take("web-01 is down")
    desk.store.execute("delete from mentions")
    desk.entities.stale([item_id])
    assert desk.entities.link(at_most=0) == 0
    assert [entity.name for entity in desk.entities.of_item(item_id)] == ["web-01"]
    assert desk.entities.link(at_most=1) == 1


def test_counts_stay_right_when_another_desk_links_in_between(desk, take, reopen):
    other, count = reopen(), Resolver._count

    def overtaken(*args):
        monkeypatch.undo()
        take("web-01 is down again", into=other)
        return count(*args)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(Resolver, "_count", overtaken)
        take("web-01 is down")
    assert counts(desk) == {"web-01": 2}


def test_labels_that_name_a_part_are_entities_and_those_of_process_are_not(desk, add):
    labels = (
        "area/billing",
        "Component: DOM",
        "wallet",
        "kind/bug",
        "needs info",
        "P1",
        "Status: New",
    )
    item = add("It is broken", labels=labels)
    assert {each.name for each in desk.entities.of_item(item.id)} == {"billing", "DOM", "wallet"}


def test_a_forms_own_words_and_the_projects_name_are_no_entities(desk):
    form = "Please check the FrobWiki before you file this."
    subjects = ["cart", "login", "search", "export", "upload", "profile"]
    records = [
        Record(
            f"The {subject} of ShopKit fails in net/http",
            f"{form}\nIt uses LedgerWriter, {subject}.",
        )
        for subject in subjects
    ]
    desk.intake.take(
        [*records, *(Record(f"net/http: {each}") for each in subjects)], "acme/shopkit"
    )
    assert {each.name for each in desk.entities.top()} == {"LedgerWriter", "net/http"}


def test_what_an_export_is_named_after_ranks_last_but_is_still_found(desk):
    titles = [f"Make LedgerKit start on port {n}" for n in range(30)]
    titles += [f"The DistCopy job {n} hangs" for n in range(5)] + ["A question"] * 65
    rows = [Record(title, "", external_id=str(n), kind="ticket") for n, title in enumerate(titles)]
    desk.intake.take(rows, source="ledgerkit_bugs")
    desk.entities.link_all()
    assert desk.entities.names() == ["DistCopy", "LedgerKit"]
    assert desk.items.count("entity:LedgerKit") == 30


def test_windows_is_not_the_plural_of_a_class(desk, take):
    take(*(f"Window: flickers when opened {n} times" for n in range(9)))
    take(*(f"Windows: the installer fails at step {n}" for n in range(3)))
    assert desk.entities.named("Windows").id != desk.entities.named("Window").id


def test_a_name_that_all_mention_and_few_are_about_ranks_last(desk):
    records = [
        Record(f"{'LedgerWriter' if n < 3 else 'It'} fails {n}", f"Case {'x' * n} on MegaSuite.")
        for n in range(30)
    ]
    desk.intake.take(records)
    assert [each.name for each in desk.entities.top()] == ["LedgerWriter", "MegaSuite"]


def test_a_file_is_not_a_host(desk, add):
    for number in range(3):
        add(f"Crash {number}", "It reads res01.png and settings.local on db01.example.com.")
    assert {each.name for each in desk.entities.top(type="host")} == {"db01.example.com", "db01"}


def test_a_host_is_found_even_in_a_line_that_many_tickets_share(desk):
    titles = ["Disk", "Memory", "Backup", "Queue", "Clock", "Cache"]
    desk.intake.take([Record(each, f"Seen on web-0{n}.") for n, each in enumerate(titles, 1)])
    assert len(desk.entities.top(type="host")) == 6
