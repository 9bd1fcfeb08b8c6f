"""How each connection stands, and what waits to be sent, has failed or has gone."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from triagedesk.core.base import times
from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import one_line
from triagedesk.storage import clock
from triagedesk.storage.outbox import TROUBLED, OutboxEntry
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Part, age, cell, fields, text, when

if TYPE_CHECKING:
    from triagedesk.core.connectors.connections import Connection
    from triagedesk.core.connectors.outbox.outbox import Listed
    from triagedesk.core.intake.tally import Tally

_STYLES = {"waiting": "$accent", "sending": "$accent", "sent": "$success", "cancelled": "$muted"}
_UNCONNECTED = "there is no connection; `triagedesk connect` adds one"


def sync_now(screen: DeskScreen, now: bool) -> None:
    """In a thread of its own, since no decision is to wait for the network."""
    from triagedesk.core.connectors.syncing import Order

    def sync() -> Tally:
        with screen.app.activity.of("Syncing"):
            return screen.desk.connections.sync(order=Order(now=now, stop=screen.app.closing)).tally

    if not screen.desk.connections.settings():
        raise Refused(_UNCONNECTED)
    screen.background(sync, partial(_tell, screen), lane="sync")


def _tell(screen: DeskScreen, tally: Tally) -> None:
    if tally.failures:
        raise Refused(str(tally.failures[0]))
    screen.say(f"Synced: {tally}.")


def _draw(listed: Listed, width: int) -> Content:
    entry = listed.entry
    return text(
        cell(entry.status, 11, _STYLES.get(entry.status, "$warning")),
        cell(listed.item.ref or f"#{listed.item.id}", 14, "$secondary"),
        cell(listed.what, width - 40),
        cell(entry.actor, 10, "$muted", right=True),
        cell(age(entry.created_at), 5, "$muted", right=True),
    )


def _goes(entry: OutboxEntry) -> str:
    left = (clock.moment(entry.send_at) - datetime.now(UTC)).total_seconds()
    return f"in {times.short(left)}" if left > 0 else f"at the next sync by {entry.actor}"


def _standing(connection: Connection) -> tuple[Part, Part]:
    synced = f"synced {when(connection.synced_at)}" if connection.synced_at else "never synced"
    how = f"{connection.kind} {one_line(connection.target)}, {synced}"
    how += "" if connection.write else ", read only"
    error = f"\n{one_line(connection.error)}" if connection.error else ""
    return (connection.name, "bold"), text(how, (error, "$warning"))


class OutboxScreen(LiveScreen[tuple[list["Connection"], list["Listed"]]]):
    SCOPE = "outbox"
    caption = "Outbox"

    def __init__(self) -> None:
        super().__init__()
        self._rows = self.active = Rows(_draw, self._explain)
        self._connections = Pane()
        self.body = [self._connections, self._rows.add_class("top-rule"), self.pane]
        self.pane.add_class("top-rule")

    def fetch(self) -> tuple[list[Connection], list[Listed]]:
        return self.desk.connections.all(), self.desk.outbox.all(200)

    def show(self) -> None:
        connections, entries = self.shown
        self._connections.show(fields(map(_standing, connections)) if connections else _UNCONNECTED)
        self._connections.styles.height = sum(3 if e.error else 1 for e in connections) or 1
        self._rows.empty = "Nothing has been sent, and nothing waits."
        self._rows.show_keeping(entries, lambda each: each.entry.id)
        self.pane.display = bool(entries)
        self._explain()

    def _explain(self) -> None:
        if listed := self._rows.current:
            entry = listed.entry
            style = "$warning" if entry.status in TROUBLED else "$muted"
            pairs: list[tuple[Part, Part]] = [
                ("Item", (one_line(f"#{listed.item.id} {listed.item.title}"), "bold")),
                ("Ended", when(entry.ended_at)) if entry.ended_at else ("Goes", _goes(entry)),
                ("Why", (entry.error, style) if entry.error else ""),
                ("To", entry.about if entry.text else ""),
                ("Says", entry.text or listed.what),
            ]
            self.pane.show(fields(pairs))

    def _nothing(self) -> str | None:
        return None if self._rows.current else "the outbox is empty"

    def _settled(self) -> str | None:
        if not (listed := self._rows.current) or listed.entry.status in ("waiting", *TROUBLED):
            return self._nothing()
        return f"this is already {listed.entry.status}"

    @action("Open", "enter", footer=True, unless=_nothing)
    def action_open(self) -> None:
        """Show its item."""
        self.app.show(self._rows.chosen.item.id)

    @action("Send", "r", footer=True, unless=_settled)
    def action_send(self) -> None:
        """Send this now, as yourself: over a change that overtook it, too."""
        entry = self._rows.chosen.entry
        retry = partial(
            self.write, partial(self.desk.outbox.retry, [entry.id]), lambda _: "Due now."
        )
        if entry.status in ("overtaken", "doubtful") or entry.actor != self.desk.actor:
            self.confirm(
                f"Send it all the same? {entry.error or f'It is by {entry.actor}.'}", retry
            )
        else:
            retry()

    @action("Cancel", "d", footer=True, unless=_settled)
    def action_cancel(self) -> None:
        """Do not send this. Its decision stands."""
        cancel = partial(self.desk.outbox.cancel, [self._rows.chosen.entry.id])
        self.write(cancel, lambda _: "Cancelled.")

    @action("Sync now", "S", footer=True)
    def action_sync(self) -> None:
        """Send all of yours without their delay, and fetch what has changed."""
        sync_now(self, now=True)
