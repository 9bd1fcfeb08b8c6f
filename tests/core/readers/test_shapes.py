import json
import zipfile
from datetime import UTC, datetime

import pytest

from tests import exports


def said(record):
    return [(each.author, each.body) for each in record.messages]


def test_sarif_gives_each_finding_with_its_place_and_severity(read):
    first, second, third = read("scan.sarif", exports.sarif())
    assert first.title == "Input id reaches a query. (app/a b.py)"
    assert "At app/a b.py:3" in first.body
    assert "cursor.execute(q)" in first.body and "Queries built from input" in first.body
    assert (first.fields["severity"], first.fields["rule"]) == ("critical", "sql")
    assert (third.fields["severity"], third.fields["status"]) == ("note", "dismissed")
    assert first.external_id != second.external_id


def test_findings_stay_apart_and_survive_a_shift_of_lines(desk, write):
    assert desk.intake.add([write("scan.sarif", json.dumps(exports.sarif()))]).added == 3
    tally = desk.intake.add([write("scan.sarif", json.dumps(exports.sarif(shift=20)))])
    assert (tally.added, tally.updated) == (0, 3)
    assert [item.priority for item in desk.items.list("")] == ["urgent", "urgent"]


def test_a_new_finding_does_not_take_the_place_of_a_rejected_one_that_reads_alike(desk, write):
    def scan(*lines):
        places = ({"artifactLocation": {"uri": "a.py"}, "region": {"startLine": n}} for n in lines)
        said = {"ruleId": "sql", "message": {"text": "SQL injection"}}
        results = [said | {"locations": [{"physicalLocation": each}]} for each in places]
        log = {"version": "2.1.0", "runs": [{"results": results}]}
        desk.intake.add([write("scan.sarif", json.dumps(log))])

    scan(10, 50)
    desk.decisions.reject(desk.items.ids("line:10"))
    scan(5, 14, 54)
    assert desk.items.count("is:inbox line:5") == 1


def test_a_scan_that_failed_is_not_a_clean_one(read, refusal):
    log = {"version": "2.1.0", "runs": [{"results": []}]}
    assert read("a.sarif", log) == []
    log["runs"][0]["invocations"] = [{"executionSuccessful": False}]
    assert "scan that failed" in refusal("a.sarif", log)


@pytest.mark.parametrize("wrap", [lambda alert: [alert], lambda alert: {"alert": alert}])
def test_dependabot_keeps_its_manifest_severity_and_own_date(read, wrap):
    (record,) = read("a.json", wrap(exports.DEPENDABOT))
    assert (record.external_id, record.title) == ("4", "pad hangs (web/package-lock.json)")
    assert record.body == "Package: pad\nManifest: web/package-lock.json\n\nIt takes minutes."
    assert (record.fields["severity"], record.created_at.year) == ("high", 2026)


def test_a_trello_board_gives_its_cards_with_their_lists_and_comments(read, desk, write):
    first, _ = read("a.json", exports.TRELLO)
    assert (first.title, first.labels, first.source) == ("Login fails", ("bug",), "Support")
    assert first.body == "An error shows.\n\nSteps\n- [x] Reproduce"
    assert said(first) == [("ann", "Seen"), ("bob", "Still")]
    assert first.created_at == datetime(2024, 3, 4, 9, tzinfo=UTC)
    desk.intake.add([write("a.json", json.dumps(exports.TRELLO))])
    assert [item.status for item in desk.items.list("is:any sort:id")] == ["inbox", "done"]


def test_a_slack_export_gives_an_item_for_each_thread(desk, write):
    with zipfile.ZipFile(path := write("slack.zip", b""), "w") as export:
        export.writestr("users.json", json.dumps([{"name": "ann", "team_id": "T", "profile": {}}]))
        export.writestr("help/2024-03-04.json", json.dumps(exports.SLACK[:2]))
        export.writestr("help/2024-03-05.json", json.dumps(exports.SLACK[2:]))
    assert desk.intake.add([path]).failures == []
    (item,) = desk.items.list("is:any")
    assert (item.title, item.author) == ("@U2 cart & shop (https://x.example) are down", "ann")
    assert item.created_at == "2024-03-04T09:00:00Z"
    assert said(desk.items.detail(item.id)) == [("U2", "Looking")]


