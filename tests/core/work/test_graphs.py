from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.base.errors import UsageError
from triagedesk.core.work.plan.plan import Plan, Step, decoded
from triagedesk.storage.texts import Text


def plan_for(shop, words="", type="bug", graph=None):
    item = shop.item(shop.accept(type=type))
    return shop.desk.graphs.plan(item, Text(words), graph, has_deliverables=False)


def test_a_chain_runs_in_order_and_its_judges_follow_the_work(shop):
    plan = plan_for(shop)
    steps = [(name, plan.steps[name].kind) for name in plan.order]
    assert steps == [
        ("debugger", "work"),
        ("engineer", "work"),
        ("qa", "check"),
        ("reviewer", "vote"),
        ("confirmation", "confirm"),
    ]


@pytest.mark.parametrize("profile", ["rnd", "maintainer", "operations", "research", "creative"])
def test_in_every_built_in_chain_qa_checks_and_the_reviewer_votes(reopen, profile):
    desk = reopen(f'profile = "{profile}"')
    for plan in map(desk.graphs.chain, desk.profile.types):
        for name, kind in (("qa", "check"), ("reviewer", "vote")):
            if name in plan.steps:
                assert (plan.steps[name].kind, name in plan.final_checks) == (kind, True)


@pytest.mark.parametrize(
    ("drop", "order"),
    [
        (["spec"], ("implement", "check", "review", "adversary")),
        (["review", "check"], ("spec", "implement", "adversary")),
        (["adversary"], ("spec", "implement", "check", "review")),
    ],
)
def test_a_dropped_step_leaves_its_neighbours_joined(shop, drop, order):
    plan = shop.configure({}, graph={"extends": "gated-loop", "drop": drop}).graphs.named("main")
    assert tuple(step.name for step in plan.reached_from(plan.start)) == order


@pytest.mark.parametrize(
    ("words", "added"),
    [
        ("Password reset loops", ["security"]),
        ("Не проходит оплата картой", ["security"]),
        ("The API_KEY is logged", ["security"]),
        ("The save button is slow", ["designer", "operations"]),
        ("The author of the build guide", []),
    ],
)
def test_risk_flags_add_checks_that_follow_all_work(shop, words, added):
    plan = plan_for(shop, words)
    checks = [
        step for step in plan.steps.values() if (step.origin, step.kind) == ("added", "check")
    ]
    assert [step.roles[0] for step in checks] == added
    assert all("engineer" in plan.needs[s.name] and s.on_fail == "engineer" for s in checks)


def test_a_workspace_turns_a_flag_off_or_adds_its_own(shop):
    flags = {"security": {"cues": []}, "data": {"role": "dba", "cues": ["migrat*"]}}
    shop.configure({}, flags=flags)
    assert plan_for(shop, "Password migration").roles[-2:] == ["reviewer", "dba"]


def test_an_override_changes_only_what_it_names(shop):
    shop.configure({}, {"check": {"roles": ["lint", "tests"]}}, {"extends": "gated-loop"})
    check = plan_for(shop).steps["check"]
    assert (check.roles, check.kind, check.on_fail) == (("lint", "tests"), "check", "implement")


def test_only_matching_items_take_a_graph(shop):
    desk = shop.configure({}, graph={"extends": "gated-loop", "query": "label:autofix"})
    ids = shop.accept(labels=("autofix",)), shop.accept()
    assert [desk.work.report(each).plan.graph for each in ids] == ["main", None]


def test_a_profile_brings_its_own_graphs(desk, reopen):
    own = 'extends = "rnd"\n[work.graphs.study.steps.read]\nroles = "researcher"'
    (desk.workspace.root / "own.toml").write_text(own)
    assert reopen('profile = "own.toml"').graphs.named("study").roles == ["researcher"]


@pytest.mark.parametrize(
    ("graph", "complaint"),
    [
        ("", "it has no steps"),
        ('steps.a.on_pass = "bb"\nsteps.b = {}', 'steps.a.on_pass: no step "bb"'),
        ('steps.a.on_pass = "b"\nsteps.b.on_pass = "a"', "on_pass never ends"),
        ("steps.a = {}\nsteps.b = {}", "steps.b: nothing leads here"),
        ('steps.a.on_fail = "b"\nsteps.b = {}', "never leads back"),
        ('steps.a = {kind = "vote", must_change = true}', "only work changes files"),
        ('extends = "gated-loop"\ndrop = ["spek"]', 'drop: no step "spek"'),
        ('extends = "gated-loop"\nsetup = "install"', "the `command` to run"),
        ('extends = "g"', "cannot extend itself"),
        ('extends = "gated-lop"', "gated-loop"),
        ('extends = "gated-loop"\nrounds = 0', "graphs.g.rounds"),
        ('extends = "gated-loop"\ncron = "61 * * * *"', "graphs.g.cron"),
        ('extends = "gated-loop"\ncron = "0 3 * * *"', "give its text as `request`"),
        ('extends = "gated-loop"\nquery = "is:nothing"', "graphs.g.query"),
    ],
)
def test_a_wrong_graph_is_refused_on_load(reopen, graph, complaint):
    with pytest.raises(UsageError, match=complaint):
        reopen(f"[graphs.g]\n{graph}")


@pytest.mark.parametrize(
    ("role", "complaint"),
    [
        ('command = "./fix.sh --fast"', "a list of arguments"),
        ('command = ["x"]\nprovider = "openai"\nmodel = "m"', "not both"),
        ('provider = "openai"', "both `provider` and `model`"),
        ('preset = "aidr"', "aider"),
        ('preset = "ollama"', "name the `model`"),
        ('preset = "codex"\nbase_url = "http://localhost:1"', "takes no `base_url`"),
        ('launcher = ["srun"]', "needs a `command`"),
    ],
)
def test_a_wrong_role_is_refused_on_load(reopen, role, complaint):
    with pytest.raises(UsageError, match=complaint):
        reopen(f"[roles.r]\n{role}")


@st.composite
def plans(draw):
    names = [str(number) for number in range(draw(st.integers(1, 7)))]
    steps = {}
    for at, name in enumerate(names):
        later = tuple(each for each in names[at + 1 :] if draw(st.booleans()))
        steps[name] = Step(name, draw(st.sampled_from(["work", "check"])), ("r",), on_pass=later)
    return Plan("g", steps, tuple(names), 3, Fraction(2, 3))


@given(plans())
def test_any_plan_can_be_ordered_stored_and_repeated(plan):
    assert decoded(plan.encoded()) == plan
    place = plan.order.index
    assert all(place(need) < place(name) for name in plan.steps for need in plan.needs[name])
    for step in plan.steps.values():
        repeated = {each.name for each in plan.again_from([step.name])}
        assert step.kind != "work" or repeated >= plan.final_checks
