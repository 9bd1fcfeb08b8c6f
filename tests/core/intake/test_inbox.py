import mailbox
import os
import shutil
import sys
import threading
import time
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from tests import formats
from triagedesk.core.base.errors import UsageError
from triagedesk.core.readers import folders

AT_ONCE = "[inbox]\nsettle = 0\n"
NEVER = "[inbox]\nsettle = 3600\n"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify or file leases")


def drop(desk, name, text):
    path = desk.workspace.inbox / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def titles(desk):
    return sorted(item.title for item in desk.items.list("is:any"))


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def watching(desk):
    stop, scanned = threading.Event(), threading.Event()

    def watch():
        for renamed in desk.inbox.wakeups(stop):
            desk.inbox.scan(wait=False, renamed=renamed)
            scanned.set()

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        assert scanned.wait(60)
        yield
    finally:
        stop.set()
        thread.join()


def test_temporaries_sidecars_and_pipes_are_passed_over(write):
    ignored = "a.tmp a.csv.part a.filepart ._a.csv ~$a.xlsx .a.md.swp a.md~ Thumbs.db .git/config"
    for name in ignored.split():
        write(name, "text")
    wanted = [write("a.csv", "text"), write("team/deep/b.txt", "text")]
    os.mkfifo(wanted[0].with_name("pipe"))
    assert list(folders.files(wanted[0].parent)) == wanted


def test_links_are_not_followed_out_of_the_folder(write, caplog):
    outside, inside = write("outside/notes.txt", "text"), write("inbox/a.txt", "text")
    inside.with_name("file").symlink_to(outside)
    inside.with_name("folder").symlink_to(outside.parent)
    inside.with_name("loop").symlink_to("loop")
    inside.with_name("same.txt").symlink_to("a.txt")
    assert [path.name for path in folders.files(inside.parent)] == ["a.txt", "same.txt"]
    assert "the link leads out" in caplog.text


def test_a_maildir_gives_each_delivered_message_once(reopen):
    desk = reopen(AT_ONCE)
    box = mailbox.Maildir(desk.workspace.inbox / "support")
    key = box.add(formats.mail("Outage", "Down", Message_ID="<a@example.com>"))
    box.add_folder("Billing").add(formats.mail("Invoice", "Wrong"))
    box.add_folder("Junk").add(formats.mail("Prize", "Won"))
    drop(desk, "support/tmp/123.host", "Subject: Half")
    drop(desk, "support/dovecot-uidlist", "3 V1")
    desk.inbox.scan()
    folder = desk.workspace.inbox / "support"
    (folder / "new" / key).rename(folder / "cur" / f"{key}:2,S")
    assert desk.inbox.scan().added == 0
    assert titles(desk) == ["Invoice", "Outage"]


def test_a_second_pass_adds_nothing_and_files_stay_as_they_were(reopen):
    desk = reopen(AT_ONCE)
    path = drop(desk, "a.csv", "id,title\n1,A\n2,B\n")
    assert desk.inbox.scan().added == 2
    again = reopen().inbox.scan()
    assert (again.added, again.unchanged, path.read_text()) == (0, 2, "id,title\n1,A\n2,B\n")


def test_a_single_pass_waits_for_a_file_that_has_just_been_written(reopen):
    desk = reopen("[inbox]\nsettle = 0.3\n")
    drop(desk, "a.txt", "Login fails")
    assert desk.inbox.scan().added == 1


def test_a_file_dated_in_the_future_is_still_taken(reopen):
    desk = reopen("[inbox]\nsettle = 0.2\n")
    os.utime(drop(desk, "a.txt", "Login fails"), (0, time.time() + 9999))
    assert desk.inbox.scan().added == 1


@linux_only
def test_a_file_is_not_read_while_its_writer_has_it_open(reopen):
    desk = reopen(AT_ONCE)
    with (desk.workspace.inbox / "a.txt").open("w") as file:
        print("Login fails", file=file, flush=True)
        assert desk.inbox.scan(wait=False).added == 0
    assert desk.inbox.scan(wait=False).added == 1


