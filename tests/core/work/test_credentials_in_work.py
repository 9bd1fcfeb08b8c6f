import json

import pytest

from tests.core.intake.test_secrets import KEY, holders
from tests.workshop import BODY, sh

ASK = f'The export is cut short,"{BODY}'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'id,title,body\n1,{ASK} {KEY}"\n'),
        ("a.csv", f'id,title,body\n1,{ASK}"\n2,Deploy,{KEY}\n'),
        ("a.eml", f"From: a@b.example\nX-Trace: {KEY}\nSubject: Export is cut short\n\n{BODY}"),
        (f"{KEY}.md", f"# Export is cut short\n\n{BODY}"),
    ],
)
def test_a_task_does_not_name_a_file_that_may_hold_one(shop, write, name, content):
    desk = shop.configure({"first": sh("cat")}, {"first": {}})
    desk.intake.add([write(name, content)])
    desk.decisions.correct([1], "bug")
    desk.decisions.approve([1])
    desk.work.run()
    assert json.loads(desk.work.output(desk.work.tasks(1)[0].id)[0])["source_path"] is None


def test_one_that_a_role_prints_is_stored_nowhere(shop):
    said = f"The deploy script signs in with {KEY[:4]}''{KEY[4:]}, which has expired"
    desk = shop.configure({"first": sh(f"echo '{said}'")}, {"first": {}})
    item = shop.accept()
    desk.work.run()
    assert "signs in with [redacted" in desk.work.result(item)
    assert holders(desk, KEY) == set() and desk.completion.verify() == []


def test_one_in_a_diff_stays_there_and_is_not_handed_to_the_next_role(shop):
    roles = {"first": sh(f"echo 'key = {KEY[:4]}''{KEY[4:]}' > app.ini"), "next": {}}
    desk = shop.configure(roles, {"first": {"on_pass": "next"}, "next": {}})
    item = shop.run()
    assert KEY.encode() in desk.work.diff(desk.work.evidence(item.id)[0])
    assert "+key = [redacted" in desk.work.claims.claim(item.id).assignment["diff"]
    assert {each["data"] for each in desk.exports.records() if each["table"] == "contents"} == {
        None
    }
