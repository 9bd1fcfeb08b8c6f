import json
import os
import stat
from unittest.mock import patch

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from tests.workshop import BODY, needs_root, sh
from triagedesk.core.base.errors import Refused
from triagedesk.core.readers.records import Record
from triagedesk.core.work.proof import results
from triagedesk.core.workspace import private


@pytest.fixture
def worked(shop):
    desk = shop.configure({"make": sh("echo forty rows; echo kept > notes")}, {"make": {}})
    assert shop.run().state == "completed" and desk.completion.verify() == []
    return desk


def test_a_note_is_evidence_with_a_receipt_and_a_lesson(desk, add):
    item = add("The export is cut short")
    desk.decisions.done([item], "Raised the page size")
    assert [each.summary for each in desk.work.evidence(item.id)] == ["Raised the page size"]
    assert [each.summary for each in desk.observations.latest()] == ["Raised the page size"]
    assert desk.completion.receipt(item.id).problems == []
    desk.decisions.undo()
    assert (desk.work.evidence(item.id), desk.observations.latest()) == ([], [])
    assert (desk.completion.receipt(item.id), desk.audit.verify()) == (None, [])


def test_one_note_on_many_items_is_one_lesson(desk, add):
    desk.decisions.done([add(f"Disk {number} is full") for number in range(5)], "Rotated the logs")
    assert (len(desk.observations.latest()), desk.completion.verify()) == (1, [])


def test_a_receipt_can_be_checked_without_triagedesk(worked):
    saved = json.loads((worked.workspace.root / "runs/1/1/receipt.json").read_text())
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(json.loads(saved["body"])["key"]))
    message = b"triagedesk receipt\n" + saved["body"].encode()
    assert key.verify(bytes.fromhex(saved["signature"]), message) is None


def test_copies_that_an_interrupt_cut_short_are_made_by_the_next_run(shop):
    def write_only_briefs(root, run, files, write=results._write):
        if "receipt.json" in files:
            raise KeyboardInterrupt
        write(root, run, files)

    desk = shop.configure({"make": sh("echo forty rows")}, {"make": {}})
    with patch.object(results, "_write", write_only_briefs), pytest.raises(KeyboardInterrupt):
        shop.run()
    desk.work.run()
    assert (desk.workspace.root / "runs/1/1/result.md").read_text() == "forty rows\n"
    assert (len(desk.work.evidence(1)), desk.completion.verify()) == (1, [])


def test_the_key_is_private_or_else_not_used(worked, reopen, add):
    key = private.root() / "keys/signing.pem"
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    key.chmod(0o644)
    with pytest.raises(Refused, match="chmod 600"):
        reopen().decisions.done([add("Another")], "Done")


@pytest.mark.parametrize(
    ("alteration", "named"),
    [
        (
            "update evidence set record = replace(record, 'forty', 'fifty')",
            "evidence 1 (make) was altered",
        ),
        ("update evidence set record = 'junk'", "evidence 1 (make) was altered"),
        ("update evidence set record = null", "evidence 1 (make) was erased with no purge"),
        ("update evidence set id = 7", "evidence 1 (make) was removed"),
        ("update outputs set data = 'fifty rows'", "the output of evidence 1 (make) was altered"),
        ("update contents set data = 'x' where length(data) = 5", "the file notes of evidence 1"),
        ("update contents set data = 'x' where length(data) > 5", "the diff of evidence 1"),
        ("update runs set brief = '{}'", "its brief was altered"),
        ("update runs set commit_id = 'abc'", "its commit was altered"),
        ("update items set title = 'Another matter'", "its title or body was altered"),
        (
            "update receipts set body = replace(body, 'pass', 'fail')",
            "its signature does not match",
        ),
        ("update items set type = 'ops'", "its type was altered; the receipt says bug"),
        ("update items set owner = 'nobody'", "its owner was altered"),
        ("update items set risk = 'low'", "its risk was altered"),
        ("update items set state = 'rejected'", "its state was altered"),
        ("update receipts set body = '[]'", "cannot be read"),
        ("delete from receipts", "its receipt is missing"),
    ],
)
def test_verify_names_what_was_altered(worked, alteration, named):
    worked.store.execute(alteration)
    (problem,) = worked.completion.verify()
    assert problem.startswith("item 1: ") and named in problem


def test_a_correction_after_completion_is_told_and_is_no_alteration(worked):
    worked.decisions.correct([1], "ops")
    checked = worked.completion.receipt(1)
    assert (checked.problems, checked.since[0]) == (
        [],
        "its type has changed since, from bug to ops",
    )
    worked.decisions.undo()
    assert (worked.completion.verify(), worked.completion.receipt(1).since) == ([], [])


def test_the_evidence_says_when_the_text_has_changed_since(worked, run):
    edited = Record("The export is cut short", f"{BODY} Also at 50.", external_id="W-1")
    worked.intake.take([edited], source="tests")
    assert "this receipt is for an earlier revision" in run("evidence", 1).out
    assert worked.completion.verify() == []


def test_a_receipt_cannot_be_moved_to_another_item(worked, add):
    worked.store.execute("update receipts set item_id = ?", [add("Another").id])
    assert "item 2: its receipt was signed for item 1" in worked.completion.verify()


def sign_with_another_key(reopen, add, monkeypatch, tmp_path):
    """Gives the file that vouches for that key."""
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("XDG_STATE_HOME", str(tmp_path / "other"))
        other = reopen()
        other.decisions.done([add("The export is cut short")], "Done")
    (proof,) = (other.workspace.root / "keys").iterdir()
    assert reopen().completion.verify() == []
    return proof


@pytest.mark.parametrize(
    "spoil",
    [
        lambda proof: proof.unlink(),
        lambda proof: proof.chmod(0o664),
        pytest.param(lambda proof: os.chown(proof, 54321, -1), marks=needs_root),
    ],
)
def test_a_key_is_a_users_only_by_a_file_that_no_one_else_could_have_written(
    reopen, add, monkeypatch, tmp_path, spoil
):
    spoil(sign_with_another_key(reopen, add, monkeypatch, tmp_path))
    assert "not known to be" in reopen().completion.verify()[0]


def test_a_planted_link_does_not_redirect_the_copies(shop, caplog):
    desk = shop.configure({"make": sh("true")}, {"make": {}})
    (desk.workspace.root / "runs").symlink_to(shop.outside)
    assert (shop.run().state, list(shop.outside.iterdir())) == ("completed", [])
    assert "no copy was left" in caplog.text


def test_forgetting_leaves_no_text_and_a_receipt_that_verifies(worked):
    worked.purges.purge([1])
    tables = ("runs", "tasks", "outputs", "contents", "evidence", "receipts")
    kept = str([worked.store.rows(f"select * from {table}") for table in tables])
    assert not any(word in kept for word in ("forty", "kept", "export"))
    assert list((worked.workspace.root / "runs").iterdir()) == []
    assert worked.completion.verify() == []