def test_gitlabs_webhooks_follow_one_issue(desk, write, refusal):
    for number, hook in enumerate(exports.GITLAB):
        desk.intake.add([write(f"{number}.json", json.dumps(hook))])
    (item,) = desk.items.list("is:any")
    assert (item.ref, item.author, item.labels, item.status) == ("shop#1", "ann", ("bug",), "done")
    assert said(desk.items.detail(1)) == [("bob", "Same here")]
    assert "GitLab's push event" in refusal("a.json", {"object_kind": "push", "message": "x"})


def test_freshdesks_codes_are_words_since_its_priority_1_is_low(read):
    ticket = {"id": 3, "subject": "A", "description": "<p>It stops</p>", "requester_id": 8}
    (record,) = read("a.json", [ticket | {"status": 4, "priority": 1}])
    assert (record.body, record.fields["status"]) == ("It stops", "Resolved")
    assert record.fields["priority"] == "Low"


def test_servicenow_gives_the_same_as_json_and_as_xml(read):
    for name, content in (("a.json", exports.SERVICENOW), ("a.xml", exports.SERVICENOW_XML)):
        (record,) = read(name, content)
        assert (record.external_id, record.title, record.author) == ("INC1", "No VPN", "Ann Lee")
        assert (record.created_at.month, record.created_at.day) == (3, 4)


def test_bugzillas_first_comment_is_its_description(read):
    for name, content in (("a.json", exports.BUGZILLA), ("stdin", exports.BUGZILLA_XML)):
        (record,) = read(name, content)
        assert (record.external_id, record.title, record.body) == ("35", "Crash", "It stops")
        assert (record.author, record.created_at.day) == ("ann", 4)
        assert said(record) == [("bob", "Here too")]


@pytest.mark.parametrize("name", exports.REVIEWS)
def test_app_store_reviews_are_read_in_each_form(read, name):
    (record,) = read(name, exports.REVIEWS[name])
    assert record.body == "It crashes" and (record.created_at or record.updated_at).day == 4
    assert "2" in record.fields.values()


def test_jiras_xml_is_the_ticket_that_its_csv_is(read, desk, write):
    (record,) = read("a.xml", exports.JIRA_XML)
    assert (record.external_id, record.title, record.body) == ("AB-1", "Größe", "It stops\n\nat 3")
    assert (record.author, record.labels) == ("Ann Lee", ("ui", "cart"))
    assert said(record) == [("bob", "Here too")]
    assert record.fields["Custom field (Sprint)"] == "Five"
    desk.intake.add([write("a.csv", "Issue key,Summary,Status\nAB-1,Größe,Open\n")])
    desk.intake.add([write("a.xml", exports.JIRA_XML)])
    assert [item.status for item in desk.items.list("is:any")] == ["done"]


