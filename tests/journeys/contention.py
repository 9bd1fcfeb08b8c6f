"""Deciders, watchers, a learner and a bulk import on one file at once."""

import random
import threading
import time
from dataclasses import dataclass, field

from tests.journeys import stage
from triagedesk import Desk
from triagedesk.storage import decisions

BACKLOG = 120


@dataclass
class Measures:
    waits: list[float] = field(default_factory=list)
    """Seconds that each decision waited for the write lock."""
    totals: list[float] = field(default_factory=list)
    """Seconds until each was on disk."""
    confirmed: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    import_s: float = 0.0


def crowd(folder, bulk, rows, deciders=8, watchers=1, pause=0.25):
    """Runs while `bulk` is being imported, and asserts that nothing is lost or doubled."""
    root, stop, results = folder / "team", stage.forking.Event(), stage.forking.SimpleQueue()
    backlog = [f"OLD-{n}" for n in range(BACKLOG)]
    with Desk.create(root) as desk:
        stage.drop(desk.workspace.inbox, "backlog.csv", stage.export(backlog))
        desk.service.take_in()
        desk.decisions.accept([1])
        desk.classifier.refresh()
    roles = [(_decide, n, pause) for n in range(deciders)] + [(_watch,)] * watchers + [(_learn,)]
    ready = stage.forking.Barrier(len(roles) + 1)
    others = [stage.start(_play, root, ready, stop, results, *role) for role in roles]
    importer = stage.start(_play, root, ready, stop, results, _import, bulk)
    dropped = []
    try:
        while importer.is_alive():
            dropped.append(f"NEW-{len(dropped)}")
            stage.drop(
                root / "inbox", f"{dropped[-1]}.csv", stage.export(dropped[-1:], len(dropped))
            )
            importer.join(0.5)
    finally:
        stop.set()
    whole = Measures()
    for _ in (importer, *others):
        for name, value in vars(results.get()).items():
            setattr(whole, name, getattr(whole, name) + value)
    for process in others:
        process.join()

    assert whole.errors == []
    with Desk.open(root) as desk:
        desk.service.take_in()
        assert desk.items.count("is:any") == BACKLOG + rows + len(dropped)
        made = decisions.get_many(desk.store, range(2, decisions.next_id(desk.store)))
    assert sorted(each.reason for each in made.values()) == sorted(whole.confirmed)
    assert stage.ailments(root) == []
    return whole


def _play(root, ready, stop, results, role, *args):
    measures = Measures()
    try:
        with Desk.open(root) as desk:
            desk.classifier.types()
            ready.wait(60)
            role(desk, stop, measures, *args)
    except Exception as error:
        measures.errors.append(f"{role.__name__}: {error!r}")
    results.put(measures)


def _decide(desk, stop, measures, seat, pause):
    dice, desk.store.actor = random.Random(seat), f"seat-{seat}"
    types = list(desk.classifier.types())
    while not stop.wait(dice.uniform(0, 2 * pause)):
        shown, token = desk.items.get(dice.randint(1, BACKLOG)), f"{seat}/{len(measures.waits)}"
        kind, *details = dice.choice(
            [
                ("correct", dice.choice(types), None),
                ("snooze", "1h"),
                ("assign", None, "me"),
                ("note",),
            ]
        )
        pressed = time.perf_counter()
        with desk.store.write():
            measures.waits.append(time.perf_counter() - pressed)
            outcome = getattr(desk.decisions, kind)([shown], *details, token)
        measures.totals.append(time.perf_counter() - pressed)
        measures.confirmed += [token] * len(outcome.items)


def _watch(desk, stop, measures):
    def say(message):
        measures.errors += [message] * ("error" in message or "locked" in message)

    with desk.service.running(threading.Event(), say):
        stop.wait()


def _learn(desk, stop, measures):
    while not stop.wait(0.5):
        desk.classifier.refresh()


def _import(desk, stop, measures, bulk):
    started = time.perf_counter()
    measures.errors += map(str, desk.intake.add([bulk]).failures)
    measures.import_s = time.perf_counter() - started
