from tests.journeys import contention, stage
from triagedesk import Desk


def test_deciders_two_watchers_and_an_import_lose_nothing_and_meet_no_lock(tmp_path, write):
    bulk = write("bulk.csv", stage.export([f"BULK-{n}" for n in range(1500)]))
    assert contention.crowd(tmp_path, bulk, 1500, watchers=2, pause=0.1).confirmed


def race(root, racer, count):
    """What each of several processes returns, when all start from the same moment."""
    ready, results = stage.forking.Barrier(count), stage.forking.Queue()

    def run(seat):
        with Desk.open(root) as desk:
            desk.store.actor = f"seat-{seat}"
            results.put(racer(desk, seat, ready))

    racers = [stage.start(run, seat) for seat in range(count)]
    returned = [results.get(timeout=120) for _ in racers]
    for each in racers:
        each.join()
    return returned


def test_of_four_who_decide_the_same_items_one_wins_each_and_the_rest_are_told(desk, add):
    shown = [add(f"Crash number {n}") for n in range(10)]
    types = list(desk.classifier.types())
    desk.close()

    def correct(desk, seat, ready):
        ready.wait(60)
        return [desk.decisions.correct([item], types[seat]) for item in shown]

    rounds = zip(*race(desk.workspace.root, correct, 4), strict=True)
    for item, outcomes in zip(shown, rounds, strict=True):
        (won,) = [each for outcome in outcomes for each in outcome.items]
        refusals = [each for outcome in outcomes for each in outcome.refused]
        assert desk.items.get(item.id).type == won.type
        assert [f"seat-{types.index(won.type)} decided" in each for each in refusals] == [True] * 3


def test_several_watchers_take_each_file_in_once(desk):
    inbox, root = desk.workspace.inbox, desk.workspace.root
    for n in range(30):
        stage.drop(inbox, f"note-{n}.txt", f"Printer {n} jams\n\nIt is on floor {n}.")
    stage.drop(inbox, "tracker.csv", stage.export(range(450)))
    desk.close()

    def scan(desk, seat, ready):
        ready.wait(60)
        return desk.service.take_in()

    tallies = race(root, scan, 3)
    assert [sum(getattr(t, name) for t in tallies) for name in ("added", "updated", "failed")] == [
        480,
        0,
        0,
    ]
    assert desk.items.count("is:any") == 480
    assert desk.store.value("select count(*) from files") == 31
    assert stage.ailments(root) == []
