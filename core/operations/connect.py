"""Adds a connection: tries it, writes it down with its mapping, syncs it and learns from it."""

from __future__ import annotations

import re
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.config import editing
from triagedesk.core.config.connections import ConnectionSettings
from triagedesk.core.config.tables import validate
from triagedesk.core.connectors import mapping
from triagedesk.core.connectors.syncing import Order, Synced, hiding
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import events, learning
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from collections.abc import Callable

    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.connectors.connections import Connections
    from triagedesk.core.connectors.syncing import Syncer
    from triagedesk.core.external.trust import Trust
    from triagedesk.core.intake.upstream import Interpreter
    from triagedesk.core.items.taxonomy import Types
    from triagedesk.core.operations.teach import CrossValidation, Teacher


@dataclass(frozen=True, slots=True)
class FirstSync:
    name: str
    settings: ConnectionSettings
    synced: Synced
    new_types: list[str] = field(default_factory=list)
    accuracy: CrossValidation | None = None

    def to_json(self) -> dict[str, Any]:
        learned = {"new_types": self.new_types, "accuracy": self.accuracy}
        return self.synced.to_json() | {
            "name": self.name,
            "mapping": self.settings.mapping,
            **learned,
        }


def settings_of(kind: str, target: str, **given: Any) -> ConnectionSettings:
    """As a person types them. An Alertmanager's target is its address."""
    table = {"kind": kind.lower(), "target": target.strip()}
    if table["kind"] == "alertmanager":
        table["url"] = table["target"] = table["target"].rstrip("/")
    return validate(ConnectionSettings, table | {k: v for k, v in given.items() if v}, "connect")


@dataclass
class Connecting:
    _store: Store
    _workspace: Workspace
    _trust: Trust
    _types: Types
    _interpreter: Interpreter
    _classifier: Classifier
    _connections: Connections
    _syncer: Syncer
    _teacher: Teacher
    _reload: Callable[[], None]

    def add(
        self, given: ConnectionSettings, name: str | None = None, order: Order | None = None
    ) -> FirstSync:
        """Nothing is written unless the service answers. One that is here already is updated."""
        order, usual = order or Order(), self._connections.check(given)
        name, earlier = self._place(given, name, usual)
        typed = given.model_dump(mode="json", exclude_defaults=True)
        settings = (earlier or given).model_copy(update={key: getattr(given, key) for key in typed})
        if earlier:  # what a colleague has added to it is not trusted by typing the rest
            self._trust.require(earlier.secret_command, f"connections.{name}", earlier)
        self._trust.grant_own(settings.secret_command, f"connections.{name}", settings)
        with closing(self._syncer.connector(name, settings, order.stop)) as connector:
            with hiding(connector):
                vocabulary = connector.vocabulary()
                if settings.write and "reply" in connector.WRITES:
                    connector.account()
            taxonomy = self._types.taxonomy()
            found = mapping.discover(vocabulary, connector.FIELDS, taxonomy, self._interpreter)
        found = {
            table: words for table, words in found.items() if not getattr(settings.mapping, table)
        }
        new_types = [each for each in found.get("types", ()) if not taxonomy.named(each)]
        with self._store.write():
            learning.add_types(self._store, dict.fromkeys(new_types))
            events.append(self._store, [("connect", None, {"what": name})])
        with editing.of(self._workspace) as document:
            editing.merge(document, {"connections": {name: typed | {"mapping": found}}})
        self._reload()
        synced = self._connections.sync(name, order)
        settings, accuracy = self._connections.settings()[name], None
        if settings.mapping.types and not synced.tally.failures:
            self._classifier.refresh(order.progress, thorough=True)
            accuracy = self._teacher.cross_validation()
        return FirstSync(name, settings, synced, new_types, accuracy)

    def remove(self, name: str) -> None:
        """Its items stay. Connecting it again goes on from where it was."""
        if name not in (known := self._connections.settings()):
            raise UsageError(f'there is no connection "{name}"; {advice(name, known)}')
        with editing.of(self._workspace) as document:
            del document["connections"][name]
        events.append(self._store, [("disconnect", None, {"what": name})])
        self._reload()

    def _place(
        self, given: ConnectionSettings, name: str | None, usual: str
    ) -> tuple[str, ConnectionSettings | None]:
        known = self._connections.settings()
        for own, each in known.items():
            if each.key == given.key:
                return own, each
        if name in known:
            raise UsageError(f'another connection is called "{name}"; choose another --name')
        usual = re.sub(r"[^\w-]+", "-", name or usual)[:60]
        names = (usual, *(f"{usual}-{number}" for number in range(2, len(known) + 3)))
        return next(each for each in names if each not in known), None
