"""One sync of one connection: settle what was begun, send what is due, pull what has changed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.progress import Progress
from triagedesk.core.connectors import kinds, secret
from triagedesk.core.connectors.channel import Channel
from triagedesk.core.connectors.connector import Connector, Rejected, TryLater
from triagedesk.core.connectors.labelling import Labeller
from triagedesk.core.connectors.outbox.sending import Sender
from triagedesk.core.intake.tally import Failure, Tally
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock, connections, cursors
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings
    from triagedesk.core.connectors.outbox.outbox import Outbox
    from triagedesk.core.external.trust import Trust
    from triagedesk.core.intake.intake import Intake
    from triagedesk.core.items.lifecycle import Lifecycle
    from triagedesk.core.memory.index import Index
    from triagedesk.core.workspace.worker import BackgroundWorker

_LONGEST_PAUSE = timedelta(hours=2)
"""A pause that ends later than this was noted by a clock that was wrong."""
_MISSHAPEN = (KeyError, IndexError, TypeError, ValueError, AttributeError)
"""What a connector meets in a reply that is not its service's."""


@dataclass(slots=True)
class Synced:
    tally: Tally = field(default_factory=Tally)
    sent: int = 0
    skipped: bool = False
    """Another process was syncing it."""

    def __add__(self, other: Synced) -> Synced:
        return Synced(
            self.tally + other.tally, self.sent + other.sent, self.skipped or other.skipped
        )

    def __str__(self) -> str:
        return f"{self.tally}, {self.sent:,} sent" if self.sent else str(self.tally)

    def to_json(self) -> dict[str, Any]:
        return self.tally.to_json() | {"sent": self.sent}


@dataclass(frozen=True, slots=True)
class Order:
    """What one sync is to do, and whom it tells."""

    pull: bool = True
    now: bool = False
    """Entries go without waiting out their delay."""
    patient: bool = True
    """It waits for another process's sync to end. Otherwise it leaves the work to that one."""
    stop: threading.Event = field(default_factory=threading.Event)
    progress: Progress | None = None
    say: Callable[[str], None] = lambda message: None


