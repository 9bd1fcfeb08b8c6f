import pytest

from triagedesk.core.brief.model import FACTS

FORM = """\
<!-- Fill in every part. Steps, expected behaviour and version help most. -->
### App version

4.2.1

### OS version

Ubuntu 24.04

### Steps to reproduce

1. Create a sheet with 70,000 rows
2. Export it

### Expected behaviour

A file with every row.

### Actual behaviour

The file stops at row 65,536.

### Logs

_No response_

- [x] I have searched for duplicates
"""


def stated(brief):
    return {fact: getattr(brief, fact) for fact in FACTS if getattr(brief, fact) is not None}


def topics(brief):
    return [each.topic for each in brief.ambiguities]


def test_a_filled_in_form_becomes_a_spec(ticket):
    brief = ticket("[Bug] Export is cut short", FORM)
    assert brief.objective == "Fix: Export is cut short"
    assert brief.bug.model_dump() == {
        "steps": ["Create a sheet with 70,000 rows", "Export it"],
        "expected": "A file with every row",
        "actual": "The file stops at row 65,536",
        "version": "4.2.1",
    }
    assert [each.name for each in brief.deliverables] == ["bug_fix"]
    assert "Behaves as expected: A file with every row" in brief.acceptance
    assert brief.out_of_scope[0].startswith("Narrowest reading")
    assert topics(brief) == []


def test_a_report_in_prose_is_read_too(ticket):
    brief = ticket(
        "Export crashes on empty sheets",
        "Since version 4.2 the export crashes when I choose an "
        "empty sheet. It should write the header.",
    )
    assert (brief.bug.version, brief.bug.expected) == ("4.2", "It should write the header")
    assert "when I choose an empty sheet" in brief.bug.steps[0]


def test_a_russian_report_is_answered_in_russian(ticket):
    brief = ticket(
        "Не работает экспорт", "Шаги:\n1. Открыть отчёт\n2. Нажать «Экспорт»\n\nВерсия: 4.2"
    )
    assert (brief.bug.steps, brief.bug.version) == (["Открыть отчёт", "Нажать «Экспорт»"], "4.2")
    (asked,) = ticket("Не работает экспорт", "Шаги:\n1. Открыть отчёт").ambiguities
    assert asked.what_is_unclear == "В какой версии это происходит?"


def test_what_a_report_leaves_out_is_null_and_asked_for(ticket):
    brief = ticket(
        "Export crashes", "### Steps to reproduce\n\n_No response_\n\n### Version\n\n_No response_"
    )
    assert (brief.bug.steps, brief.bug.expected, brief.bug.version) == ([], None, None)
    assert topics(brief) == ["steps", "version"]
    assert all(each.suggested_default for each in brief.ambiguities)


@pytest.mark.parametrize(
    ("title", "body", "asked"),
    [
        ("Segfault in the exporter", "", ["steps", "version"]),
        ("Bug: the invoice export looks odd", "", ["steps", "expected", "version"]),
        ("Export crashes in v23", "See https://codesandbox.io/s/abc", []),
        ("Export crashes on master", "```\nexport --all\n```", []),
        ("Fix the export crash", "This PR checks for an empty list.", []),
    ],
)
def test_a_reporter_is_asked_only_what_a_maintainer_would_ask(ticket, title, body, asked):
    assert topics(ticket(title, body)) == asked


def test_a_trackers_column_gives_the_version(ticket):
    assert (
        ticket(
            "Export crashes", fields={"Fix Version/s": "5", "Affects Version/s": "4.2"}
        ).bug.version
        == "4.2"
    )


def test_a_feature_request_keeps_its_requirements_scope_and_acceptance(ticket):
    brief = ticket(
        "Feature request: export to PDF, ODS, etc.",
        "The export must keep column widths.\n\n## Non-goals\n- "
        "Charts\n\n## Acceptance criteria\n- Opens in a viewer",
    )
    assert brief.bug is None
    assert brief.requirements == ["The export must keep column widths"]
    assert brief.acceptance == ["Opens in a viewer"]
    assert brief.out_of_scope[0] == "Charts"
    assert "only the cases that it names" in brief.out_of_scope[1]


def test_a_question_asks_for_an_answer_and_no_change(ticket):
    brief = ticket("Can the export run on a schedule?")
    assert [each.name for each in brief.deliverables] == ["answer"]
    assert "no change" in brief.out_of_scope[0]


def test_a_mails_body_outranks_its_subject(ticket):
    brief = ticket("Quick favour", "Hi,\n\nCould you renew the domain?\n\nThanks", kind="mail")
    assert [each.name for each in brief.deliverables] == ["renew_domain"]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Build a funnel", {}),
        ("We lost $40k in March and prices rose in 3 months. Build a funnel.", {}),
        (
            "Analyse the market for meal kits in Spain, aimed at students. "
            "Monthly subscription, budget up to €20k, by Friday.",
            {
                "topic": "meal kits",
                "target_audience": "students",
                "geography": "Spain",
                "monetization_model": "subscription",
                "budget_constraints": "up to €20k",
                "timeline": "by Friday",
            },
        ),
        (
            "Оцени рынок курсов для школьников в Казахстане по подписке. "
            "Бюджет 500 тыс. рублей, нужно к пятнице.",
            {
                "topic": "курсов для школьников",
                "target_audience": "школьников",
                "geography": "Казахстан",
                "monetization_model": "подписка",
                "budget_constraints": "500 тыс. рублей",
                "timeline": "к пятнице",
            },
        ),
        (
            "Build a funnel\nGeography: the Faroes\nBudget:\nDeadline: soon",
            {"geography": "the Faroes", "timeline": "soon"},
        ),
    ],
)
def test_only_stated_facts_are_filled_in(ask, text, facts):
    assert stated(ask(text)) == facts


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Build a funnel. The budget is $5k. Our budget is $50k.", "budget_constraints"),
        ("I need a funnel urgently. No rush.", "timeline"),
        ("Make the checkout page faster", "target"),
        ("Build a funnel. The channel is TBD.", "open_decision"),
        ("Analyse the niche of pet hotels", "geography"),
    ],
)
def test_real_gaps_and_contradictions_are_asked_about(ask, text, topic):
    assert topic in topics(ask(text))


def test_a_clear_request_raises_no_question(ask):
    assert topics(ask("Make the checkout page 30% faster", "rnd")) == []


def test_acceptance_names_the_thing_and_not_the_words_that_ask(ask):
    brief = ask("I need LTV/CAC. Could you please draw a funnel?")
    assert brief.acceptance == ["Done: LTV/CAC", "Done: Draw a funnel"]


def test_a_specification_asks_for_its_subject_and_each_listed_part(ticket):
    body = "## Requirements\n- The file must include tax\n- Date filters\n- It should be quick"
    brief = ticket("Invoice export", body, kind="document")
    names = [each.name for each in brief.must_haves]
    assert names == ["invoice_export", "file_include_tax", "date_filters"]
    assert len(brief.requirements) == 3
