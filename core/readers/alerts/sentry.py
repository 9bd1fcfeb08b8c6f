"""Sentry's issues, the events that set off its alert rules, and its metric alerts."""

from typing import Any

from triagedesk.core.readers.alerts.payload import (
    Flat,
    Shape,
    keyword,
    moment,
    section,
    stamp,
    take,
)
from triagedesk.core.readers.records import Record
from triagedesk.storage.messages import Message

_OF_A_RULE = ("aggregate", "query", "environment")
_METRIC_STATES = {"2": "resolved", "10": "warning", "20": "critical"}


def shape_of(value: dict[str, Any]) -> Shape | None:
    if "shortId" in value and "id" in value:
        return _issue
    if "issue_id" in value and "event_id" in value:
        return _event
    if "alertRule" in value and "dateStarted" in value:
        return _listed_metric
    if "triggering_rules" in value and "culprit" in value and "id" in value:
        return _plugin
    if "action" in value and isinstance(data := value.get("data"), dict):
        if "metric_alert" in data:
            return _metric
        if "comment_id" in data and "issue_id" in data:
            return _comment
    return None


def _issue(flat: Flat) -> Record:
    return Record(
        take(flat, "title"),
        "\n".join(filter(None, (take(flat, "metadata.value"), take(flat, "culprit")))),
        kind="alert",
        external_id=take(flat, "shortId"),
        global_id=f"alert:sentry:{take(flat, 'id')}",
        source="sentry",
        url=take(flat, "permalink", "web_url") or None,
        created_at=moment(take(flat, "firstSeen")),
        fired_at=moment(take(flat, "lastSeen")),
        resolved=keyword(flat, "status") in ("resolved", "ignored"),
        standing=True,
        # The histogram slides with the clock, so it would make every poll look like news.
        fields={key: value for key, value in flat.items() if not key.startswith("stats.")},
    )


def _event(flat: Flat) -> Record:
    issue, seen = take(flat, "issue_id"), take(flat, "datetime", "timestamp")
    record = _issue(flat | {"id": issue, "shortId": issue, "firstSeen": seen, "lastSeen": seen})
    record.standing = False
    return record


def _plugin(flat: Flat) -> Record:
    """The webhook of the legacy integration."""
    event, issue = section(flat, "event."), take(flat, "id")
    named = {"title": take(flat, "message"), "web_url": take(flat, "url"), "issue_id": issue}
    kept = {key: event[key] for key in ("title", "timestamp", "environment") if key in event}
    return _event(flat | named | kept)


def _comment(flat: Flat) -> Record:
    data = section(flat, "data.")
    issue, at = take(data, "issue_id"), stamp(take(data, "timestamp"))
    record = _issue({"id": issue, "shortId": issue, "title": f"Sentry issue {issue}"})
    words, key = take(data, "comment"), take(data, "comment_id")
    record.follow_up = True
    record.messages = (Message(words, flat.get("actor.name"), at, key),)
    return record


def _metric(flat: Flat) -> Record:
    alert, data = section(flat, "data.metric_alert."), section(flat, "data.")
    rule = section(alert, "alert_rule.")
    return _metric_alert(
        rule,
        alert,
        keyword(flat, "action"),
        (take(alert, "date_started"), take(alert, "date_closed")),
        data,
    )


def _listed_metric(flat: Flat) -> Record:
    state = _METRIC_STATES.get(flat.get("status", ""), "")
    times = take(flat, "dateStarted"), take(flat, "dateClosed")
    return _metric_alert(section(flat, "alertRule."), flat, state, times, {})


def _metric_alert(
    rule: Flat, alert: Flat, state: str, times: tuple[str, str], told: Flat
) -> Record:
    """Sentry opens a new incident at each firing, so the item is the rule's."""
    number, name = rule.get("id") or alert.get("id", ""), rule.get("name") or alert.get("title", "")
    resolved = state == "resolved"
    fields = {key: value for key, value in rule.items() if key in _OF_A_RULE}
    fields |= {"alertname": name, "project": alert.get("projects", "")}
    return Record(
        alert.get("title") or name,
        told.get("description_text", ""),
        kind="alert",
        external_id=f"metric-{number}",
        global_id=f"alert:sentry:metric:{number}",
        source="sentry",
        url=told.get("web_url"),
        created_at=moment(times[0]),
        updated_at=moment(times[1]),
        resolved=resolved,
        fields=fields if resolved or not state else fields | {"severity": state},
    )
