import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk import Desk
from triagedesk.storage.texts import Text


@pytest.fixture(scope="module")
def suggest(tmp_path_factory):
    desks = {}

    def suggest(title, body="", profile="rnd", **more):
        if profile not in desks:
            desks[profile] = Desk.create(tmp_path_factory.mktemp(profile), profile)
        return desks[profile].classifier.classify([Text(title, body, **more)])[0]

    yield suggest
    for desk in desks.values():
        desk.close()


TYPICAL = """
rnd | security | AWS secret key was pushed to a public repo
rnd | security | Stored XSS in the comment box
rnd | security | Нашли уязвимость в форме входа
rnd | incident | Checkout is down in eu-west, 502s for everyone
rnd | incident | Сайт не отвечает с 10 утра, у всех пользователей
rnd | bug | Saving a draft throws a NullPointerException
rnd | bug | Totals are off by one cent on invoices
rnd | bug | Приложение вылетает при открытии профиля
rnd | user-signal | Three customers said onboarding takes too long
rnd | user-signal | Клиенты жалуются на неудобный поиск
rnd | requirement | As an admin I want to export audit trails
rnd | requirement | Добавить выгрузку в Excel, критерии приемки внутри
rnd | architecture | ADR 14: queue or direct calls between billing and orders
rnd | architecture | Выбор архитектуры для сервиса уведомлений
rnd | research | What are competitors charging for seats?
rnd | research | Анализ конкурентов в Казахстане
rnd | experiment | Test whether a shorter trial lifts conversion
rnd | experiment | Проверить гипотезу о бесплатной доставке
rnd | eval-finding | Summariser hallucinates dates on long threads
rnd | eval-finding | Модель галлюцинирует в ответах про тарифы
rnd | launch-asset | Changelog and announcement for 3.2
rnd | launch-asset | Подготовить анонс релиза 3.2
rnd | ops | Move the nightly backup cron to the new host
rnd | ops | Настроить бэкапы базы данных
rnd | legal-compliance | Erasure request from a former user under GDPR
rnd | legal-compliance | Обработка персональных данных подрядчиком
operations | request | Need access to the finance share for a new starter
operations | docs | The VPN guide is out of date
operations | ops | Certificate expires on the 14th
operations | incident | Mail server unreachable from all offices
creative | brief | Autumn campaign for students, budget 40k
creative | content-request | Write a case study about the hospital rollout
creative | asset | Banner for the webinar in 1200x628
creative | experiment | A/B test two subject lines
creative | report | Q3 paid social results for the board
creative | ops | Renew our stock photo subscription
creative | legal-compliance | Do we have usage rights for this song?
research | question | Why do people skip the second dose?
research | study | Recruit 15 nurses for interviews
research | experiment | Ablation of the attention layers over five seeds
research | synthesis | Literature review on sleep and memory
research | report | Progress report for the funder
research | ops | The GPU server needs more disk space
operations | incident | VPN not working for the whole office
operations | incident | Почта не ходит у всего отдела
rnd | requirement | Reduce locking in the secret manager
rnd | bug | The nightly test is timing out
rnd | bug | Release button is greyed out
maintainer | bug | Segfault when the config file is empty
maintainer | feature | Option to sort results by date
maintainer | question | How do I run this behind a proxy?
maintainer | question | Подскажите, как подключить плагин
maintainer | docs | Typo in the README
maintainer | security | Path traversal in the archive extractor
"""


@pytest.mark.parametrize("case", TYPICAL.strip().splitlines())
def test_a_typical_item_is_recognised_on_day_one(suggest, case):
    profile, expected, title = case.split(" | ")
    assert suggest(title, profile=profile).type == expected


@pytest.mark.parametrize(
    "noise",
    [
        "- [x] I agree to contribute under the Apache 2 License and its legal terms of service",
        "Licensed under the GPL; see the license agreement. Copyright (c) 2020, trademark rights.",
        "<!-- Report any security vulnerability or exploit privately, never as an issue -->",
        "If you found a security vulnerability or exploit, email security@example.com instead.",
        "This email is confidential and subject to GDPR, our privacy policy and legal review.",
        "> The site is down, a full outage, P0\n> all users affected",
        "```\nif vulnerability and exploit: raise Outage('CVE', secret)\n```",
        '{code:java}\nlog.warn("outage P0 SLO breach");\n{code}',
        "at org.example.security.Exploit.run(Vulnerability.java:12)",
        "See https://example.com/security/cve/outage and `gdpr exploit`.",
        "Scroll down, open the drop-down, and it slows down.",
        "It is a memory leak.",
        "Is this a security vulnerability? No",
        "### Security vulnerability or exploit\n\n_No response_\n\nAny GDPR impact?\nNone.",
        "This is not a security vulnerability, and there was no outage or SLO breach.",
        "We found no evidence of an exploit or data breach.",
        "Это не уязвимость и не инцидент.",
    ],
)
def test_words_that_only_look_like_cues_do_not_outweigh_a_weak_real_one(suggest, noise):
    assert suggest("Sorting shows an error", noise).type == "bug"


def test_the_same_words_count_when_the_author_means_them(suggest):
    body = "This is a security vulnerability, and there is an exploit."
    assert suggest("Sorting shows an error", body).type == "security"


def test_an_upgrade_for_a_vulnerability_is_a_security_matter(suggest):
    body = "The scanner reports CVE-2022-40152, so we should move to 6.4."
    assert suggest("Upgrade the XML library", body).type == "security"


