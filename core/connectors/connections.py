"""The workspace's connections: how each stands, and syncing them on request."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.spelling import advice
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock, connections, outbox
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings
    from triagedesk.core.config.schema import Config
    from triagedesk.core.connectors.outbox.outbox import Outbox
    from triagedesk.core.connectors.syncing import Order, Synced, Syncer


@dataclass(frozen=True, slots=True)
class Connection:
    name: str
    kind: str
    target: str
    url: str | None
    write: bool
    synced_at: str | None
    """When a sync last came to its end."""
    outcome: str | None
    error: str | None
    """Of the latest attempt."""
    failed_at: str | None


@dataclass
class Connections:
    _store: Store
    _workspace: Workspace
    _config: Config
    _outbox: Outbox
    _syncer: Syncer

    def settings(self) -> dict[str, ConnectionSettings]:
        return self._config.connections

    def all(self) -> list[Connection]:
        states = ((n, s, connections.state(self._store, s.key)) for n, s in self.settings().items())
        return [
            Connection(
                *(name, given.kind, given.target, given.url, given.write),
                *(state.synced_at, state.outcome, state.error, state.failed_at),
            )
            for name, given, state in states
        ]

    def sync(self, name: str | None = None, order: Order | None = None) -> Synced:
        """Sends what is due and pulls what has changed, for one connection or for all."""
        from triagedesk.core.connectors.syncing import Order, Synced, failure

        known, synced = self.settings(), Synced()
        if name is not None and name not in known:
            raise UsageError(f'there is no connection "{name}"; {advice(name, known)}')
        for each in known if name is None else [name]:
            try:
                if since := self._store.fact(_auto_accept(known[each])):
                    self._outbox.add_auto_accepted(known[each], since)
                synced += self._syncer.sync(each, known[each], order or Order())
            except Refused as refusal:  # this user's alone, so colleagues are not shown it
                synced += failure(each, refusal)
        return synced

    def send(self, by: str = clock.NEVER) -> Synced:
        """Only sends: this user's entries that are due by then, or all of them."""
        from triagedesk.core.connectors.syncing import Order, Synced

        order = Order(pull=False, now=by == clock.NEVER)
        waiting = [name for name in self.settings() if self.has_due(name, by)]
        return sum((self.sync(name, order) for name in waiting), Synced())

    def follow(
        self,
        name: str,
        stop: threading.Event,
        say: Callable[[str], None],
        progress: Progress | None,
    ) -> None:
        """Keeps it in sync until `stop`, or until its settings change."""
        from triagedesk.core.connectors.following import Follower

        Follower(name, self._store, self, self._syncer, stop, say, progress).run()

    def has_due(self, name: str, by: str) -> bool:
        given = self.settings()[name]
        actor = None if given.shared_account else self._store.actor
        return outbox.any_due(self._store, given.key, actor, by)

    def apply_config(self) -> None:
        keys: dict[str, str] = {}
        for name, given in self.settings().items():
            try:
                self.check(given)
                if (twin := keys.setdefault(given.key, name)) != name:
                    raise UsageError(f"it is the same as connections.{twin}; remove one")
            except UsageError as error:
                where = f"{self._workspace.config_path}: connections.{name}"
                raise UsageError(f"{where}: {error}") from error
            since = self._store.fact(fact := _auto_accept(given)) or clock.now()
            self._store.set_fact(fact, since if given.write and given.send_auto_accept else "")
        if outbox.count(self._store, outbox.PENDING):
            self._outbox.fail_orphans()

    def check(self, given: ConnectionSettings) -> str:
        """Raises UsageError if it cannot work, and else gives a name for it."""
        from triagedesk.core.connectors import kinds

        for rule in set(given.send_rules).difference(self._config.rules):
            raise UsageError(f'there is no rule "{rule}"; {advice(rule, self._config.rules)}')
        return kinds.named(given.kind).check(given)


def _auto_accept(given: ConnectionSettings) -> str:
    """The fact that says since when it has been allowed to send."""
    return f"auto-accept sends to {given.key}"
