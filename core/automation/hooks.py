"""Hooks: a command that is run after an event, for writing back to a tracker or notifying.

What is owed follows from the event log, so a crash between a decision and its hook loses nothing.
"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from triagedesk.core.errors import DeskError
from triagedesk.core.intake.tally import Failure
from triagedesk.storage import deliveries, events
from triagedesk.storage.deliveries import Delivery
from triagedesk.storage.events import Event

if TYPE_CHECKING:
    from triagedesk.core.automation.settings import HookSettings
    from triagedesk.core.desk import Desk

SLACK_S = 30


class Hooks:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._store = desk.store

    def run(self) -> list[Failure]:
        """Runs what is owed, oldest first, and gives what failed."""
        failures: list[Failure] = []
        for name in deliveries.cursors(self._store):
            if hook := self._desk.config.hooks.get(name):
                self._notice(name, hook)
                failures += self._deliver(name, hook)
        return failures

    def adopt(self) -> None:
        hooks = self._desk.config.hooks
        for name, hook in hooks.items():
            self._desk.items.check(hook.query, f"hooks.{name}.query")
        with self._store.write():
            deliveries.keep_only(self._store, list(hooks), events.latest_id(self._store))

    def _notice(self, name: str, hook: HookSettings) -> None:
        store = self._store
        while page := events.after(store, cursor := deliveries.cursors(store)[name]):
            due = [event for event in page if _trigger(event) in hook.on]
            ids = [event.item_id for event in due if event.item_id]
            matching = set(self._desk.items.configured(f"is:any {hook.query}", ids))
            owed = [(event.id, event.item_id) for event in due if event.item_id in matching]
            with store.write():
                if deliveries.cursors(store)[name] == cursor:  # else another process has noticed
                    deliveries.owe(store, name, owed, page[-1].id)

    def _deliver(self, name: str, hook: HookSettings) -> list[Failure]:
        store, failures = self._store, []
        if not deliveries.unfinished(store):
            return []
        deliveries.expire(store, "it was interrupted, and may or may not have had its effect")
        while delivery := deliveries.claim(store, name, hook.timeout + SLACK_S):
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
                events.append(store, self._desk.actor, [(kind, delivery.item_id, data)])
        return failures

    def _call(self, name: str, hook: HookSettings, delivery: Delivery) -> str | None:
        from triagedesk.core.work import process

        (event,) = events.after(self._store, delivery.event_id - 1, limit=1)
        item = self._desk.items.detail(delivery.item_id).to_json()
        payload = json.dumps({"event": event.to_json() | {"kind": _trigger(event)}, "item": item})
        permit = self._desk.trust.require(hook.command, f"hooks.{name}")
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
