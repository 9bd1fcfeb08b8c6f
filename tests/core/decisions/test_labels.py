from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.items.lifecycle import Changes
from triagedesk.storage.item import Item


def test_a_persons_labels_outlast_exports_until_the_source_agrees(desk, write, run):
    def export(labels):
        desk.intake.add([write("shop.csv", f'key,title,labels\nOPS-1,Export fails,"{labels}"\n')])
        return set(desk.items.get(1).labels)

    export("ui, stale")
    assert run("label", 1, "--add", "needs-repro", "--remove", "STALE").code == 0
    assert export("ui, stale, p2") == {"ui", "p2", "needs-repro"}
    desk.intake.add([write("shop.csv", "key,title,status\nOPS-1,Export fails,Open\n")])
    assert desk.items.count("label:needs-repro") == 1
    assert export("ui, p2, Needs-Repro") == {"ui", "p2", "Needs-Repro"}
    assert export("ui, stale") == {"ui", "stale"}


def test_undo_takes_back_only_its_own_labels(desk, add):
    item = add("Export fails", labels=("ui",))
    desk.decisions.label([item], ["mine"], ["ui"])
    add("Export fails", labels=("ui", "theirs"), external_id=item.external_id)
    assert set(desk.decisions.undo().items[0].labels) == {"ui", "theirs"}


names = st.sampled_from("abcAB")
steps = st.one_of(
    st.tuples(st.sampled_from("+-"), names).map("".join), st.sets(st.sampled_from("abc"))
)


@given(st.lists(steps))
def test_the_sources_labels_can_always_be_told_from_ours(desk, steps):
    item, theirs, changes = Item(), set(), Changes(desk.lifecycle)
    for step in steps:
        if isinstance(step, set):
            changes.relabel(item, (), sorted(theirs := step))
        else:
            changes.relabel(item, [step])
            assert (step[1].lower() in map(str.lower, item.labels)) == (step[0] == "+")
        assert set(item.upstream_labels) == theirs
