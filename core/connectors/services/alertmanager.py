"""Prometheus Alertmanager. Its list leaves ended alerts out, so absence is what resolves one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from triagedesk.core.connectors import reading
from triagedesk.core.connectors.api import Api, Refusal
from triagedesk.core.connectors.connector import (
    Connector,
    Cursor,
    Gone,
    Page,
    Rejected,
    Ticket,
    require_url,
)
from triagedesk.core.connectors.reading import Json
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings

_PAGE = 200
_COMMENT = "Muted in triagedesk"
REFILLED = timedelta(minutes=5)
"""It forgets its alerts in a restart, and has been sent them again after this long."""


class Alertmanager(Connector):
    SECRETS = ("ALERTMANAGER_TOKEN",)
    WRITES = frozenset({"silence"})
    every_s = 30

    @classmethod
    def check(cls, settings: ConnectionSettings) -> str:
        require_url(settings, "https", "http")
        return "alertmanager"

    @cached_property
    def _api(self) -> Api:
        url = f"{self.settings.url or ''}".removesuffix("/api/v2") + "/api/v2"
        headers = {"Authorization": f"Bearer {self.secret}"} if self.secret else {}
        return Api(url, headers, self.stop, "set ALERTMANAGER_TOKEN")

    def close(self) -> None:
        self._api.close()

    def vocabulary(self) -> Mapping[str, list[str]]:
        self._alerts()
        return {}

    def pull(self, cursor: Cursor) -> Iterator[Page]:
        alerts = self._alerts()
        is_whole = self._has_refilled(cursor)  # after the list, so that no restart falls between
        for start in range(0, len(alerts), _PAGE):
            listed = {each["fingerprint"]: each for each in alerts[start : start + _PAGE]}
            yield reading.page(listed, reading.record)
        if is_whole:
            yield Page(open_keys={each["fingerprint"] for each in alerts})

    def _has_refilled(self, cursor: Cursor) -> bool:
        with suppress(Refusal):  # a proxy may pass only the alerts
            status = self._api.get("/status")
            started = status.data["uptime"]
            restarted = cursor.setdefault("started", started) != started
            if restarted and status.at - datetime.fromisoformat(started) < REFILLED:
                return False
            cursor["started"] = started
        return True

    def fetch(self, key: str) -> Record:
        raise Gone("resolved")

    def silence(self, ticket: Ticket, until: str | None, user: str) -> None:
        """It matches all of the alert's labels, so a graver one still pages."""
        comment = f"{_COMMENT} ({ticket.key})"
        for silence_id in self._silences.pop(comment, ()):
            self._api.send("DELETE", f"/silence/{silence_id}")
        if until and until > clock.now():
            span = {"startsAt": clock.now(), "endsAt": until}
            body = {"matchers": self._matchers(ticket), "createdBy": user, "comment": comment}
            self._silences[comment] = [
                self._api.send("POST", "/silences", body | span)["silenceID"]
            ]

    @cached_property
    def _silences(self) -> dict[str, list[str]]:
        """The ids of those in force, by their comments. A storm's thousands share one listing."""
        found: dict[str, list[str]] = {}
        for each in self._api.objects(self._api.get("/silences").data):
            if each["status"]["state"] != "expired":
                found.setdefault(each["comment"], []).append(each["id"])
        return found

    def _matchers(self, ticket: Ticket) -> list[Json]:
        if ticket.key not in self._labels:
            raise Rejected("the alert has stopped firing, so there is nothing to silence")
        own = self._labels[ticket.key]
        # A silence also covers alerts that have further labels, unless it asks for their absence.
        further = sorted(self._label_names[own.get("alertname")] - own.keys())
        labels = (own | dict.fromkeys(further, "")).items()
        return [{"name": name, "value": value, "isRegex": False} for name, value in labels]

    @cached_property
    def _labels(self) -> dict[str, dict[str, str]]:
        return {each["fingerprint"]: each["labels"] for each in self._alerts()}

    @cached_property
    def _label_names(self) -> dict[str | None, set[str]]:
        """Those that each rule's alerts have between them."""
        names: dict[str | None, set[str]] = {}
        for labels in self._labels.values():
            names.setdefault(labels.get("alertname"), set()).update(labels)
        return names

    def _alerts(self) -> list[Json]:
        return self._api.objects(self._api.get("/alerts").data)
