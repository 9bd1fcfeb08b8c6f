"""Alertmanager, PagerDuty and Sentry payloads. Each alert keeps one id from firing to resolved."""

import hashlib
from collections.abc import Callable
from datetime import datetime
from typing import Any

from triagedesk.core.readers.dates import Dates
from triagedesk.core.readers.records import Record
from triagedesk.core.readers.vocabulary import folded

Flat = dict[str, str]
"""A payload's scalars under dotted keys. What a shape does not take out becomes the fields."""


def shape_of(value: dict[str, Any]) -> Callable[[Flat], Record] | None:
    if isinstance(value.get("labels"), dict) and (
        "startsAt" in value or "fingerprint" in value or "alertname" in value["labels"]
    ):
        return _alertmanager
    if value.get("resource_type") == "incident" and "data" in value:
        return _pagerduty_webhook
    if "incident_number" in value and "id" in value and "urgency" in value:
        return _pagerduty_incident
    if "event_action" in value and "dedup_key" in value:
        return _pagerduty_event
    if "shortId" in value and "id" in value:
        return _sentry_issue
    if "issue_id" in value and "event_id" in value:
        return _sentry_event
    return None


def _alertmanager(flat: Flat) -> Record:
    labels, notes = _section(flat, "labels."), _section(flat, "annotations.")
    # Old versions send no fingerprint. It is a hash of the labels anyway.
    fingerprint = _take(flat, "fingerprint") or _hashed(labels)
    name = labels.get("alertname", "")
    summary = _take(notes, "summary", "title")
    title = ": ".join(dict.fromkeys(filter(None, (name, summary))))
    place = labels.get("instance") or labels.get("host") or labels.get("pod")
    resolved = _is_resolved(flat)
    # While an alert fires, its end is a deadline that moves at every poll.
    ended, _ = _take(flat, "endsAt"), _take(flat, "updatedAt")
    return Record(
        f"{title} ({place})" if place and place not in title else title,
        _take(notes, "description", "message"),
        kind="alert",
        external_id=fingerprint,
        global_id=f"alert:{fingerprint}",
        source="alertmanager",
        url=_take(flat, "generatorURL") or None,
        created_at=_moment(_take(flat, "startsAt")),
        updated_at=_moment(ended) if resolved else None,
        resolved=resolved,
        fields=flat | notes | labels,
    )


def _pagerduty_webhook(flat: Flat) -> Record:
    data = _section(flat, "data.")
    # A note or a status update has an id of its own, and refers to its incident.
    referred = _section(data, "incident.")
    incident = data | referred
    if flat.get("event_type", "").endswith(".resolved"):
        incident["status"] = "resolved"
    record = _pagerduty_incident(incident)
    record.updated_at = _moment(_take(flat, "occurred_at"))
    record.created_at = record.created_at or record.updated_at
    record.author = flat.get("agent.summary")
    record.fields["event_type"] = event = _take(flat, "event_type")
    record.fired_at = record.updated_at
    record.follow_up = not event.endswith((".triggered", ".reopened", ".resolved"))
    return record


def _pagerduty_incident(flat: Flat) -> Record:
    incident = _take(flat, "id")
    return Record(
        _take(flat, "title", "summary"),
        _take(flat, "body.details", "description", "content", "message"),
        kind="alert",
        external_id=incident,
        global_id=f"alert:pagerduty:{incident}",
        source="pagerduty",
        url=_take(flat, "html_url") or None,
        created_at=_moment(_take(flat, "created_at")),
        updated_at=_moment(_take(flat, "last_status_change_at", "updated_at")),
        resolved=_is_resolved(flat),
        follow_up=flat.get("status") == "acknowledged",
        fields=_without_references(flat),
    )


def _pagerduty_event(flat: Flat) -> Record:
    payload, key = _section(flat, "payload."), _take(flat, "dedup_key")
    # The routing key is a credential.
    service = _hashed({"routing_key": _take(flat, "routing_key")})
    return Record(
        _take(payload, "summary") or key,
        kind="alert",
        external_id=key,
        global_id=f"alert:pagerduty:{service}:{key}",
        source="pagerduty",
        created_at=_moment(_take(payload, "timestamp")),
        resolved=flat.get("event_action") == "resolve",
        follow_up=flat.get("event_action") == "acknowledge",
        fields=flat | payload,
    )


def _sentry_issue(flat: Flat) -> Record:
    return Record(
        _take(flat, "title"),
        "\n".join(filter(None, (_take(flat, "metadata.value"), _take(flat, "culprit")))),
        kind="alert",
        external_id=_take(flat, "shortId"),
        global_id=f"alert:sentry:{_take(flat, 'id')}",
        source="sentry",
        url=_take(flat, "permalink", "web_url") or None,
        created_at=_moment(_take(flat, "firstSeen")),
        fired_at=_moment(_take(flat, "lastSeen")),
        resolved=_is_resolved(flat),
        # The histogram slides with the clock, so it would make every poll look like news.
        fields={key: value for key, value in flat.items() if not key.startswith("stats.")},
    )


def _sentry_event(flat: Flat) -> Record:
    issue, seen = _take(flat, "issue_id"), _take(flat, "datetime", "timestamp")
    return _sentry_issue(
        flat | {"id": issue, "shortId": issue, "firstSeen": seen, "lastSeen": seen}
    )


def _is_resolved(flat: Flat) -> bool:
    return folded(flat.get("status", "")) == "resolved"


def _take(flat: Flat, *keys: str) -> str:
    """Removes and returns the first of these that is present."""
    return next((flat.pop(key) for key in keys if key in flat), "")


def _section(flat: Flat, prefix: str) -> Flat:
    return {key.removeprefix(prefix): flat.pop(key) for key in list(flat) if key.startswith(prefix)}


def _without_references(flat: Flat) -> Flat:
    """PagerDuty gives a service or a team as five keys, of which people want the name."""
    return {
        key.removesuffix(".summary"): value
        for key, value in flat.items()
        if not key.endswith((".self", ".html_url", ".type", ".id")) and key != "self"
    }


def _hashed(labels: Flat) -> str:
    return hashlib.sha256(repr(sorted(labels.items())).encode()).hexdigest()[:16]


def _moment(text: str) -> datetime | None:
    return Dates().parse(text)
