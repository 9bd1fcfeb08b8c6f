"""How every screen looks, in colour, on a small terminal and a large one."""

from datetime import UTC, datetime, timedelta

import pytest
from textual.color import Color
from textual.screen import Screen

from tests.notices import fire, pods
from tests.tui import snapshot
from tests.tui.driver import alter, classes
from triagedesk.core.items.lifecycle import Changes
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock, items
from triagedesk.tui import themes

SIZES = [(80, 24), (200, 50)]
SCENES = {
    "main": ("MainScreen", ""),
    "selection": ("MainScreen", "xx"),
    "filter": ("MainScreen", "/risk:"),
    "open-item": ("MainScreen", "\n"),
    "assign": ("MainScreen", "o"),
    "item": ("ItemScreen", "l3\n"),
    "help": ("HelpScreen", "?"),
    "brief": ("BriefScreen", "Gb"),
    "versions": ("VersionsScreen", "Gbeadd timeline\nby Friday\nv"),
    "evidence": ("EvidenceScreen", "e"),
    "compare": ("CompareScreen", "G=4\n"),
    "search": ("SearchScreen", "Sbilling"),
    "reading": ("ReadingScreen", "Sdrain\n"),
    "graph": ("GraphScreen", "E/billing-api\n"),
    "overview": ("OverviewScreen", "O\t"),
    "digest": ("DigestScreen", "W"),
    "accuracy": ("AccuracyScreen", "%"),
    "failures": ("FailuresScreen", "F"),
    "outbox": ("OutboxScreen", "B"),
    "rules": ("RulesScreen", "L"),
    "storm": ("MainScreen", "/crash\n"),
    "mutes": ("MutesScreen", "H"),
    "trends": ("TrendsScreen", "t"),
    "request": ("RequestScreen", "NWe need a landing page."),
}
"""By the snapshot's name: its screen, and the keys that lead there."""
VARIES = r"\d\d \w{3} (\d{4}|\d\d:\d\d)|\d{4}-\d\d-\d\d|(?<=[ ▌])\d\.\d\d"
NO_MODEL = '[memory]\nmodel = "none"\n'
RULE = '[rules.exports]\nquery = "export"\nowner = "sre"\n'
ITEMS = [
    ("Checkout is down in every region", "incident", 0, {"repeats": 12}),
    ("A token was pasted in the build log", "security", 1, {}),
    ("Export stops at 10,000 rows", "bug", 3, {"unsure": True, "confidence": 0.41}),
    ("請求書の合計が正しくない 🧾", "bug", 2, {"assignee": "night-shift"}),
    ("Rotate the backup keys", "ops", 5, {}),
]


@pytest.fixture
def scene(reopen, add):
    """A desk whose every shown field is fixed, whatever the date, the user or the classifier."""
    desk, now = reopen(NO_MODEL, actor="operator"), datetime.now(UTC)
    for number, (title, kind, days, more) in enumerate(ITEMS, 1):
        body = f"{title}.\n\nIt began after the last release of billing-api on web-0{number % 2}."
        body += " It stops at 10,000 rows." if kind == "ops" else ""
        item = add(title, body, into=desk, created_at=now - timedelta(days=days))
        with desk.store.write():
            Changes(desk.lifecycle).route(item, kind)
            items.save(desk.store, [item])
        due = clock.stamp(now + timedelta(hours=item.id + 0.5))
        fixed = {"confidence": 0.9, "unsure": False, "rationale": "Its cues.", "due_at": due}
        alter(desk.store, item.id, **fixed | more)
    desk.observations.add("Restart billing-api gently", "Drain the queue first.", item_id=1)
    odd = desk.workspace.inbox / "odd.csv"
    odd.write_text("Ref,Wer,Wann\n1,ab,cd\n2,ef,gh\n")
    desk.intake.add([odd])
    return reopen(NO_MODEL + RULE, actor="operator")


def review_some(desk):
    ids = desk.intake.take([Record(f"Ledger {n}") for n in range(4)], source="tests")
    for item_id in ids:
        alter(desk.store, item_id, type="bug", confidence=0.9)
    desk.decisions.correct(ids[:1], "ops")
    desk.decisions.accept(ids[1:])


@pytest.mark.parametrize("size", SIZES, ids=["small", "large"])
@pytest.mark.parametrize("name", SCENES)
def test_a_screen_looks_as_it_did(console, scene, name, size):
    screen, keys = SCENES[name]
    if name == "accuracy":
        review_some(scene)
    if name in ("storm", "mutes", "trends"):
        fire(scene, *pods(24, began=150))
        for item_id in scene.items.ids("crash"):
            alter(
                scene.store,
                item_id,
                type="incident",
                confidence=0.9,
                unsure=False,
                owner="sre",
                rationale="Its cues.",
                due_at=None,
            )
    if name == "mutes":
        scene.mutes.add("service:cart", reason="A deploy is under way")
    ui = console(size=size, on=scene).type(keys)
    assert type(ui.screen).__name__ == screen
    snapshot.check(ui, name, VARIES)


def test_every_screen_has_a_snapshot():
    screens = {c.__name__ for c in classes() if issubclass(c, Screen) and not c.__subclasses__()}
    assert screens == {screen for screen, _ in SCENES.values()}
    assert all(snapshot.path_of(name, size).exists() for name in SCENES for size in SIZES)


def differ_visibly(one, other):
    """Whether two cells' backgrounds can be told apart."""
    if bool(one.reverse) != bool(other.reverse):
        return True
    first, second = (Color.from_rich_color(each.bgcolor).rgb for each in (one, other))
    return max(abs(a - b) for a, b in zip(first, second, strict=True)) >= 16


@pytest.mark.parametrize("theme", sorted(path.stem for path in themes.BUILT_IN.glob("*.toml")))
@pytest.mark.parametrize(
    ("keys", "current", "other"),
    [("", "Checkout", "Export"), ("s", "tomorrow", "activity")],
    ids=["list", "picker"],
)
def test_the_cursor_row_stands_out_in_every_theme(console, tickets, theme, keys, current, other):
    ui = console().type(f"T{theme}\n{keys}")
    assert ui.app.theme == theme

    def style_of(words):
        pieces = (piece for strip in ui.strips for piece in strip)
        return next(piece.style for piece in pieces if words in piece.text)

    assert differ_visibly(style_of(current), style_of(other))
