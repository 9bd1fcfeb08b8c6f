"""The rule for whether a record is an item that is already here."""

import json

import pytest

from triagedesk.core.base.errors import UsageError

KEYED, NUMBERED = "Issue key,Summary,Description,Created\n", "#,Title,Description\n"
TLS = "Rotate the certificates,They expire in March"
PAYROLL = "Payroll database is down,Nobody can be paid"


def issue(project, **more):
    found = {"number": 7, "url": f"https://github.com/example/{project}/issues/7"}
    found |= {"title": "Cart crashes", "body": "It crashes when it is empty."}
    return json.dumps([found | {"createdAt": "2026-01-05T10:00:07Z", **more}])


ONE = {
    "retitled": (f"{KEYED}OPS-1,{TLS},", f"{KEYED}OPS-1,Renew TLS,They expire in March,"),
    "another zone": (
        f"{KEYED}OPS-1,{TLS},2026-01-05 10:07",
        f"{KEYED}OPS-1,Renew,,2026-01-05 19:07",
    ),
    "moved": (f"{KEYED}OPS-1,{TLS},2026-01-05 10:07", f"{KEYED}SEC-9,{TLS},2026-01-05 10:07"),
    "project changed": (f"#,Project,Title,Body\n7,Web,{TLS}", f"#,Project,Title,Body\n7,Ops,{TLS}"),
    "gained its ids": (f"Title,Description\n{TLS}", f"{NUMBERED}7,{TLS}"),
    "typo in a title": (
        f"Title,Body\nA,B\n{TLS}",
        f"Title,Body\nA,B\n{TLS.replace('Rot', 'Rott')}",
    ),
    "retitled among its neighbours": tuple(
        f"Bug ID,Summary\n1804,{title}\n1805,Slow search" for title in ("Help", "VPN is down")
    ),
    "moved and retitled": tuple(
        f"Issue id,{KEYED}10001,{key},{title},They expire in March,2026-01-05 10:07"
        for key, title in (("OPS-1", "Certificates"), ("SEC-9", "Renew TLS"))
    ),
    "a work item": tuple(
        issue("shop", url=f"https://gitlab.example.com/example/shop/-/{noun}/7", title=noun)
        for noun in ("issues", "work_items")
    ),
    "renamed repository": (issue("shop", author="dev"), issue("store", author="dev")),
    "same node": (issue("shop", id="I_1"), issue("store", id="I_1", title="Cart crashes at once")),
    "rewritten at its URL": (issue("shop"), issue("shop", title="Other", body="Wholly new words")),
}
TWO = {
    "two sites": (f"{KEYED}OPS-1,{TLS},", f"{KEYED}OPS-1,{PAYROLL},"),
    "two years": (f"{KEYED}OPS-1,Outage,,2025-01-05", f"{KEYED}OPS-1,Outage,,2026-01-05"),
    "one minute": (
        f"{KEYED}OPS-1,{TLS},2026-01-05 10:07",
        f"{KEYED}OPS-1,{PAYROLL},2026-01-05 10:07",
    ),
    "a reused number": (f"{NUMBERED}1,{TLS}", f"{NUMBERED}1,{PAYROLL}"),
    "siblings": (f"{NUMBERED}1,Printer 3 jams,", f"{NUMBERED}1,Printer 4 jams,"),
    "reported twice": (f"{NUMBERED}1,{TLS}", f"{NUMBERED}2,{TLS}"),
    "cloned": (f"{KEYED}OPS-1,{TLS},", f"{KEYED}SEC-9,{TLS},"),
    "two reporters": (f"Title,Body,From\nA,B,c\n{TLS},a", f"Title,Body,From\nA,B,c\n{TLS},b"),
    "filed by a script": tuple(
        f"Issue id,{KEYED}{name},{TLS},2026-01-05 10:07" for name in ("10001,OPS-1", "10002,WEB-5")
    ),
    "a common title": tuple(
        f"#,Title,Body,From\n1,Cannot log in,{rest}"
        for rest in ("My password expired on Monday,a", "The badge reader is dark,b")
    ),
    "two nodes": (issue("shop", id="I_1", author="dev"), issue("store", id="I_2", author="dev")),
}


