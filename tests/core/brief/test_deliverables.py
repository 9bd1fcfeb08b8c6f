import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.benchmarks import briefs as benchmark
from triagedesk.core.base.errors import UsageError
from triagedesk.core.brief.model import Brief
from triagedesk.core.brief.rules import outline, writer
from triagedesk.core.config import profile
from triagedesk.storage.texts import Text


def wanted(brief):
    return {each.name: each.priority for each in brief.deliverables}


@pytest.mark.parametrize(
    ("name", "phrasings"),
    {
        "market_sizing": ["TAM", "объём рынка", "оценку объема рынка", "анализ рынка"],
        "unit_economics": ["LTV/CAC", "юнит-экономику"],
        "customer_journey_map": ["a CJM", "карту пути клиента"],
        "sales_funnels": ["sales funnels", "воронки", "пару воронок"],
        "audience_avatars": ["buyer personas", "портреты ЦА"],
        "audience_segmentation": ["audience segments", "сегментацию"],
        "tech_stack": ["the tech stack", "стек технологий"],
        "risk_analysis": ["a risk assessment", "анализ рисков"],
        "roi_analysis": ["the ROI", "срок окупаемости"],
        "financial_model": ["a P&L", "финмодель"],
        "competitor_landscape": ["competitors", "анализ конкурентов"],
        "content_strategy": ["a content plan", "контент-стратегию"],
        "sales_scripts": ["sales scripts", "скрипты продаж"],
        "go_no_go_recommendation": ["a go/no-go", "итоговую рекомендацию"],
        "mvp_scope": ["the MVP scope", "состав MVP"],
        "legal_considerations": ["legal considerations", "юридические аспекты"],
    }.items(),
)
def test_each_research_deliverable_is_known_in_both_languages(ask, name, phrasings):
    for phrase in phrasings:
        verb = "I need" if phrase.isascii() else "Подготовь"
        assert wanted(ask(f"{verb} {phrase}.")) == {name: "must_have"}, phrase


@pytest.mark.parametrize(
    "text", ["Analyse the niche of pet hotels", "Проанализируй нишу зоогостиниц"]
)
def test_analysing_a_niche_implies_market_sizing(ask, text):
    brief = ask(text)
    assert (brief.intent, wanted(brief)) == ("niche_analysis", {"market_sizing": "must_have"})


def test_an_implied_deliverable_can_be_declined(ask):
    assert wanted(ask("Analyse the niche of pet hotels: just personas. No need for TAM.")) == {
        "audience_avatars": "must_have"
    }


@pytest.mark.parametrize(
    "text",
    [
        "Give me the TAM. No need for scripts or a funnel.",
        "Give me the TAM; scripts and a funnel are not needed.",
        "Give me the TAM without scripts or a funnel",
        "Give me the TAM\n\nOut of scope:\n- scripts\n- a funnel",
        "Нужен TAM, скрипты и воронки не нужны",
        "Нужен TAM. Ни скрипты, ни воронки не нужны.",
    ],
)
def test_what_is_declined_is_out_of_scope(ask, text):
    brief = ask(text)
    assert wanted(brief) == {"market_sizing": "must_have"}
    assert re.search("(scripts|скрипты).*(funnel|воронки)", " ".join(brief.out_of_scope).lower())


@pytest.mark.parametrize(
    "text",
    [
        "I need the TAM and, if possible, a CJM.",
        "I need the TAM and a CJM (optional).",
        "I need the TAM. A CJM would be nice.",
        "Нужен TAM. Если останется время, сделай CJM.",
    ],
)
def test_a_hedge_makes_only_its_own_deliverable_optional(ask, text):
    assert wanted(ask(text)) == {
        "market_sizing": "must_have",
        "customer_journey_map": "nice_to_have",
    }


@pytest.mark.parametrize(
    "text", ["It would be nice to have a CJM", "Don't forget the CJM", "Не забудь про CJM"]
)
def test_politeness_and_double_negatives_still_ask(ask, text):
    assert wanted(ask(text)) == {"customer_journey_map": "must_have"}


def test_a_mention_is_not_a_request(ask):
    assert (
        wanted(ask("Our funnel leaks and competitors are circling. We already have a CJM.")) == {}
    )


