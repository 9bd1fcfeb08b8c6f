import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.config.entities import EntitySettings
from triagedesk.core.entities.extraction import Extractor
from triagedesk.core.entities.variants import is_variant
from triagedesk.storage.entities import key_of
from triagedesk.storage.texts import Text


def names(body="", title="", settings=None, **more):
    _, marked = Extractor(settings or EntitySettings()).read(Text(title, body, **more))
    return {name.spelling: name.type for name in marked}


def keys(body, given):
    return Extractor(EntitySettings(), given).read(Text("", body))[0].keys


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("patch cve-2031-12345 today", {"CVE-2031-12345": "cve"}),
        ("it raised com.example.QuotaExceededException", {"QuotaExceededException": "error"}),
        ("web-01 and db2 are down", {"web-01": "host", "db2": "host"}),
        ("no route to 10.20.0.7:8443.", {"10.20.0.7": "host"}),
        ("see https://cache-03.lan/status", {"cache-03.lan": "host", "cache-03": "host"}),
        ("edit /etc/ledger/main.conf", {"/etc/ledger/main.conf": "path"}),
        ("edit src/tools/release.sh:12", {"release.sh": "path"}),
        ("a bug in LedgerWriter.flush() again", {"LedgerWriter": "component"}),
        ("raise ledger.pool.size", {"ledger.pool.size": "setting"}),
        ("billing-api timed out", {"billing-api": "service"}),
        ("restart the billing service", {"billing service": "service"}),
        (
            "ask @releasebot or oncall@example.com",
            {"@releasebot": "person", "oncall@example.com": "person"},
        ),
        ("a renewal for Examplia Ltd is due", {"Examplia Ltd": "customer"}),
        ("we moved to Quillon last week", {"Quillon": "name"}),
        ("请检查LedgerWriter的日志", {"LedgerWriter": "component"}),
        ("сбой в Квиллоне вчера", {"Квиллоне": "name"}),
    ],
)
def test_a_name_is_known_by_its_shape(body, expected):
    assert names(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "Please Fix The Error In This API ASAP",
        "Quillon starts a sentence, which proves nothing",
        "a read-only, non-zero, well-known value",
        "version 2.13.4.2 on 127.0.0.1, commit 3fa9c1e7, see POL-358",
        "call getValue() or read https://example.com/SomePage",
        "a trace:\n\tat com.example.LedgerWriter.flush(LedgerWriter.java:40)",
        "```\nLedgerWriter writer = new LedgerWriter();\n```",
        "### GPU and CUDA versions\n- [x] I have read the FooBar guide\n- Version of FooBar: 2",
        "<details>FooBar 1.2</details>",
        "2031-04-01 10:00:00 INFO LedgerWriter started",
    ],
)
def test_prose_forms_and_pasted_code_name_nothing(body):
    assert names(body) == {}


def test_pasted_logs_still_give_their_errors_and_hosts():
    log = "```\nPoolTimeoutError from web-02 in LedgerWriter\n```"
    assert names(log) == {"PoolTimeoutError": "error", "web-02": "host"}


def test_a_tag_or_a_version_in_a_title_marks_a_lower_case_name():
    assert names(title="quillon: bump zarvo to 4.1") == {
        "quillon": "component",
        "zarvo": "component",
    }


def test_an_alert_names_its_service_and_host_in_labels():
    labels = {"service": "checkout", "instance": "edge-1:9100", "severity": "page", "node": "n/a"}
    assert names(kind="alert", fields=labels) == {"checkout": "service", "edge-1": "host"}


def test_a_workspace_can_name_more_fields():
    settings = EntitySettings(fields={"Shop": "customer"})
    assert names(fields={"shop": "Corner, Inc."}, settings=settings) == {"Corner, Inc.": "customer"}


def test_mail_gives_a_person_and_a_customer_but_not_its_signature():
    body = "Dear FooDesk,\nIt fails.\n\nKind regards,\nThe Buyer\n\nRegistered in Zarvonia."
    found = names(body, kind="mail", author="Buyer <buyer@example.org>")
    assert found == {"buyer@example.org": "person", "example.org": "customer"}


@pytest.mark.parametrize(
    "more",
    [
        {"settings": EntitySettings(own_domains=("example.com",))},
        {"fields": {"to": "x@eu.example.com"}},
    ],
)
def test_a_colleague_is_no_customer(more):
    found = names(kind="mail", author="sales@eu.example.com", **more)
    assert found == {"sales@eu.example.com": "person"}


@pytest.mark.parametrize(
    ("name", "matching", "other"),
    [
        ("Order Service", "the order-service hung", "a service to order"),
        ("OrderService", "the order service hung", "in order, the service"),
        ("billing", "```\nBilling failed\n```", "billings"),
        ("IT", "ask IT about it", "ask about it"),
        ("決済", "昨日の決済が失敗", "昨日の失敗"),
    ],
)
def test_a_given_name_is_found_even_in_ordinary_words(name, matching, other):
    assert key_of(name) in keys(matching, [name])
    assert key_of(name) not in keys(other, [name])


@pytest.mark.parametrize(
    ("variant", "name", "joined"),
    [
        ("LedgerWritter", "LedgerWriter", True),
        ("LegderWriter", "LedgerWriter", True),
        ("LedgerWriters", "LedgerWriter", True),
        ("Квиллона", "Квиллон", True),
        ("frontend-02", "frontend-01", False),
        ("frontend-12", "frontend-21", False),
        ("ingestion-queue-b", "ingestion-queue-a", False),
        ("V2XLedgerWriter", "V2LedgerWriter", False),
        ("MSSQL", "MySQL", False),
        ("window", "Windows", False),
    ],
)
def test_typos_and_inflections_are_variants_but_siblings_are_not(variant, name, joined):
    assert is_variant(key_of(variant), key_of(name), name) is joined


def test_a_key_ignores_case_and_separators_except_between_digits():
    assert key_of("Ledger Writer") == key_of("ledger_writer") == key_of("ＬedgerWriter")
    assert key_of("10.0.1.11") != key_of("10.0.11.1")


_AWKWARD = st.lists(
    st.sampled_from([*"._-/\\@:#+$~ \n", "Ab", "a1", "01", "://", "Error", "é", "語", "Ltd", "The"])
).map("".join)


@given(st.text() | _AWKWARD, st.text() | _AWKWARD, st.sampled_from(["ticket", "mail", "log"]))
def test_any_text_gives_keys_that_the_index_keeps_whole(title, body, kind):
    text = Text(title, body, kind=kind, author=title, fields={"host": body})
    mentions, marked = Extractor(EntitySettings()).read(text)
    assert all(re.fullmatch(r"[\w@+#]+", key) for key in mentions.keys)
    assert {name.key for name in marked} <= set(mentions.keys)


@pytest.mark.parametrize("unit", ["(", "a-", "Aa ", "a.", "\n- ", "{code", "語", "a1-" * 39 + " "])
def test_a_huge_repetitive_text_is_read_only_in_part(unit):
    huge = unit * (1_000_000 // len(unit))
    assert "web-01" not in names(f"{huge} web-01", huge, author=huge, fields={"host": huge})


def test_a_reply_is_read_past_the_signature_before_it():
    thread = "It fails.\nThanks,\nFooCorp sales\n\n--- reply, today ---\nIt is web-01."
    assert names(thread, kind="mail") == {"web-01": "host"}