@linux_only
def test_a_renamed_file_does_not_wait_but_a_written_one_does(reopen, write):
    desk = reopen(NEVER)
    staged = drop(desk, "team/b.tmp", "Renamed")
    with watching(desk):
        drop(desk, "a.txt", "Written")
        staged.rename(staged.with_suffix(".txt"))
        write("c.txt", "Moved in").rename(desk.workspace.inbox / "c.txt")
        eventually(lambda: len(titles(desk)) > 1)
    assert titles(desk) == ["Moved in", "Renamed"]


@linux_only
def test_watching_survives_the_inbox_being_recreated(reopen, write):
    desk = reopen(NEVER)
    with watching(desk):
        shutil.rmtree(desk.workspace.inbox)
        os.utime(drop(desk, "team/a.txt", "Found by looking"), (0, 0))
        eventually(lambda: titles(desk) == ["Found by looking"])

        def events_come_again():
            write("b.txt", "Told by an event").rename(desk.workspace.inbox / "b.txt")
            return "Told by an event" in titles(desk)

        eventually(events_come_again)


def test_files_are_found_where_no_event_is_sent(reopen, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    monkeypatch.setenv("WATCHFILES_POLL_DELAY_MS", "3600000")
    desk = reopen(AT_ONCE)
    with watching(desk):
        drop(desk, "a.txt", "Login fails")
        eventually(lambda: titles(desk) == ["Login fails"])


def test_a_failed_file_is_read_again_once_its_columns_are_set(reopen):
    desk = reopen(AT_ONCE)
    drop(desk, "shop/a.CSV", "Ref,Was\n7,Kasse defekt\n")
    assert (desk.inbox.scan().failed, desk.inbox.scan().failed) == (1, 0)
    desk = reopen(AT_ONCE + '[inbox.files."shop/*.csv"]\ntitle = "Was"\n')
    assert (desk.inbox.scan().added, desk.failures.all()) == (1, [])


def test_archiving_moves_only_what_was_read_and_overwrites_nothing(reopen):
    desk = reopen(AT_ONCE + 'archive = "done"\n')
    drop(desk, "broken.json", "{")
    for text in ("Login fails", "Add an export to CSV"):
        drop(desk, "team/a.txt", text)
        desk.inbox.scan()
    archived = [path.name for path in folders.files(desk.workspace.root / "done" / "team")]
    assert archived == ["a.txt", "a (2).txt"]
    assert [path.name for path in folders.files(desk.workspace.inbox)] == ["broken.json"]


def test_a_file_that_was_read_just_before_an_interrupt_is_archived_by_the_next_run(reopen):
    desk = reopen(AT_ONCE + 'archive = "done"\n')
    drop(desk, "a.txt", "Login fails")
    with patch("shutil.move", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        desk.inbox.scan()
    desk.inbox.scan()
    assert [path.name for path in folders.files(desk.workspace.root / "done")] == ["a.txt"]
    assert titles(desk) == ["Login fails"]


def test_an_archive_inside_the_inbox_is_refused(reopen):
    with pytest.raises(UsageError, match="inside the inbox"):
        reopen('[inbox]\narchive = "inbox/done"\n').inbox.scan()


def test_a_file_whose_name_is_not_utf_8_is_read_once(reopen):
    desk = reopen(AT_ONCE)
    try:
        drop(desk, os.fsdecode(b"caf\xe9.txt"), "Login fails")
    except OSError:
        pytest.skip("this file system refuses such names")
    assert (desk.inbox.scan().added, desk.inbox.scan().added) == (1, 0)


def test_a_writer_may_pause_for_longer_where_work_starts_without_a_person(reopen):
    patient = AT_ONCE + 'settle_unattended = 3600\n[roles."*"]\ncommand = ["true"]\n'
    desk = reopen(patient + '[rules.all]\nquery = "is:inbox"\naccept = true\n')
    drop(desk, "paused.txt", "Delete the bucket")
    os.utime(drop(desk, "copied.txt", "Whole"), (time.time() - 1,) * 2)
    desk.inbox.scan(wait=False)
    assert titles(desk) == ["Whole"]
    assert reopen(patient).inbox.scan(wait=False).added == 1
