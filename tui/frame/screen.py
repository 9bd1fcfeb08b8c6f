"""The base of every screen: its bars, the way keys reach it, dialogs and background work."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from textual import getters
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import Screen
from textual.widget import Widget

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import counted, one_line
from triagedesk.core.decisions.kinds import KINDS
from triagedesk.core.desk import Desk
from triagedesk.storage.item import Item
from triagedesk.tui.frame.common import Common
from triagedesk.tui.kit.actions import Actions, Bound, Keymap, bind
from triagedesk.tui.kit.dialogs import Choice, Confirmation, Dialog, Notice, Picker, Prompt
from triagedesk.tui.kit.editing import Line
from triagedesk.tui.kit.jobs import Job
from triagedesk.tui.kit.widgets import footer
from triagedesk.tui.kit.widgets.bar import Bar, Clicked, Piece
from triagedesk.tui.kit.widgets.field import Field
from triagedesk.tui.kit.widgets.lines import Lines
from triagedesk.tui.kit.widgets.overlay import Overlay
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.text import Part, joined, spread, text
from triagedesk.tui.kit.writes import Write

if TYPE_CHECKING:
    from triagedesk.tui.frame.shell import Shell

T = TypeVar("T")
Then = Callable[[T], None]


class DeskScreen(Screen[None], Actions, inherit_bindings=False):
    """A subclass sets SCOPE and `caption`, and writes `load` and its actions.

    Nothing takes Textual's focus. The app hands each key to `press`, which has finished with it
    before the next is looked at, so keys typed ahead keep their order and their meaning.
    """

    AUTO_FOCUS = ""
    if TYPE_CHECKING:
        app = getters.app(Shell)

    subject = ""
    """What it is showing, beside its caption."""
    legend: Sequence[tuple[str, str]] = ()
    """The signs that it uses and what they mean, for help."""
    active: Lines | None = None
    """The list or pane that the movement keys drive: the first in `body`, unless it is set."""

    def __init__(self) -> None:
        super().__init__()
        self.pane = Pane()
        self.body: Sequence[Widget] = [self.pane]
        """What lies between the top bar and the status line."""
        self.dialog: Dialog | None = None
        self.last_key = self.last_action = ""
        self.seen: dict[int, Item] = {}
        """By id, the items that can be decided here, as they were when first shown."""
        self.touched = 0.0
        """When the operator last pressed or clicked anything here."""
        self._typing: Field | None = None
        self._said = text()
        self._asked = self._attempting = False
        self._overlay = Overlay()
        self._bars = Bar(self.top_bar, "panel"), Bar(self._status_bar), Bar(self._footer, "panel")

    def load(self) -> None:
        """Reads and shows the screen's data: on opening, and on coming back from another."""

    def changed(self) -> None:
        """Another thread or process wrote to the workspace. A live screen reloads here."""

    def decided(self, asked: Sequence[int], made: Sequence[Item] | None) -> None:
        """A decision on these ids was made for the items in `made`, or with None is pending."""
        self.seen.clear()
        self.load()

    def as_seen(self, item: Item) -> Item:
        """The item without the decisions made since it was first shown.

        The core then refuses the first key that would overrule a colleague, and names them.
        """
        return replace(item, last_decision=self.seen.get(item.id, item).last_decision)

    def obstacle(self, kind: str, item: Item) -> str | None:
        """After a colleague's decision the key is let through, for the core to name them."""
        return KINDS[kind].obstacle(item) if self.as_seen(item) == item else None

    def bound_actions(self) -> Iterable[Bound]:
        return bind(self)

    def can_leave(self) -> bool:
        return self is not self.app.screen_stack[0]

    def leave(self) -> None:
        """What escape does."""
        self.app.back()

    def top_bar(self, width: int) -> Sequence[Piece]:
        return [Piece(text((self.caption, "bold $accent"), "  ", one_line(self.subject)))]

    def summary(self) -> Part:
        """Shown at the right of the status line."""
        return ""

    @property
    def desk(self) -> Desk:
        return self.app.desk

    @cached_property
    def keymap(self) -> Keymap:
        return Keymap([*self.bound_actions(), *bind(Common(self))], self.app.preferences.keys)

    def key_for(self, action_id: str) -> str:
        """The key to name in a message, as this user has mapped it."""
        bound = self.keymap.by_id[action_id]
        return bound.key or f'"{bound.action.label}" in the palette'

    @property
    def typing(self) -> Field | None:
        """The field that is offered each key before the actions are."""
        return self._typing

    @typing.setter
    def typing(self, field: Field | None) -> None:
        for each in filter(None, (self._typing, field)):
            each.has_caret = each is field
            each.refresh()
        self._typing = field

    def say(self, message: str, style: str = "") -> None:
        """Puts a message on the status line, until the next key."""
        self._said, self._asked = text((one_line(message), style)), True
        self.redraw()

    def add_news(self, message: str) -> None:
        """Adds to what the status line says, for news that no key asked for."""
        before = self._said if self._asked else text()
        self._said = joined("  ", [before, (one_line(message), "$accent")])
        self._asked = False
        self.redraw()

    def complain(self, message: str) -> None:
        self.say(f"! {message}", "bold $warning")

    def open_dialog(self, dialog: Dialog) -> None:
        self.dialog = dialog
        self.redraw()

    def pick(
        self, title: str, choices: Sequence[Choice[T]], then: Then[T], if_none: str = ""
    ) -> None:
        if if_none and not choices:
            raise Refused(if_none)
        self.open_dialog(Picker(title, choices, then))

    def awaits(self, key: str) -> bool:
        """Whether the key must wait for the lane "choices", whose result it acts on."""
        return bool(self.dialog and self.dialog.awaits(key))

    def pick_ranked(self, picker: Picker[T], ranked: Callable[[], Sequence[Choice[T]]]) -> None:
        """Opens the picker at once, and ranks its choices in a thread."""
        self.open_dialog(picker)
        self.background(ranked, picker.offer, lane="choices")

    def ask(
        self, title: str, then: Then[str], hint: str = "", value: str = "", required: bool = False
    ) -> None:
        self.open_dialog(Prompt(title, then, Line(value, hint), required, self.app.edit))

    def confirm(self, question: str, then: Callable[[], None]) -> None:
        self.open_dialog(Confirmation(question, then))

    def background(
        self,
        work: Callable[[], T],
        then: Then[T],
        *,
        lane: str = "",
        hold: bool = False,
        paced: bool = False,
    ) -> None:
        """Runs `work` in a thread, then `then(result)` here, if the screen is still open.

        Of the jobs waiting in one lane, only the newest runs. With `hold`, later keys wait for the
        result: use it when the result decides what they would act on. Use `paced` in
        `changed`, so that an import's stream of writes cannot keep the lane busy.
        """
        job = Job(work, partial(self._deliver, then), hold, paced)
        self.app.jobs.start((self, lane or object()), job)

    def write(self, work: Callable[[], T], said: Callable[[T], str], *, long: bool = False) -> None:
        """Runs work that changes the workspace, then loads again and says `said(result)`."""

        def then(result: T) -> None:
            if write.hold:  # once later keys have been let through, `changed` is called instead
                self.load()
            message = said(result)  # first, since it may open another screen
            self.app.top.say(message)

        label = f"{self.last_action} ({one_line(f'{self.caption} {self.subject[:40]}')})"
        write = Write(label, work, partial(self._deliver, then), long=long)
        self.start_write(write)

    def start_write(self, write: Write, if_pending: Callable[[], None] = lambda: None) -> None:
        if not self.app.writes.start(write):
            if_pending()
            self.app.top.say(f"Pending: {write.label}", "$warning")

    def _deliver(self, then: Then[T], result: T) -> None:
        if self in self.app.screen_stack:
            self.attempt(partial(then, result))

    def attempt(self, operation: Callable[[], object]) -> None:
        """Runs something that the core may refuse, and shows the refusal."""
        outer, self._attempting = self._attempting, True
        try:
            operation()
        except Exception as error:
            self.app.failed(error)
        finally:
            self._attempting = outer
        self.redraw()

    def invoke(self, bound: Bound) -> None:
        if reason := bound.why_not():
            self.complain(f"{bound.action.label}: {reason}")
        else:
            self.last_action = bound.action.label
            bound.run()

    def touch(self) -> None:
        self.touched = time.monotonic()

    def wait_for_pause(self, seconds: float) -> None:
        """For a thread: returns once no key has been pressed for this long."""
        while (left := self.touched + seconds - time.monotonic()) > 0:
            time.sleep(left)

    def press(self, key: str) -> None:
        self._said, self.last_key = text(), key
        self.touch()
        self.attempt(partial(self._route, key))

    def _route(self, key: str) -> None:
        if self.dialog and key in ("escape", "ctrl+c"):
            self.dialog.cancel()
        elif self.dialog:
            self.dialog.press(key)
        elif key == "escape" and self.app.writes.problems:
            self.app.writes.problems.clear()
        elif not (self.typing and self.typing.press(key)) and key in self.keymap.by_key:
            self.invoke(self.keymap.by_key[key])

    def paste(self, pasted: str) -> None:
        if target := self.dialog or self.typing:
            self.attempt(partial(target.paste, pasted))
        else:
            # An accidental paste must not decide a page of items.
            question = f"Run the pasted text as keys?\n{one_line(pasted[:200])}"
            self.confirm(question, partial(self.app.type_keys, pasted))

    def redraw(self) -> None:
        """Brings the bars and the dialog up to date."""
        if self.dialog and not self.dialog.is_open:
            self.dialog = None
        if self.is_mounted and not self._attempting:
            self._overlay.show(self.dialog or self._notice(), self.app.size)
            for bar in self._bars:
                bar.update()

    def _notice(self) -> Dialog | None:
        if problems := self.app.writes.problems:
            first = f"{counted(len(problems), 'change')} did not go through; esc dismisses this."
            return Notice("\n".join([first, *problems]))
        # A refusal ends with what to do next, so one too long for its line is shown whole.
        too_long = self._said.cell_length > self.app.size.width - 2
        return Notice(self._said.plain[2:]) if too_long and self._said.plain[:2] == "! " else None

    def _status_bar(self, width: int) -> list[Piece]:
        count = len(self.app.writes.pending)
        pending = (f"{count:,} pending" if count else "", "bold $warning")
        summary = "" if self.unavailable() else self.summary()
        right = joined("   ", [pending, self.app.activity.describe() or summary])
        fits = self._said.cell_length + right.cell_length < width
        return [Piece(spread(self._said, right if fits else text(), width))]

    def _footer(self, width: int) -> list[Piece]:
        if self.dialog:
            return footer.for_dialog(self.dialog)
        if self.typing and self.typing.hints:
            return footer.for_hints(self.typing.hints)
        return footer.for_actions(self.keymap.actions, self.invoke, width, typing=bool(self.typing))

    def compose(self) -> ComposeResult:
        yield self._bars[0]
        yield Vertical(*self.body, id="body")
        yield from self._bars[1:]
        yield self._overlay

    def on_mount(self) -> None:
        if self.active is None:
            self.active = next(iter(self.query(Lines)), None)
        self.attempt(self.load)

    def on_resize(self) -> None:
        self.redraw()

    def on_clicked(self, message: Clicked) -> None:
        self._said, self.last_key = text(), ""
        self.touch()
        self.attempt(message.run)

    def on_rows_opened(self) -> None:
        opens = self.keymap.by_id.get(f"{self.SCOPE}.open") or self.keymap.by_key.get("enter")
        if opens and not self.dialog:
            self.attempt(partial(self.invoke, opens))