def take_both(desk, write, first, second):
    name = "export.json" if first.startswith("[") else "export.csv"
    desk.intake.add([write(name, first + "\n")])
    desk.decisions.reject(desk.items.ids())
    return desk.intake.add([write(name, second + "\n")])


@pytest.mark.parametrize("versions", ONE.values(), ids=ONE)
def test_a_ticket_is_not_doubled(desk, write, versions):
    tally = take_both(desk, write, *versions)
    assert (tally.added, tally.updated) == (0, 1)


@pytest.mark.parametrize("versions", TWO.values(), ids=TWO)
def test_a_ticket_is_not_hidden(desk, write, versions):
    tally = take_both(desk, write, *versions)
    assert (tally.added, tally.updated, desk.items.count("is:inbox")) == (1, 0, 1)


def test_doubt_makes_two_items_that_are_marked_as_likely_duplicates(desk, write):
    take_both(desk, write, f"{KEYED}OPS-1,Rotate the certificates,,", f"{KEYED}OPS-1,Renew TLS,,")
    assert desk.items.get(2).likely_duplicate == 1


@pytest.mark.parametrize("rows", [[0, 1, 2, 3], [2, 3], [3, 1, 2], [1, 0, 3]], ids=str)
def test_decisions_follow_rows_whose_numbers_shift(desk, write, rows):
    def save(kept):
        lines = (f"{n},Printer {row} jams,Tray {row}\n" for n, row in enumerate(kept, 1))
        desk.intake.add([write("sheet.csv", NUMBERED + "".join(lines))])

    save([1, 2, 3])
    desk.decisions.reject([1, 3])
    save(rows)
    found = [(item.title, item.closed) for item in desk.items.list("is:any sort:title")]
    assert found == [(f"Printer {n} jams", n in (1, 3)) for n in sorted({1, 2, 3, *rows})]


def test_a_purge_keeps_out_its_ticket_and_not_a_stranger_with_its_key(desk, write):
    desk.intake.add([write("a.csv", f"{KEYED}OPS-1,{TLS},\n")])
    desk.purges.purge([1], "A leaked credential")
    assert desk.intake.add([write("b.csv", f"{KEYED}OPS-1,Renew,They expire in March,\n")]).purged
    assert desk.intake.add([write("c.csv", f"{KEYED}OPS-1,{PAYROLL},\n")]).added == 1


def test_a_ref_names_an_item_and_a_bare_number_may_not_at_a_terminal(desk, write, add):
    desk.intake.add([write("a.json", issue("shop"))])
    for number in range(2, 8):
        add(f"Fault {number}")
    assert [desk.items.get(each).id for each in ("shop#7", "Example/Shop#7", "7")] == [1, 1, 7]
    assert desk.items.ids("id:shop#7") == [1]
    desk.items.at_terminal = True
    with pytest.raises(UsageError, match=r"(?s)'#7' or T-6: Fault 7.*'#1' or shop#7: Cart crashes"):
        desk.items.get("7")
    assert [desk.items.get(each).id for each in ("#7", 7, "2")] == [7, 7, 2]


@pytest.mark.parametrize("order", [("issues", "comments"), ("comments", "issues")], ids="-".join)
def test_comments_that_are_listed_apart_find_issues_that_have_no_urls(desk, write, order):
    url = "https://api.github.com/repos/example/shop/issues"
    export = {
        "issues": [{"number": n, "title": f"Fault {n}", "comments": 600} for n in (1, 2)],
        "comments": [
            {"id": n, "issue_url": f"{url}/{n % 2 + 1}", "body": "+1"} for n in range(1200)
        ],
    }
    desk.intake.add([write("a.json", json.dumps({key: export[key] for key in order}))])
    found = map(desk.items.detail, desk.items.ids("is:any"))
    assert sorted((each.item.title, len(each.messages)) for each in found) == [
        ("Fault 1", 600),
        ("Fault 2", 600),
    ]
    assert not desk.items.ids("is:unread")