def test_one_phrase_can_ask_for_several_things(ask):
    brief = ask("Work out the TAM/LTV for us")
    assert [(each.name, each.raw_phrase) for each in brief.deliverables] == [
        ("market_sizing", "Work out the TAM/LTV for us"),
        ("unit_economics", "Work out the TAM/LTV for us"),
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Prepare a SWOT analysis and a hiring plan", ["swot_analysis", "hiring_plan"]),
        ("Составь план найма", ["plan_nayma"]),
        ("Write a story about cats and dogs", ["story_cats"]),
        ("Skip empty rows", ["skip_empty_rows"]),
    ],
)
def test_a_request_outside_the_vocabulary_gets_its_own_name(ask, text, names):
    assert list(wanted(ask(text))) == names


def test_asking_and_declining_is_a_contradiction_unless_it_is_taken_back(ask):
    assert "sales_funnels" in [
        a.topic for a in ask("Build a funnel. No need for a funnel.").ambiguities
    ]
    retracted = ask("Build a funnel and a CJM. Actually, no need for a funnel.")
    assert list(wanted(retracted)) == ["customer_journey_map"]
    assert "sales_funnels" not in [each.topic for each in retracted.ambiguities]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Assess our support team", "team_assessment"),
        ("Стоит ли нам поднимать цены?", "strategic_question"),
        ("Following up on the last report, expand the risks", "follow_up"),
        ("Order more coffee", "other"),
    ],
)
def test_intent_follows_the_wording(ask, text, intent):
    assert ask(text).intent == intent


def test_a_custom_profile_brings_its_own_vocabulary(write):
    path = write(
        "legal.toml",
        'extends = "rnd"\n[brief.deliverables.nda]\nphrases = ["(nda|non disclosure agreement)"]',
    )
    words = profile.load(str(path), path.parent).brief
    assert list(wanted(writer.write(Text("Draft two non-disclosure agreements"), words))) == ["nda"]


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ('[brief.deliverables.nda]\nphrases = ["(a|(b|c))"]', "do not nest"),
        ('[brief.intents.deal]\nimplies = ["nda"]', "add .brief.deliverables.nda"),
        ("[brief.strictness]\nhigh = 3", "brief.strictness.high"),
    ],
)
def test_a_mistake_in_a_vocabulary_is_named(write, table, complaint):
    path = write("legal.toml", f'extends = "rnd"\n{table}')
    with pytest.raises(UsageError, match=complaint):
        profile.load(str(path), path.parent)


@pytest.mark.parametrize(
    ("request_", "names"),
    [
        ("Who else sells dictation software to law firms?", ["competitor_landscape"]),
        ("Дайте оценку рынка юридических услуг.", ["market_sizing"]),
        ("Кто ещё продаёт такие кассы?", ["competitor_landscape"]),
        ("They loved the unit economics. Now I need a CJM.", ["customer_journey_map"]),
        ("Воронка настроена. Нужна финмодель.", ["financial_model"]),
        ("Work out the ROI and explain your method.", ["roi_analysis"]),
        ("Нужно:\n1. Конкуренты и их слабые места", ["competitor_landscape"]),
        ("Scope of work\n- TAM\nNot included: funnels", ["market_sizing"]),
        ("Оцените риски. Учтите сезонность.", ["risk_analysis"]),
        ("Посчитай ROI, оформи в гугл-таблице и скинь ссылку.", ["roi_analysis"]),
        ("I need personas. Focus on mothers of toddlers.", ["audience_avatars"]),
        ("Work out the ROI and write a hiring plan.", ["roi_analysis", "hiring_plan"]),
        (
            "Write call scripts and, time permitting, a CJM.",
            ["sales_scripts", "customer_journey_map"],
        ),
        ("Нужны аватары. Окупаемость пока не считай.", ["audience_avatars"]),
        ("Based on the CJM, a funnel and sales scripts.", ["sales_funnels", "sales_scripts"]),
        ("Give me the TAM, but also a hiring plan.", ["market_sizing", "hiring_plan"]),
        ("I need the TAM neither scripts nor a funnel", ["market_sizing"]),
        ("SWOT and TAM for Lisbon", ["swot", "market_sizing"]),
        ("How should we launch in Spain?", []),
        ("LTV about 300, churn 5%. Build a funnel.", ["sales_funnels"]),
        ("Сделай TAM. Нужна страница партнёров.", ["market_sizing", "stranitsa_partnerov"]),
        ("Нужен расчёт: денежный поток по месяцам.", ["financial_model"]),
    ],
)
def test_a_setting_a_remark_or_a_detail_is_no_deliverable(ask, request_, names):
    assert list(wanted(ask(request_))) == names


