from pathlib import Path

import pytest

from triagedesk.core.base.errors import UsageError
from triagedesk.core.config import profile

TYPES = {
    "rnd": "security incident bug user-signal requirement architecture research experiment "
    "eval-finding launch-asset ops legal-compliance",
    "operations": "security incident bug docs ops request",
    "creative": "brief content-request asset experiment report ops legal-compliance security",
    "research": "question study experiment synthesis report ops security",
    "maintainer": "bug feature question docs security",
}


@pytest.fixture
def load(write):
    def load(text):
        path = write("own.toml", text)
        return profile.load(path.name, path.parent)

    return load


@pytest.mark.parametrize("name", profile.built_in())
def test_a_built_in_profile_has_its_types_with_cues_in_both_languages(name):
    types = profile.load(name, Path()).types
    assert list(types) == TYPES[name].split()
    for each in types.values():
        assert {cue.isascii() for cue in each.cues} == {True, False}
        assert {example.isascii() for example in each.examples} == {True, False}


def test_rnd_routes_bugs_and_guards_the_risky_types():
    types = profile.load("rnd", Path()).types
    assert (types["bug"].chain, types["bug"].parallel) == (
        ("debugger", "engineer", "qa"),
        ("reviewer",),
    )
    guarded = {name for name, each in types.items() if each.requires_approval}
    assert guarded == {"security", "incident", "legal-compliance"}


def test_a_profile_extends_another(load):
    own = load("""
        extends = "maintainer"
        drop = "docs"
        due_hours.low = 10
        [types.bug]
        owner = "core"
        weak_cues = ["crash"]
        [types.billing]
        owner = "finance"
        cues = ["invoice"]""")
    bug = own.types["bug"]
    assert (own.name, list(own.types)) == (
        "own",
        ["bug", "feature", "question", "security", "billing"],
    )
    assert (bug.owner, bug.action, own.types["billing"].chain) == ("core", "diagnose", ("finance",))
    assert ("crash" in bug.weak_cues, "crash" in bug.cues, "broken" in bug.cues) == (
        True,
        False,
        True,
    )
    assert (own.due_hours["low"], own.due_hours["critical"]) == (10, 4)


def test_a_type_borrows_a_built_in_cue_set(load):
    assert "segfault" in load('[types.defect]\nlike = "bug"').types["defect"].strong_cues


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[types.a]\nowner = oops", "line 2"),
        ('[types.a]\nrisk = "huge"', "types.a.risk"),
        ('[types.a]\nonwer = "x"', "types.a.onwer: no such setting"),
        ('[types.a]\ncues = "invoice"', "types.a.cues"),
        ('[types.a]\ncues = [""]', "types.a.cues.0"),
        ('[types.a]\nlike = "bugs"', "types.a.like"),
        ("[types.a]\nlike = 3", "types.a"),
        ('stages = ["x"]\n[types.a]\nstage = "y"', "types.a.stage"),
        ('extends = "nope"', "extends: nope: no such profile"),
        ('extends = "own.toml"', "cannot extend itself"),
        ('extends = "rnd"\ndrop = ["nope"]', 'drop: "nope"'),
        ('extends = "rnd"\ntypes = 3', "types"),
        ('extends = "rnd"\n[brief.needs]\nbgu = ["steps"]', "brief.needs.bgu: no such type"),
        ("", "types"),
    ],
)
def test_a_mistake_names_the_file_and_the_line_or_key(load, text, complaint):
    with pytest.raises(UsageError, match=r"own\.toml") as caught:
        load(text)
    assert complaint in str(caught.value)


def test_a_profile_of_one_bare_type_works(run, write, reopen, add):
    assert run("profile", "use", write("own.toml", "[types.only]")).code == 0
    desk = reopen()
    desk.decisions.accept([add(f"Thing {n}", into=desk) for n in range(12)])
    desk.classifier.refresh()
    assert add("Anything", into=desk).type == "only"


def test_changing_profile_keeps_decisions_and_re_suggests_the_rest(desk, run, add, reopen):
    desk.workspace.config_path.write_text('# ours\nprofile = "rnd"\n')
    decided, similar = add("Stripe webhook retry error"), add("Error in Stripe webhook retries")
    bug = add("The calendar crashes")
    desk.decisions.correct([decided.id], "ops")
    desk.decisions.accept([bug.id])
    desk.classifier.refresh()

    switched = run("profile", "use", "maintainer", "--json").json
    assert (switched["resuggested"], switched["dormant"]) == (1, {"ops": 1})
    assert desk.workspace.config_path.read_text() == '# ours\nprofile = "maintainer"\n'
    assert [desk.items.get(each.id).type for each in (decided, similar)] == ["ops", "bug"]
    assert len(run("feedback", "history", "--json").json) == 2
    assert add("The calendar crashes again", into=reopen()).owner == "maintainer"
    assert desk.classifier.refresh() == 0, "a process that was left open follows the change"

    run("profile", "use", "rnd")
    assert desk.items.get(similar.id).type == "ops"


def test_a_broken_profile_is_not_switched_to(desk, run, write):
    before = desk.workspace.config_path.read_text()
    assert run("profile", "use", write("own.toml", "[types.a]\nrisk = 1")).code == 2
    assert desk.workspace.config_path.read_text() == before


def test_an_edited_profile_is_noticed_and_the_inbox_revised(add, reopen):
    item = add("Draft the release notes")
    desk = reopen('profile = "maintainer"')
    assert "launch-asset" in desk.classifier.check()[0]
    assert desk.classifier.refresh() == 1
    assert desk.items.get(item.id).type in desk.classifier.types()
    assert desk.classifier.check() == []


def test_profiles_are_listed_and_shown(run):
    assert {each["name"] for each in run("profile", "list", "--json").json} == set(TYPES)
    assert "debugger > engineer > qa + reviewer" in run("profile", "show").out
    assert "docs" in run("profile", "show", "maintainer", "--json").json["types"]


def test_a_profiles_suffix_may_be_in_capitals(tmp_path):
    (tmp_path / "TEAM.TOML").write_text("[types.bug]")
    assert list(profile.load("TEAM.TOML", tmp_path).types) == ["bug"]
