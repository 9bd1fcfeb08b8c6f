"""The rules of docs/architecture.md that import-linter cannot state."""

import ast
import inspect
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from triagedesk import Desk
from triagedesk.core.base.parts import Forgetting, part
from triagedesk.core.decisions.decisions import Decisions
from triagedesk.core.decisions.kinds import KINDS
from triagedesk.core.wiring import PARTS
from triagedesk.storage import dump

ROOT = Path(__file__).parents[1]
SOURCES = {
    str(path.relative_to(ROOT)): ast.parse(path.read_text())
    for folder in ("core", "storage", "tui", "src/triagedesk/cli")
    for path in (ROOT / folder).rglob("*.py")
    if "samples" not in path.parts
}
GUARDED = {
    *("state", "waiting_on", "gate", "closed_at", "snoozed_until", "duplicate_of", "triaged_at"),
    *("approved_by", "requires_approval", "due_at", "needs_info", "muted_until"),
    *("type", "type_by", "owner", "owner_by", "stage", "chain", "action", "risk"),
}


def modules_with(test):
    return {name for name, tree in SOURCES.items() if any(map(test, ast.walk(tree)))}


def test_only_the_lifecycle_changes_an_items_state_and_route():
    def assigns(node):
        stores = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        return stores and node.attr in GUARDED and ast.unparse(node.value) != "self"

    def saves(node):
        return isinstance(node, ast.Call) and ast.unparse(node.func) in (
            "items.save",
            "items.insert",
        )

    assert modules_with(assigns) == modules_with(saves) == {"core/items/lifecycle.py"}


def test_no_two_classes_share_a_name():
    tops = (node for tree in SOURCES.values() for node in tree.body)
    names = Counter(node.name for node in tops if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_wrong_profile_is_refused_with_asserts_off(desk):
    desk.workspace.config_path.write_text('profile = "missing"')
    command = [sys.executable, "-O", "-m", "triagedesk", "-w", desk.workspace.root, "list"]
    assert "no such profile" in subprocess.run(command, capture_output=True, text=True).stderr


def test_every_part_builds_and_declares_its_duties(desk):
    assert all(getattr(desk, each.name) is not None for each in PARTS)


def test_a_part_that_can_forget_must_say_so():
    class Cache:
        def forget(self, item_id): ...

    class Owner:
        quiet = part()(lambda self: Cache())
        declared = part(Forgetting)(lambda self: Cache())

    with pytest.raises(TypeError, match="Forgetting"):
        _ = Owner().quiet
    assert isinstance(Owner().declared, Cache)


def test_a_purge_reaches_a_table_that_nobody_told_it_of(desk, add):
    first, second = add("A leaked token"), add("Another")
    desk.store.execute("create table later_feature (item_id integer, words text)")
    desk.store.execute("insert into later_feature values (1, 'token'), (2, 'kept')")
    desk.purges.purge([first.id])
    assert desk.store.rows("select * from later_feature") == [(second.id, "kept")]


def test_a_table_that_names_no_item_is_known_to_purge(desk):
    """A new one holds no item's words, or else a part must forget them and it is listed here."""
    forgotten_by_parts = """words entries spellings term_counts vector encoding_signs mention
        entit unsettled model_parts"""
    erased_by_purge = "items files originals unpacked_originals chunks sightings field_names"
    no_words = """mutes cursors facts slots source_runs tainted carried_files unlinked unembedded
        connections unindexed lesson_edition taught_types cue_changes documents passages sqlite_
        phrase_encodings"""
    known = tuple(f"{forgotten_by_parts} {erased_by_purge} {no_words}".split())
    others = [table.name for table in desk.store.db.tables if not dump.of_items(table)]
    assert [name for name in others if not name.startswith(known)] == []


def test_every_decision_is_in_the_table_of_kinds():
    methods = {name for name in vars(Decisions) if not name.startswith("_")}
    assert methods - {"by", "reporting", "undo", "undoable"} == set(KINDS)


def test_the_desk_can_be_inspected():
    assert "items" in dict(inspect.getmembers(Desk))
