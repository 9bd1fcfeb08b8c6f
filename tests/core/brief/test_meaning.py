"""Deliverables that are asked for indirectly or doubtfully, and what is only an example of one."""

import pytest

from tests.benchmarks import briefs as benchmark
from tests.workshop import sh, shop
from triagedesk.core.brief.rules import writer
from triagedesk.core.config import profile
from triagedesk.storage.texts import Text

__all__ = ["shop"]

NICHE = """Нужно провести анализ ниши онлайн-школ английского. Монетизация: подписка. Бюджет: 2 млн.
1. Объём рынка (TAM/SAM/SOM)
2. Конкуренты (например, Skysmart, скрипты Novakid)
3. Сегментация аудитории и аватары ЦА (мамы в декрете, работающие родители)
4. CJM
5. Воронки продаж (вебинар, пробный урок, рассылка)
6. Юнит-экономика (CAC, LTV)
7. Финансовая модель на 3 года
8. Технологический стек (no-code, своя платформа)
9. Риски (юридические, технические)
10. Итоговая рекомендация go/no-go"""


def names(brief):
    return [each.name for each in brief.deliverables]


@pytest.mark.parametrize("name", ["rnd", "research"])
def test_a_niche_analysis_is_read_whole_by_the_default_profile_too(ask, name):
    brief = ask(NICHE, name)
    assert (brief.intent, brief.monetization_model) == ("niche_analysis", "подписка")
    assert brief.intent_confidence >= 0.95
    assert " ".join(names(brief)) == (
        "market_sizing competitor_landscape audience_segmentation audience_avatars "
        "customer_journey_map sales_funnels unit_economics financial_model tech_stack "
        "risk_analysis go_no_go_recommendation"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Модель монетизации: разовые продажи\nНужен TAM",
        "Открываем студию. Модель монетизации: разовые продажи. Нужен TAM.",
        "Нужен TAM. География — Россия; монетизация: разовые продажи, бюджет: 1 млн",
        "Нужен TAM\n- **Монетизация:** разовые продажи",
    ],
)
def test_a_labelled_fact_is_read_wherever_it_stands(ask, text):
    brief = ask(text)
    assert (brief.monetization_model, names(brief)) == ("разовые продажи", ["market_sizing"])


def test_examples_in_brackets_are_no_deliverables(ask):
    brief = ask("I need competitors (e.g. Rover, a funnel teardown) and a hiring plan (two vets).")
    assert names(brief) == ["competitor_landscape", "hiring_plan"]


@pytest.mark.parametrize(
    "text",
    [
        "Tests are not optional.",
        "Tests aren't optional.",
        "Tests are by no means optional.",
        "Tests are not just nice to have.",
        "Тесты не опциональны.",
    ],
)
def test_a_denied_hedge_is_a_demand(ask, text):
    assert "tests" in [each.name for each in ask(f"Refactor it. {text}", "rnd").must_haves]


@pytest.mark.parametrize(("model", "least"), [("encoder", 0.8), ("static", 0.7), ("none", 0.7)])
def test_indirect_requests_are_matched_with_any_model_or_none(model, least):
    senses = benchmark.SENSES[model]
    if model == "encoder" and not senses.contextual:
        pytest.skip("the encoder has not been fetched")
    assert min(benchmark.score(benchmark.requests("practice"), senses)) >= least


@pytest.mark.parametrize(
    ("text", "name"),
    [("Write the changlog", "release_notes"), ("Нужна сегментацыя", "audience_segmentation")],
)
def test_a_typo_is_forgiven(ask, text, name):
    assert names(ask(text, "rnd")) == [name]


def test_a_profile_teaches_a_deliverable_by_examples(write):
    table = '[brief.deliverables.nda]\nexamples = ["Have them promise to keep our plans secret"]'
    path = write("legal.toml", f'extends = "maintainer"\n{table}')
    text = Text("", "Get the vendor to promise that our plans stay secret", kind="request")
    brief = writer.write(text, profile.load(str(path), path.parent).brief)
    assert names(brief) == brief.inferred == ["nda"]


@pytest.mark.parametrize("text", ["Then roll it out.", "Get it onto 5.x."])
def test_a_fragment_is_never_a_deliverable(ask, text):
    assert names(ask(f"Update the documentation. {text}", "creative")) == ["update_documentation"]


def test_another_fields_loose_words_mean_nothing_in_a_ticket():
    text = Text("Allow the sidebar to be hidden", "Tell me if it involves any risks.")
    assert names(writer.write(text, benchmark.vocabulary("rnd"))) == ["allow_sidebar_hidden"]


def test_a_doubtful_deliverable_is_a_question_and_a_yes_adds_it(desk):
    number = desk.requests.request("Write a hiring plan for the bakery. Also sweep the pavement.")
    assert names(desk.briefs.get(number)) == ["hiring_plan"]
    assert "sweep_pavement" in [each.topic for each in desk.briefs.questions(number)]
    added = desk.briefs.answer(number, {"sweep_pavement": "yes"}).must_haves[-1]
    assert (added.name, added.raw_phrase.lower()) == ("sweep_pavement", "sweep the pavement")


def test_what_was_only_inferred_never_refuses_work(shop):
    role = sh("echo The README now explains page sizes and limits.")
    desk = shop.configure({"make": role}, {"make": {}}, {"coverage": True})
    done = desk.submit("Update the documentation. Measure how fast it is.")
    assert (done.state, desk.briefs.get(done.id).inferred) == ("completed", ["benchmark"])
    assert "benchmark seems to be asked for" in desk.work.report(done.id).not_checked[-1]


@pytest.mark.parametrize("text", ["We need a landing page", "Add a progress bar to uploads"])
def test_a_thing_that_is_plainly_named_is_not_taken_for_another(text):
    words, senses = benchmark.vocabulary("rnd"), benchmark.SENSES["encoder"]
    assert writer.write(Text("", text, kind="request"), words, senses=senses).inferred == []