def test_xml_as_it_is_saved_and_broken(read, refusal):
    pasted = f"This XML file does not appear to have any style information.\n{exports.JIRA_XML}"
    assert read("a.xml", pasted.replace("at 3", "at\x1b 3").encode("utf-16"))[0].title == "Größe"
    assert read("a.xml", "<rss><channel><title>Jira</title></channel></rss>") == []
    assert "not valid XML" in refusal("a.xml", exports.JIRA_XML[:-30])
    assert 'error reply, "Denied"' in refusal("a.xml", "<errors><error>Denied</error></errors>")
    declared = '<?xml version="1.0" encoding="ISO-8859-16"?><rss><channel><item><title>Ș ł</title>'
    assert (
        read("a.xml", f"{declared}</item></channel></rss>".encode("iso8859-16"))[0].title == "Ș ł"
    )
    assert "entities" in refusal("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')
    assert "--title" in refusal("a.xml", "<l><row><a>1</a></row><row><a>2</a></row></l>")
    assert read("pom.xml", "<project><name>shop</name></project>")[0].kind == "document"


def test_atlassian_rich_text_is_kept_whole(read):
    issue = {"key": "AB-1", "fields": {"summary": "A", "description": exports.RICH_TEXT}}
    assert read("a.json", issue)[0].body == (
        "## Steps\n\n"
        "@Ann see the log (https://logs.example) by 2027-01-01 BLOCKED https://x.example/AB-7\n\n"
        "3. open\n  - the cart\n\n- [x] restart\n\nOS | Linux\n\n```sh\nrm -r cache\n```\n\n"
        "More\n\n[attachment: shot.png]"
    )


@pytest.mark.parametrize(
    ("header", "date"),
    [
        ("Resumen,Clave de incidencia,Informador,Creada", "04/ago/26 9:30 p. m."),
        ("Résumé,Clé de ticket,Rapporteur,Création", "04/août/26 21:30"),
        ("Resumo,Chave do problema,Relator,Criado", "04/ago/26 9:30 PM"),
        ("Podsumowanie,Klucz zgłoszenia,Zgłaszający,Utworzono", "04/sie/26 21:30"),
        ("Тема,Ключ проблемы,Автор,Создано", "04/авг./26 21:30"),
        ("要約,課題キー,報告者,作成日", "2026/08/04 21:30"),
        ("概要,问题关键字,报告人,创建日期", "04/8月/26 9:30 下午"),
        ("요약,이슈 키,보고자,만듦", "2026. 8. 4. 오후 9:30"),
        (
            "Summary,Key,Reporter,Created",
            "Tue Aug 04 2026 23:30:00 GMT+0200 (Central European Time)",
        ),
        ("Summary,Key,Reporter,Created", "Wed Aug 05 2026 06:30:00 GMT+0900 (日本標準時)"),
        ("Summary,Key,Reporter,Created", "Tue Aug 04 2026 14:30:00 GMT-0700 (Pacifique (É.-U.))"),
        ("Summary,Key,Reporter,Created", '"Tue, 04 Aug 2026 21:30:00 GMT"'),
    ],
)
def test_jira_in_other_languages_and_dates_as_javascript_prints_them(read, header, date):
    (record,) = read("a.csv", f"{header},Issue id\nA,OF-1,ann,{date},10001\n")
    assert (record.title, record.external_id, record.author) == ("A", "OF-1", "ann")
    assert record.created_at == datetime(2026, 8, 4, 21, 30, tzinfo=UTC)


def test_a_forms_response_is_titled_by_its_fullest_answer(read):
    rows = "Timestamp,Name,Did it break?,Ideas for us\n2026-08-27,Ann Lee,Yes,Cart stops on pay\n"
    (record,) = read("a.csv", rows)
    assert (record.title, record.author) == ("Cart stops on pay", "Ann Lee")
    assert record.body == "Did it break?\nYes\n\nIdeas for us\nCart stops on pay"


@pytest.mark.parametrize("columns", ["Name,Comments", "Email Address,What broke", "Name,Issue"])
def test_a_form_with_short_questions_is_not_titled_by_its_respondent(read, columns):
    (record,) = read("a.csv", f"Timestamp,{columns}\n2026-08-27,Ann,Cart stops\n")
    assert record.title == "Cart stops"


def test_a_persons_name_and_job_title_are_no_title(read, refusal):
    (record,) = read("a.csv", "Subject,Full name,Title\nLogin fails,Ann Lee,Head of Sales\n")
    assert (record.title, record.fields) == ("Login fails", {"Title": "Head of Sales"})
    assert (
        read("a.csv", "Name,Email,Description\nAnn,a@x.example,It stops\n")[0].title == "It stops"
    )
    assert "--title" in refusal("a.csv", "Name,Email,Plan\nAnn,a@x.example,Pro\n")


def test_freshdesks_xml_has_the_same_codes(read):
    ticket = (
        "<helpdesk-ticket><display-id>{}</display-id><requester-id>3</requester-id>"
        "<subject>A</subject><status>5</status><priority>1</priority><notes><helpdesk-note>"
        "<body>Done</body><user-id>7</user-id></helpdesk-note></notes></helpdesk-ticket>"
    )
    (record,) = read("a.xml", f"<helpdesk-tickets>{ticket.format(14)}</helpdesk-tickets>")
    assert (record.fields["status"], record.fields["priority"]) == ("Closed", "Low")
    assert (record.external_id, said(record)) == ("14", [("7", "Done")])


def test_an_apps_message_in_slack_keeps_its_blocks_and_fields(read):
    blocks = [{"text": {"text": "Disk full"}, "fields": [{"text": "db1"}]}]
    attachments = [{"fields": [{"title": "Branch", "value": "main"}]}]
    message = {"type": "message", "ts": "1709546401.0001", "text": "Alert"}
    (record,) = read("a.json", [message | {"blocks": blocks, "attachments": attachments}])
    assert record.body == "Alert\nDisk full\ndb1\nBranch: main"


def test_priorities_and_forms_in_other_languages(desk, read, write):
    desk.intake.add([write("a.csv", "Résumé,Priorité\nA,La plus élevée\nB,Faible\n")])
    assert (desk.items.ids("priority:urgent"), desk.items.ids("priority:low")) == ([1], [2])
    (record,) = read("b.csv", "Sygnatura czasowa,Co się stało?\n2024-03-04 10:00,Nie działa\n")
    assert (record.title, record.created_at.day) == ("Nie działa", 4)


@pytest.mark.parametrize(
    "content",
    [
        '<content type="html">&lt;p&gt;It &lt;b&gt;stops&lt;/b&gt;&lt;p&gt;at 3</content>',
        '<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">'
        "<p>It <b>stops</b></p><p>at 3</p></div></content>",
    ],
)
def test_an_atom_entry_gives_its_text_page_and_date(read, content):
    (record,) = read(
        "a.atom",
        f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Cart</title>{content}
        <link rel="replies" href="https://x.example/1/c"/><link href="https://x.example/1"/>
        <published>2024-03-04T09:00:00Z</published></entry></feed>""",
    )
    assert (record.body, record.url) == ("It stops\n\nat 3", "https://x.example/1")
    assert record.created_at == datetime(2024, 3, 4, 9, tzinfo=UTC)


def test_an_rss_item_needs_no_date(read):
    item = "<title>Cart</title><guid>g</guid><description>&lt;p&gt;It stops</description>"
    (record,) = read("a.rss", f"<rss><channel><item>{item}</item></channel></rss>")
    assert (record.external_id, record.body) == ("g", "It stops")


def test_an_xml_text_that_opens_with_markup_is_whole(read):
    issue = "<title>Cart</title><description><b>It</b> stops</description>"
    assert read("a.xml", f"<issues><issue>{issue}</issue></issues>")[0].body == "It stops"


TICKET = "<ticket><id>1</id><title>Cart</title></ticket>"


@pytest.mark.parametrize(
    "text",
    [
        '<data><row Id="1" Title="Cart"/></data>',
        f"<dataroot>{TICKET}</dataroot>",
        f"<export><about><version>2</version></about><tickets>{TICKET}</tickets></export>",
    ],
)
def test_xml_as_databases_export_it(read, text):
    assert [(each.external_id, each.title) for each in read("a.xml", text)] == [("1", "Cart")]


def test_no_list_in_xml_is_taken_at_the_cost_of_a_ticket(read, refusal):
    one, two = (f"<id>{n}</id>,<title>Matter {n}</title>" for n in (1, 2))
    issues = f"<issues><issue>{one}</issue><issue>{two}</issue></issues>"
    assert [each.title for each in read("a.xml", issues)] == ["Matter 1", "Matter 2"]
    (record,) = read("a.xml", f"<ticket><id>3</id><title>Its own</title>{issues}</ticket>")
    assert "Its own" in record.title + record.body
    both = f"<export>{issues}{issues.replace('issue', 'ticket')}</export>"
    assert "several lists" in refusal("a.xml", both)


def test_a_workbook_that_was_saved_as_xml_is_no_note(refusal):
    book = '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet/></Workbook>'
    assert "save it as .xlsx" in refusal("a.xml", book)
