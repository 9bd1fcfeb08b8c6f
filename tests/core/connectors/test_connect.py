"""Adding connections, their secrets, and whose writes go out as whom."""

import sys
import threading

import pytest
from click.testing import CliRunner

from tests.servers.played import TOKEN
from tests.servers.programs import eventually
from triagedesk import Desk
from triagedesk.cli.main import cli
from triagedesk.core.connectors import kinds
from triagedesk.core.connectors.syncing import Order
from triagedesk.core.operations.connect import settings_of
from triagedesk.storage import learning


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("githb", "a/b"), "github"),
        (("github", "shop"), "OWNER/REPO"),
        (("github", "a/.."), "OWNER/REPO"),
        (("gitea", "a/b"), "--url"),
        (("gitea", "a/b", "--url", "git.example.invalid"), "scheme"),
        (("gitea", "a/b", "--url", "http://git.example.invalid"), "not encrypted"),
        (("gitea", "a/b", "--url", "https://me:hunter2@git.example.invalid"), "no credentials"),
        (("mail", "help", "--url", "imaps://mail.example.invalid"), "not a mail address"),
        (("mail", "a@b.invalid", "--url", "imaps://mail.example.invalid", "--write"), "--smtp"),
    ],
)
def test_a_connection_that_cannot_work_is_refused_before_any_request(run, ok, arguments, cause):
    ran = run("connect", *arguments)
    assert (ran.code, cause in ran.err, "hunter2" in ran.err, ok("connect")) == (2, True, False, [])


def test_nothing_is_written_down_unless_the_service_answers(github, run, ok, monkeypatch):
    assert "check the name" in run("connect", "github", "example/none", "--url", github.url).err
    monkeypatch.setenv("GH_TOKEN", "wrong")
    assert "GH_TOKEN" in run("connect", *github.arguments).err
    assert ok("connect") == []


@pytest.mark.parametrize(("clutter", "made"), [(False, "."), (True, "triage")])
def test_connect_makes_a_workspace_where_there_is_none(
    github, tmp_path, monkeypatch, clutter, made
):
    github.open("Checkout crashes")
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    if clutter:
        (here / "README.md").touch()
    for _ in range(2):
        assert "1 in the inbox" in CliRunner().invoke(cli, ["connect", *github.arguments]).stdout
    with Desk.open(here / made) as desk:
        assert (desk.profile.name, len(desk.connections.all())) == ("maintainer", 1)


def test_connecting_again_turns_writing_on_and_keeps_an_edited_mapping(github, ok, configure):
    ok("connect", *github.arguments)
    configure(mapping={"types": {"bug": "defect"}})
    assert ok("connect", *github.arguments, "--write")["mapping"]["types"]["bug"] == ["defect"]
    assert [each["write"] for each in ok("connect")] == [True]
    assert ok("disconnect", "shop") == []


def test_a_secret_can_come_from_another_variable_a_command_or_gh(
    github, ok, run, monkeypatch, configure, write
):
    monkeypatch.delenv("GH_TOKEN")
    gh = write("bin/gh", f'#!/bin/sh\n[ "$4" = {github.url[7:]} ] && echo {TOKEN}\n')
    gh.chmod(0o700)
    monkeypatch.setenv("PATH", f"{gh.parent}:/usr/bin:/bin")
    ok("connect", *github.arguments, "--write")
    gh.write_text("#!/bin/sh\nexit 1\n")
    ok("sync")
    assert github.requests[-1].headers["Authorization"] is None
    configure(secret_variable="SHOP_TOKEN")
    assert "SHOP_TOKEN is not set" in run("sync").err
    configure(secret_command=[sys.executable, "-c", f"print({TOKEN[::-1]!r}[::-1])"])
    ok("sync")
    assert github.requests[-1].headers["Authorization"] == f"Bearer {TOKEN}"


def test_an_address_that_a_colleague_could_have_edited_gets_no_secret(
    github, ok, run, desk, configure
):
    desk.workspace.config_path.chmod(0o666)
    ok("connect", *github.arguments)
    configure(mapping={"types": {"bug": "defect"}})
    ok("sync")
    configure(url=github.url.replace("127.0.0.1", "localhost"))
    github.requests.clear()
    assert ("triagedesk trust" in run("sync").err, github.requests) == (True, [])
    ok("trust", "--yes")
    ok("sync")


def test_a_write_goes_out_only_as_whoever_decided_unless_the_account_is_shared(
    github, ok, reopen, configure
):
    github.open("Checkout crashes")
    ok("connect", *github.arguments, "--write")
    reopen(actor="colleague").decisions.reject([1])
    assert ok("sync", "--now")["sent"] == 0
    configure(shared_account=True)
    assert ok("sync", "--now")["sent"] == 1


def test_an_entry_that_was_altered_in_the_file_is_not_sent(github, ok, run, desk):
    github.open("Checkout crashes")
    ok("connect", *github.arguments, "--write")
    ok("reply", 1, "--text", "Thanks")
    desk.store.execute("update outbox set text = 'I resign'")
    assert "not signed by you" in run("sync", "--now").err
    ok("retry")
    assert github.writes() == []


