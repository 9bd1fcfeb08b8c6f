"""Hooks: a command that is run after an event, for writing back to a tracker or notifying.

What is due follows from the event log, so a crash between a decision and its hook loses nothing.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.base.credentials import redact
from triagedesk.core.base.errors import DeskError, UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.decisions.kinds import KINDS
from triagedesk.core.intake.tally import Failure
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import cursors, deliveries, events
from triagedesk.storage.deliveries import Delivery
from triagedesk.storage.driver import Store
from triagedesk.storage.events import Event
from triagedesk.storage.item import CLOSED

if TYPE_CHECKING:
    from triagedesk.core.config.automation import HookSettings
    from triagedesk.core.config.schema import Config
    from triagedesk.core.external.trust import Trust
    from triagedesk.core.items.lookup import Items

TRIGGERS = ("received", "updated", *KINDS, "mute", "unmute", "undo", *CLOSED)
SLACK_S = 30


@dataclass
class Hooks:
    _store: Store
    _workspace: Workspace
    _config: Config
    _trust: Trust
    _items: Items

    def run(self) -> list[Failure]:
        """Runs what is pending, oldest first, and gives what failed."""
        failures: list[Failure] = []
        for name in cursors.of(self._store, "hook"):
            if hook := self._config.hooks.get(name):
                self._notice(name, hook)
                failures += self._deliver(name, hook)
        return failures

    def apply_config(self) -> None:
        hooks = self._config.hooks
        for name, hook in hooks.items():
            self._items.check(hook.query, f"hooks.{name}.query")
            for trigger in sorted(set(hook.on).difference(TRIGGERS)):
                key = f"{self._workspace.config_path}: hooks.{name}.on"
                raise UsageError(f'{key}: no event is "{trigger}"; {advice(trigger, TRIGGERS)}')
        with self._store.write():
            cursors.keep_only(self._store, "hook", hooks)
            deliveries.keep_only(self._store, hooks)

    def _notice(self, name: str, hook: HookSettings) -> None:
        store = self._store
        while page := events.after(store, cursor := cursors.of(store, "hook")[name]):
            due = [event for event in page if _trigger(event) in hook.on]
            ids = [event.item_id for event in due if event.item_id]
            matching = set(self._items.configured(f"is:any {hook.query}", ids))
            pending = [(event.id, event.item_id) for event in due if event.item_id in matching]
            with store.write():
                if cursors.of(store, "hook")[name] == cursor:  # else another process has noticed
                    deliveries.enqueue(store, name, pending)
                    cursors.advance(store, "hook", name, page[-1].id)

    def _deliver(self, name: str, hook: HookSettings) -> list[Failure]:
        store, failures = self._store, []
        if not deliveries.unfinished(store):
            return []
        cause, hold = (
            "it was interrupted, and may or may not have had its effect",
            hook.timeout + SLACK_S,
        )
        deliveries.expire(store, cause, name, hold)
        while delivery := deliveries.claim(store, name, hold):
            try:
                error = self._call(name, hook, delivery)
            except DeskError as refusal:
                error = str(refusal)
            with store.write():
                if error:
                    deliveries.fail(store, delivery.id, error)
                    failures.append(Failure(f"hook {name} on #{delivery.item_id}", error))
                else:
                    deliveries.remove(store, [delivery.id])
                kind = "hook failed" if error else "hook ran"
                data = {"what": name, "reason": error}
                events.append(store, [(kind, delivery.item_id, data)])
        return failures

    def _call(self, name: str, hook: HookSettings, delivery: Delivery) -> str | None:
        from triagedesk.core.external import process

        (event,) = events.after(self._store, delivery.event_id - 1, limit=1)
        detail = self._items.detail(delivery.item_id)
        item = detail.to_json() | {"path": detail.path and redact(detail.path)}
        payload = json.dumps({"event": event.to_json() | {"kind": _trigger(event)}, "item": item})
        permit = self._trust.require(hook.command, f"hooks.{name}")
        return process.run(
            permit.command,
            cwd=permit.folder,
            stdin=payload.encode(),
            timeout=hook.timeout,
            env=process.environment(hook.env),
        ).problem


def _trigger(event: Event) -> str:
    """A tracker's own history is closed as it is taught, which is no news to anyone."""
    if event.kind == "transition":
        return "" if event.data.get("gate") == "history" else str(event.data.get("to"))
    return "" if event.data.get("history") else event.kind
