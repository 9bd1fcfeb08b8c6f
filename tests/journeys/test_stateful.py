"""Two people decide, undo and import in any order, and the pipeline's invariants hold."""

import csv
import shutil
import tempfile
from itertools import pairwise
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from triagedesk import Desk, Refused
from triagedesk.core.items.lifecycle import TRANSITIONS
from triagedesk.storage import events, learning

KEYS = ["A-1", "A-2", "A-3", "A-4"]
STATUSES = ["inbox", "snoozed", "active", "done", "duplicate", "rejected"]
CHOSEN = ["state", "type_by", "owner_by", "assignee", "duplicate_of", "last_decision"]

people = st.integers(0, 1)
targets = st.lists(st.integers(1, 3), min_size=1, max_size=2, unique=True)
actions = st.one_of(
    st.sampled_from([("accept",), ("approve",), ("reject",), ("reopen",), ("snooze", "1h")]),
    st.sampled_from(
        [("done", "Fixed"), ("note", "Seen"), ("assign", "qa"), ("assign", None, "me")]
    ),
    st.tuples(st.just("correct"), st.sampled_from(["bug", "security", "incident"])),
    st.tuples(st.just("duplicate"), st.integers(1, 3)),
)


class Team(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.desk = Desk.create(self.folder / "team")
        self.versions = {}
        self.shown = {}

    def teardown(self):
        try:
            assert self.desk.index.check() == self.desk.entities.check() == []
        finally:
            self.desk.close()
            shutil.rmtree(self.folder)

    def as_person(self, person):
        self.desk.store.actor = f"person-{person}"
        return self.desk.decisions

    def items(self):
        return {item.id: item for item in self.desk.items.list("is:any")}

    def take_in(self):
        path = self.folder / "tracker.csv"
        with path.open("w", newline="") as file:
            rows = [(key, f"Crash in {key}", f"Seen {n} times") for key, n in self.versions.items()]
            csv.writer(file).writerows([("id", "title", "body"), *rows])
        return self.desk.intake.add([path])

    @initialize()
    def first_import(self):
        self.versions = dict.fromkeys(KEYS[:3], 0)
        self.take_in()
        self.shown = self.items()

    @rule(edits=st.dictionaries(st.sampled_from(KEYS), st.integers(0, 2), max_size=2))
    def import_again(self, edits):
        before, known = self.items(), dict(self.versions)
        self.versions |= edits
        edited = {key for key in known if known[key] != self.versions[key]}
        tally = self.take_in()
        assert (tally.added, tally.updated) == (len(self.versions) - len(known), len(edited))
        for old in before.values():
            new = self.desk.items.get(old.id)
            assert [getattr(new, name) for name in CHOSEN] == [
                getattr(old, name) for name in CHOSEN
            ]
            assert new.type == old.type or not old.type_by
            assert not (new.external_id in edited and new.approved_by and not new.closed)

    @rule()
    def look(self):
        self.shown = self.items()

    @rule(
        person=people, ids=targets, action=actions, via=st.sampled_from(["person"] * 3 + ["agent"])
    )
    def decide(self, person, ids, action, via):
        before, lessons = self.items(), learning.examples(self.desk.store)
        try:
            decide = getattr(self.as_person(person).by(via), action[0])
            outcome = decide([self.shown[each] for each in ids], *action[1:])
        except Refused:
            assert (via, action[0]) == ("agent", "approve") and self.items() == before
            return
        assert len(outcome.items) + len(outcome.refused) == len(ids)
        decided = {item.id for item in outcome.items}
        assert all(item == before[n] for n, item in self.items().items() if n not in decided)
        if via == "agent":
            assert set(learning.examples(self.desk.store)) <= set(lessons)

    @rule(person=people, ids=targets, action=actions)
    def decide_and_think_again(self, person, ids, action):
        before, logged = self.items(), events.latest_id(self.desk.store)
        getattr(self.as_person(person), action[0])(ids, *action[1:])
        if events.latest_id(self.desk.store) > logged:
            assert self.desk.decisions.undo().refused == []
        assert [each.to_json() for each in self.items().values()] == [
            each.to_json() for each in before.values()
        ]

    @rule(person=people)
    def undo(self, person):
        decisions, before = self.as_person(person), self.items()
        if decisions.undoable():
            undone = {item.id for item in decisions.undo().items}
            assert all(item == before[n] for n, item in self.items().items() if n not in undone)

    @rule()
    def learn(self):
        chosen = {n: (item.type, item.owner) for n, item in self.items().items() if item.type_by}
        self.desk.classifier.refresh()
        assert chosen == {n: (i.type, i.owner) for n, i in self.items().items() if i.type_by}

    @invariant()
    def each_record_is_one_item_with_its_latest_text_and_one_status(self):
        found = self.items().values()
        assert sorted(item.external_id for item in found) == sorted(self.versions)
        for item in found:
            body = self.desk.items.detail(item.id).text.body
            assert body == f"Seen {self.versions[item.external_id]} times"
        for status in STATUSES:
            listed = set(self.desk.items.ids(f"status:{status}"))
            assert listed == {item.id for item in found if item.status == status}

    @invariant()
    def fields_agree_with_the_state(self):
        found = self.items()
        for item in found.values():
            assert item.closed == (item.waiting_on is None) == (item.closed_at is not None)
            assert item.duplicate_of is None or item.state == "rejected"
            assert not (item.waiting_on == "owner" and item.awaits_approval)
            assert not (item.waiting_on == "approval" and not item.awaits_approval)
            assert item.requires_approval == self.desk.profile.types[item.type].requires_approval
            for _ in found:
                item = found.get(item.duplicate_of, item)
            assert item.duplicate_of is None, "duplicates form a circle"

    @invariant()
    def the_log_verifies_and_walks_the_transition_table_to_each_state(self):
        assert self.desk.audit.verify() == []
        for item in self.items().values():
            moves = [event.data for event in self.desk.audit.transitions(item.id)]
            walk = ["received", *(move["to"] for move in moves)]
            assert [move["from"] for move in moves] == walk[:-1] and walk[-1] == item.state
            assert all(to in TRANSITIONS[start] for start, to in pairwise(walk))


TestTeam = Team.TestCase
TestTeam.settings = settings(max_examples=12, stateful_step_count=30)