@pytest.mark.parametrize(
    ("request_", "names"),
    [
        ("Our P&L is stale. Please refresh it.", ["financial_model"]),
        ("У нас есть CJM для розницы. Нужна такая же для опта.", ["customer_journey_map"]),
        ("Нужна финмодель, хотя нет, её уже посчитали. Давайте CJM.", ["customer_journey_map"]),
        ("I need a P&L. We already have the data for it.", ["financial_model"]),
        ("Design a funnel for each.", ["sales_funnels"]),
        ("We have a CJM. Redo, please, the TAM.", ["market_sizing"]),
        ("We have a CJM. Update the hiring plan for it.", ["update_hiring_plan"]),
    ],
)
def test_a_reference_speaks_for_the_last_thing_named(ask, request_, names):
    assert list(wanted(ask(request_))) == names


def test_a_loose_word_counts_only_where_it_is_what_is_asked_for(ask):
    assert list(wanted(ask("Give the reps some rebuttals."))) == ["sales_scripts"]
    assert list(wanted(ask("The reps have rebuttals."))) == []
    assert list(wanted(ask("Write a hiring plan for the market."))) == ["hiring_plan"]


@pytest.mark.parametrize("label", ["Expected: all 500 rows.", "Actual: 100 rows."])
def test_a_plea_after_a_reports_last_label_is_still_a_request(ticket, label):
    body = f"Steps: export 500 rows.\n{label}\nPlease fix it and update the documentation."
    assert list(wanted(ticket("Export crashes", body))) == ["bug_fix", "documentation"]


def test_the_requests_that_the_rules_were_tuned_on_stay_right():
    known = [each for name in ("tuned", "regression") for each in benchmark.requests(name)]
    assert min(benchmark.score(known)) >= 0.97


def test_the_benchmark_holds_out_at_least_as_many_requests_as_it_tunes_on():
    texts = {
        name: {each["text"] for each in benchmark.requests(name)}
        for name in (*benchmark.TUNED, *benchmark.UNSEEN)
    }
    assert len(texts["held-out"]) >= len(texts["tuned"]) >= 30
    assert len(set().union(*texts.values())) == sum(map(len, texts.values()))


PIECES = """no need for not don't and but if time TAM funnel fix the crash make it please без не
нужен воронка для рынка budget $5k by Friday market of , : ; ( ) — - ? . ` " ** ## 1) 2) Steps:
Expected: ``` skip only maybe who customers which backend redo same рынок
is так чтобы"""
WORDS = st.sampled_from([*PIECES.split(), "\n", "\n\n"])


@given(
    text=st.lists(WORDS, max_size=30).map(" ".join) | st.text(),
    titled=st.booleans(),
    name=st.sampled_from(["research", "rnd"]),
)
def test_any_text_gives_a_valid_brief_that_quotes_it(text, titled, name):
    given_text = Text(text[:20], text[20:]) if titled else Text("", text, kind="request")
    brief = writer.write(given_text, benchmark.vocabulary(name))
    assert Brief.model_validate_json(brief.model_dump_json()) == brief
    assert len(wanted(brief)) == len(brief.deliverables)
    for each in brief.deliverables:
        assert all(word in brief.raw_query for word in re.findall(r"\w+", each.raw_phrase))


def test_a_request_too_long_to_read_says_so(ask):
    brief = ask(
        "Build a funnel.\n" + "Some background follows here.\n" * (outline.MOST_PROSE // 20)
    )
    assert list(wanted(brief)) == ["sales_funnels"]
    assert brief.ambiguities[0].topic == "unread"