def test_a_row_that_is_inserted_at_the_end_of_a_batch_takes_no_decision(desk, write):
    def save(rows):
        lines = (f"{n},{row}\n" for n, row in enumerate(rows, 1))
        desk.intake.add([write("sheet.csv", NUMBERED + "".join(lines))])

    rows = [*(f"Fault {n},Seen once" for n in range(199)), "Cannot log in,From payroll"]
    save(rows)
    desk.decisions.reject([200])
    save([*rows[:-1], "Cannot log in,The badge reader is dark", rows[-1]])
    assert (desk.items.ids("badge"), desk.items.ids("is:rejected payroll")) == ([201], [200])


@pytest.mark.parametrize("names", [("2026-03-01", "2026-03-02"), ("Jira", "Jira (1)")], ids=str)
def test_a_folder_of_exports_ends_as_its_latest(desk, write, names):
    for name, status in zip(names, ("Open", "Done"), strict=True):
        folder = write(f"{name}.csv", f"Id,Title,Status\n9,VPN flaps,{status}\n").parent
    desk.intake.add([folder])
    assert [item.status for item in desk.items.list("is:any")] == ["done"]


def test_a_lone_comment_joins_its_own_ticket_and_no_stranger(desk, write):
    def take(*values, **options):
        desk.intake.add([write("a.json", json.dumps(values))], **options)

    take({"iid": 7, "project_id": 4, "title": "Runner hangs", "comments": 1}, source="ci")
    take({"noteable_iid": 7, "project_id": 4, "body": "Still hangs"})
    url = "https://api.github.com/repos/example/payroll/issues/7"
    take({"issue_url": url, "body": "Paging the team"})
    take({"number": 7, "url": url, "title": "Payroll is down"})
    found = map(desk.items.detail, desk.items.ids("is:any sort:id"))
    assert [(each.item.title, *(m.body for m in each.messages)) for each in found] == [
        ("Runner hangs", "Still hangs"),
        ("Payroll is down", "Paging the team"),
    ]


@pytest.mark.parametrize(
    "later",
    [
        issue("vault", number=3, url="https://github.com/example/vault/issues/3"),
        "Issue key,Summary\nOPS-7,Cart crashes\n",
    ],
    ids=["moved", "another export"],
)
def test_a_purged_ticket_stays_out_under_another_name(desk, write, later):
    first = issue("shop", number="OPS-7", url="https://jira.example.com/browse/OPS-7")
    desk.intake.add([write("a.json", first)])
    desk.purges.purge([1], "A leaked credential")
    assert desk.intake.add([write("b.json" if later[0] == "[" else "b.csv", later)]).purged == 1


def test_a_purge_keeps_out_no_comment_on_another_ticket(desk, write):
    heading, said = "Issue key,Summary,Description,Comment\n", "Still happening today"
    desk.intake.add([write("a.csv", f"{heading}OPS-1,{TLS},{said}\n")])
    desk.purges.purge([1], "A leaked credential")
    assert desk.intake.add([write("b.csv", f"{heading}OPS-2,{PAYROLL},{said}\n")]).messages == 1


def test_a_scripts_reports_on_two_hosts_in_the_same_words_are_two_items(desk, write):
    said = {"title": "Disk full", "body": "It is nearly full.", "created": "2026-01-05T10:00:00Z"}
    reports = [("db-01", "low"), ("db-02", "low"), ("db-01", "high"), ("db-02", "low")]
    for number, (host, level) in enumerate(reports):
        report = json.dumps([said | {"host": host, "level": level}])
        desk.intake.add([write(f"report-{number}.json", report)])
    held = [desk.items.detail(each).text.fields for each in desk.items.ids("is:any sort:id")]
    assert held == [{"host": "db-01", "level": "high"}, {"host": "db-02", "level": "low"}]
