import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.memory import passages
from triagedesk.storage import knowledge

RUNBOOK = """# Database runbook

## Pool exhaustion

When workers block on a database connection, raise the pool size in pgbouncer.

## Backups

Snapshots are taken nightly.

```sh
# not a heading
restore --latest
```
"""


@pytest.fixture
def runbook(desk):
    path = desk.workspace.knowledge / "ops" / "database.md"
    path.parent.mkdir()
    path.write_text(RUNBOOK)
    desk.knowledge.sync()
    return path


def test_a_document_is_found_once_by_its_best_passage(desk, runbook):
    (hit,) = desk.memory.search("database snapshots")
    assert (hit.kind, hit.path) == ("knowledge", "ops/database.md")
    assert hit.title == "Database runbook › Backups"


def test_a_document_is_related_to_the_items_that_it_answers(desk, runbook, tickets):
    assert desk.memory.related(tickets["POL-20"])[0].title == "Database runbook › Pool exhaustion"


def test_an_edit_replaces_only_the_passages_that_changed(desk, runbook):
    before = knowledge.of_document(desk.store, "ops/database.md")
    assert desk.knowledge.sync() == 0
    runbook.write_text(RUNBOOK.replace("pgbouncer", "odyssey"))
    assert desk.knowledge.sync() == 1
    after = knowledge.of_document(desk.store, "ops/database.md")
    assert [kept.title for kept in after if kept in before] == ["Database runbook › Backups"]
    assert desk.memory.search("odyssey") and not desk.memory.search("pgbouncer")


def test_a_deleted_document_leaves_the_index(desk, runbook):
    runbook.unlink()
    desk.knowledge.sync()
    assert desk.memory.search("snapshots") == []
    assert desk.index.check() == []


def test_an_unreadable_document_is_reported_and_the_rest_are_read(desk):
    (desk.workspace.knowledge / "broken.pdf").write_bytes(b"%PDF-1.4\n\x00\x01")
    (desk.workspace.knowledge / "vpn.txt").write_text("Rotate the VPN keys every quarter.")
    desk.knowledge.sync()
    assert desk.memory.search("vpn keys")[0].path == "vpn.txt"
    assert [problem.split()[0] for problem in desk.index.check()] == ["knowledge/broken.pdf"]


@given(st.lists(st.tuples(st.integers(0, 600), st.sampled_from([" ", "\n", "\n\n"])), max_size=6))
def test_splitting_keeps_every_word_in_order_within_the_length(runs):
    body = "".join(f"w{run}x{n}{gap}" for run, (size, gap) in enumerate(runs) for n in range(size))
    texts = [text for _, text in passages.split("Title", body)]
    assert " ".join(texts).split() == body.split()
    assert max(map(len, texts)) <= passages.LENGTH