def test_replies_come_from_saved_ones_the_questions_or_the_editor(
    github, ok, run, desk, write, monkeypatch
):
    github.open("It crashes", "It just crashes with an error.")
    with desk.workspace.config_path.open("a") as file:
        file.write('[replies]\nthanks = "Thanks for {ref}, {author}. {other}"\n')
    ok("connect", *github.arguments, "--write")
    editor = write("editor", '#!/bin/sh\nsleep 0.02; echo " Bye." >> "$1"\n')
    editor.chmod(0o700)
    monkeypatch.setenv("VISUAL", str(editor))
    ok("reply", 1, "--saved", "thanks")
    ok("reply", 1, "--questions")
    ok("reply", 1, "--text", "Hello.", "--edit")
    saved, questions, edited = (each["text"] for each in ok("outbox"))
    assert saved == "Thanks for shop#1, reporter. {other}"
    assert ("?" in questions, edited.split()) == (True, ["Hello.", "Bye."])
    assert "thanks" in run("reply", 1, "--saved", "thank").err


def test_a_reply_with_a_key_in_it_is_refused(github, ok, run):
    github.open("It crashes")
    ok("connect", *github.arguments, "--write")
    ran = run("reply", 1, "--text", "Log in with postgres://app:Zx81kQp0vLm3@db.example.org/shop")
    assert (ran.code, "key or password" in ran.err, ok("outbox")) == (1, True, [])


def test_batch_syncs_and_sends_what_is_due(github, ok, run, configure):
    github.open("Checkout crashes")
    ok("connect", *github.arguments, "--write")
    configure(delay=0)
    ok("reject", 1)
    github.open("Export fails")
    ran = run("--batch", "--json").json
    assert (ran["added"], ran["sent"]) == (1, 1)


def test_a_running_desk_syncs_and_sends_by_itself(github, ok, reopen, configure):
    github.open("Checkout crashes")
    ok("connect", *github.arguments, "--write")
    configure(delay=0, every=1)
    ok("sync")
    desk, said = reopen(), []
    with desk.service.running(threading.Event(), said.append):
        desk.decisions.reject([1])
        github.open("Export fails")
        eventually(lambda: github.state(1) == "closed" and any("1 added" in e for e in said))


def test_two_processes_that_sync_at_once_send_each_entry_once(github, ok, reopen):
    for number in range(8):
        github.open(f"Report {number}")
    ok("connect", *github.arguments, "--write")
    ok("reply", "--where", "is:inbox", "--text", "Thanks")
    racers = [
        threading.Thread(target=reopen().connections.sync, args=[None, Order(now=True)])
        for _ in range(3)
    ]
    for step in (threading.Thread.start, threading.Thread.join):
        for each in racers:
            step(each)
    assert len(github.said) == 8


def test_another_package_adds_a_connector_by_an_entry_point(write, monkeypatch, ok, desk):
    write("site/pager-1.dist-info/METADATA", "Name: pager\nVersion: 1\n")
    write("site/pager-1.dist-info/entry_points.txt", f"[{kinds.GROUP}]\npager = pager:Pager\n")
    module = write(
        "site/pager.py",
        """
from triagedesk.connectors import Connector, Page, Record

class Pager(Connector):
    def pull(self, cursor):
        cursor["n"] = n = cursor.get("n", 0) + 1
        yield Page({str(n): Record(f"Page {n} for {self.settings.target}", global_id=f"pager:{n}")})
""",
    )
    monkeypatch.syspath_prepend(module.parent)
    ok("connect", "pager", "ops")
    ok("sync")

    assert {each.title for each in desk.items.list()} == {"Page 1 for ops", "Page 2 for ops"}


def test_connecting_over_an_export_keeps_its_triage(github, ok, desk, write):
    github.comment(github.open("Checkout crashes", "On submit."), "An old remark.")
    url = f"https://github.com/{github.name}/issues/1"
    ok("add", write("issues.csv", f"number,title,body,url\n1,Checkout crashes,On submit.,{url}\n"))
    ok("reject", 1)
    ok("connect", *github.arguments)
    assert [(each.status, each.unread) for each in desk.items.list("is:any")] == [
        ("rejected", False)
    ]


def test_a_reporter_who_answers_by_editing_ends_the_wait(github, ok, item):
    github.open("Checkout crashes", "On submit.")
    ok("connect", *github.arguments, "--write")
    ok("reply", 1, "--text", "Which version?", "--wait")
    github.edit(1, body="On submit. Version 2.3.")
    ok("sync", "--now")
    assert (item(1).status, item(1).unread) == ("inbox", True)


def test_a_pull_request_is_not_closed_from_here(github, ok, run):
    github.open("Mend the cart", noun="pull")
    ok("connect", *github.arguments, "--write")
    assert "merged or closed at its tracker" in run("done", 1, "--notes", "Looks good").err
    assert ok("outbox") == []


@pytest.mark.usefixtures("with_worker")
def test_the_worker_starts_learning_while_a_first_sync_takes_in_comments(github, desk):
    for number in range(3):
        github.comment(github.open(f"Checkout {number} crashes", labels=["bug"]), "With zanzibar")
    unlabelled = github.open("Checkout 9 crashes")
    desk.connecting.add(settings_of("github", github.name, url=github.url))
    assert desk.worker.is_running() and not learning.is_behind(desk.store)
    assert desk.items.get(unlabelled).type == "bug"
    assert len(desk.memory.search("zanzibar")) == 3