def test_the_rationale_names_no_function_words(suggest):
    suggestion = suggest("Sorting", "It sorts, but it still sometimes shows an error when I click.")
    assert suggestion.rationale.startswith('Cues: "error".')


def test_a_negator_inside_a_cue_does_not_cancel_the_next(suggest):
    assert '"crash"' in suggest("Export", "It is not working crash follows").rationale


def test_quoted_mail_does_not_drive_the_type(suggest):
    quoted = "Outage! Production is down, P0."
    assert (
        suggest("Re: yesterday", "Please draft the release notes.", quoted=quoted).type
        == "launch-asset"
    )


def test_an_alert_is_an_incident(suggest):
    suggestion = suggest("NodeClockSkew on host 7", kind="alert")
    assert (suggestion.type, suggestion.unsure) == ("incident", False)
    assert "alert" in suggestion.rationale


def test_the_name_of_the_file_is_a_hint(suggest):
    assert suggest("Notes from Tuesday", file_name="adr-007_storage.md").type == "architecture"


def test_the_type_chosen_in_a_form_is_a_hint(suggest):
    body = "### Issue type\n\nFeature request\n\n### Details\n\nThe error text, in colour."
    assert suggest("Colours", body, profile="maintainer").type == "feature"


def test_stemming_keeps_senses_apart(suggest):
    assert "Cues" not in suggest("Custom fonts").rationale
    assert suggest("Customers").type == "user-signal"


def test_an_item_with_no_evidence_is_unsure_and_says_so(suggest):
    suggestion = suggest("Thursday")
    assert suggestion.unsure
    assert suggestion.rationale.startswith("No cue")


def test_the_rationale_quotes_the_words_as_they_were_written(suggest):
    assert suggest("It keeps crashing").rationale == 'Cues: "crashing".'


def test_cues_alone_never_claim_nine_in_ten(suggest):
    assert 0.8 < suggest("Outage: SEV1, site down, P0, SLO breach").confidence < 0.9


@pytest.mark.parametrize("unit", ["<!--", "`", "[ ", "a.", "**", "not ", "^ ", "\n", "<a", " "])
def test_huge_repetitive_text_is_read_only_up_to_a_limit(suggest, unit):
    huge = unit * 300_000
    assert suggest(f"Crash {huge}", f"{huge} outage P0 SEV1").type == "bug"


@given(st.text(max_size=60), st.text(max_size=200))
def test_any_text_gets_one_repeatable_suggestion(suggest, title, body):
    suggestion = suggest(title, body)
    assert 0 < suggestion.confidence < 0.9
    assert suggestion == suggest(title, body)


def test_an_item_is_classified_alike_alone_and_in_a_batch(desk):
    texts = [
        Text("It is not"),
        Text("Outage", "no"),
        Text(""),
        Text("crash", "scroll"),
        Text("down"),
    ]
    classify = desk.classifier.classify
    assert classify(texts) == [classify([text])[0] for text in texts]


def test_labels_from_a_tracker_are_cues_only_when_asked(desk, reopen):
    text = Text("Thursday", labels=("sql injection",))
    assert desk.classifier.classify([text])[0].type != "security"
    trusting = reopen("[classifier]\nlabel_hints = true")
    assert trusting.classifier.classify([text])[0].type == "security"


def test_a_label_that_names_a_type_is_evidence_but_hides_no_need_for_approval(desk):
    crash, leak = (
        "The export crashes with an error",
        "SQL injection vulnerability in the login form",
    )
    texts = [Text(title, labels=("p2", "kind/enhancement")) for title in (crash, leak)]
    first, second = desk.classifier.classify(texts)
    assert (first.type, second.type) == ("requirement", "security")
    assert 'labelled "kind/enhancement"' in first.rationale


PROFILES = ["rnd", "maintainer", "operations", "research", "creative"]


@pytest.mark.parametrize("profile", PROFILES)
def test_a_guess_with_a_faint_sign_of_a_security_matter_is_not_left_for_last(reopen, add, profile):
    desk = reopen(f'profile = "{profile}"')
    for title in (
        "Customer list is downloadable without an account",
        "I was sent a payslip meant for a colleague",
    ):
        assert add(title, into=desk).priority != "low"


@pytest.mark.parametrize("profile", PROFILES)
def test_what_may_be_a_security_matter_is_not_of_low_risk(reopen, add, profile):
    desk = reopen(f'profile = "{profile}"')
    for title in (
        "I can see another company's invoices",
        "Question: why does my dashboard list orders that are not mine?",
        "Feedback: users love that the admin page opens without a login",
    ):
        item = add(title, into=desk)
        assert item.risk in ("high", "critical")
        assert item.type == "security" or "May be a security matter" in item.rationale


@pytest.mark.parametrize("profile", PROFILES)
def test_an_ordinary_title_is_not_warned_of(reopen, add, profile):
    desk = reopen(f'profile = "{profile}"')
    for title in (
        "How do I download my invoices?",
        "Search is broken",
        "API latency is above 2s on checkout",
        "Cannot read properties of undefined",
    ):
        item = add(title, into=desk)
        assert item.type != "security" and "security matter" not in item.rationale


def test_the_encoder_notices_a_security_matter_that_has_no_cue(reopen, add):
    desk = reopen('profile = "maintainer"')
    item = add("Why did my colleague's medical notes come up in my search?", into=desk)
    assert "security matter" not in item.rationale
    desk.background.finish()
    assert "May be a security matter" in desk.items.get(item.id).rationale