@dataclass
class Syncer:
    _store: Store
    _workspace: Workspace
    _trust: Trust
    _lifecycle: Lifecycle
    _intake: Intake
    _outbox: Outbox
    _index: Index
    _worker: BackgroundWorker
    _learn: Callable[[Progress | None], None]
    _catch_up: Callable[[Progress | None], None]

    def connector(
        self, name: str, settings: ConnectionSettings, stop: threading.Event
    ) -> Connector:
        """With this user's secret. Raises Refused unless they trust where it would go."""
        permit = self._trust.require(settings.secret_command, f"connections.{name}", settings)
        return kinds.named(settings.kind)(settings, secret.of(settings, permit), stop)

    def sync(self, name: str, settings: ConnectionSettings, order: Order) -> Synced:
        with self._alone(name, settings, order) as alone:
            if not alone:
                return Synced(skipped=True)
            state = connections.state(self._store, settings.key)
            with closing(self.connector(name, settings, order.stop)) as connector:
                until = state.limits.get(self._caller(connector), "")
                if clock.now() < until < clock.after(_LONGEST_PAUSE):
                    return failure(name, f"its rate limit lasts until {until}")
                labeller = Labeller(self._lifecycle, settings.mapping, connector.FIELDS)
                channel = Channel(
                    name, connector, state, self._store, self._intake, self._lifecycle, labeller
                )
                sent = self._exchange(channel, order)
        tally = channel.tally
        changed = tally.added or tally.updated or tally.messages or labeller.changed or sent
        if changed or cursors.rules_are_behind(self._store):
            self._index.catch_up(order.progress)  # first, since the worker may be learning
            self._learn(order.progress)
            self._catch_up(order.progress)  # afterwards, so that rules see what was learned
        return Synced(tally, sent)

    def _exchange(self, channel: Channel, order: Order) -> int:
        state, errors = channel.state, list[str]()
        sender = Sender(channel, self._outbox.is_own)

        def send() -> None:
            """A mail server that is down is no reason not to read the mailbox."""
            try:
                if not errors:
                    with hiding(channel.connector):
                        sender.send(clock.NEVER if order.now else clock.now())
            except TryLater as error:
                if error.wait_s:
                    raise
                errors.append(f"it cannot send: {error}")

        try:
            with hiding(channel.connector):
                self._follow_mapping(channel)
                sender.settle()
                send()
                if order.pull:
                    self._pull(channel, order, send)
        except (TryLater, Rejected) as error:
            errors.append(str(error))
            if isinstance(error, TryLater) and error.wait_s:
                until = clock.after(timedelta(seconds=error.wait_s))
                state.limits[self._caller(channel.connector)] = until
                errors[-1] += f"; syncing goes on after {until}"
        if not order.stop.is_set():
            if errors:
                state.error, state.failed_at = errors[-1], clock.now()
                channel.tally += failure(channel.name, errors[-1]).tally
            elif order.pull:
                state.error = state.failed_at = None
            connections.save(self._store, state)
        return sender.sent

    def _caller(self, connector: Connector) -> str:
        """Whose rate limit it is. Everyone on a machine shares the one for having no secret."""
        return self._store.actor if connector.secret else ""

    def _pull(self, channel: Channel, order: Order, send: Callable[[], None]) -> None:
        state, cursor, count = channel.state, deepcopy(channel.state.cursor), 0
        to_summon = not state.synced_at
        for page in channel.connector.pull(cursor):
            if to_summon and page.comments and channel.labeller.changed:
                # Comments are listed last and teach nothing, so it can learn while they come in.
                self._worker.summon()
                to_summon = False
            channel.take_page(page)
            state.cursor = deepcopy(cursor)
            connections.save(self._store, state)
            count += len(page.tickets) + sum(map(len, page.comments.values()))
            if order.progress:
                order.progress(count, 0)
            if page.open_keys is not None and "labels" in channel.connector.FIELDS.values():
                offered = channel.connector.vocabulary().get("labels", [])
                connections.keep_labels(self._store, state.key, offered)
            if page.open_keys and not state.synced_at:
                order.say(f"{channel.name}: {len(page.open_keys):,} open, and ready for triage.")
            if order.stop.is_set():
                return
            send()  # so that a long history keeps no decision waiting
        every = channel.connector.settings.every or channel.connector.every_s
        state.cursor, state.synced_at, state.outcome = cursor, clock.now(), str(channel.tally)
        state.next_at = clock.after(timedelta(seconds=every))

    def _follow_mapping(self, channel: Channel) -> None:
        mapping = channel.connector.settings.mapping.model_dump_json(include={"types", "owners"})
        if channel.state.mapping != (digest := sha256(mapping.encode()).hexdigest()[:16]):
            channel.labeller.label(connections.item_ids(self._store, channel.state.key))
            channel.state.mapping = digest

    @contextmanager
    def _alone(self, name: str, settings: ConnectionSettings, order: Order) -> Iterator[bool]:
        """Reads and writes never cross. The lock goes with its process, however that ends."""
        lock = FileLock(self._workspace.root / f".sync-{settings.key}.lock", mode=0o660)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if not order.patient:
                yield False
                return
            order.say(f"{name} is being synced by another process; waiting for it.")
            lock.acquire()
        try:
            yield True
        finally:
            lock.release()


@contextmanager
def hiding(connector: Connector) -> Iterator[None]:
    """Whatever goes wrong with a connector becomes an error for people, without its secret."""
    try:
        yield
    except (TryLater, Rejected) as error:
        error.args = (connector.without_secret(str(error)),)
        raise
    except _MISSHAPEN as error:
        cause = connector.without_secret(repr(error))[:100]
        raise TryLater(f"its reply was not as expected ({cause}); check the address") from error


def failure(name: str, error: str | DeskError) -> Synced:
    return Synced(Tally(failures=[Failure(f"connection {name}", str(error))]))
