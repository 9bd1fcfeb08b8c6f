"""PagerDuty's incidents, by webhook or listing, and the events that are sent to it."""

from typing import Any

from triagedesk.core.readers.alerts.payload import (
    Flat,
    Shape,
    hashed,
    keyword,
    moment,
    objects_in,
    section,
    stamp,
    take,
)
from triagedesk.core.readers.records import Record
from triagedesk.storage.messages import Message

_MORE = "more incidents"
_NO_ALERTS = ("pagey", "service")
"""Its test of a webhook, and edits of a service, come to the same address."""


def shape_of(value: dict[str, Any]) -> Shape | None:
    if value.get("resource_type") == "incident" and "data" in value:
        return _webhook
    if "incident_number" in value and "id" in value and "urgency" in value:
        return _incident
    if "event_action" in value and value.keys() & {"dedup_key", "payload"}:
        return _event
    return None


def within(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """A page of incidents that says how many more there are, or a webhook of version 2."""
    if any(each.get("resource_type") in _NO_ALERTS for each in objects_in([value.get("event")])):
        return []
    if value.get("more") is True and (page := objects_in(value.get("incidents"))):
        total, offset = value.get("total"), value.get("offset")
        known = isinstance(total, int) and isinstance(offset, int)
        more = value["total"] - value["offset"] - len(page) if known else 1
        return [page[0] | {_MORE: more}, *page[1:]] if all(map(shape_of, page)) else None
    told = [each.get("incident") for each in objects_in(value.get("messages"))]
    incidents = objects_in(told)
    return incidents if incidents and all(map(shape_of, incidents)) else None


def _webhook(flat: Flat) -> Record:
    data, event = section(flat, "data."), take(flat, "event_type")
    at, agent = moment(flat.get("occurred_at", "")), flat.get("agent.summary")
    # A note or a status update has an id of its own, and refers to its incident.
    referred = section(data, "incident.")
    incident = data | referred
    if event.endswith(".resolved"):
        incident["status"] = "resolved"
    record = _incident(incident)
    record.updated_at = record.fired_at = at
    record.created_at = record.created_at or at
    record.author, record.fields["event_type"] = agent, event
    record.follow_up = not event.endswith((".triggered", ".reopened", ".resolved"))
    record.standing = not event.endswith(".reopened")
    if referred:
        words = record.body or event.removeprefix("incident.").replace(".", " ").replace("_", " ")
        who = agent or data.get("sender.summary")
        record.messages = (
            Message(words, who, stamp(flat.get("occurred_at", "")), automatic=not record.body),
        )
    return record


def _incident(flat: Flat) -> Record:
    incident, more = take(flat, "id"), take(flat, _MORE)
    return Record(
        take(flat, "title", "summary"),
        take(flat, "body.details", "description", "content", "message"),
        kind="alert",
        external_id=incident,
        global_id=f"alert:pagerduty:{incident}",
        source="pagerduty",
        url=take(flat, "html_url") or None,
        created_at=moment(take(flat, "created_at")),
        updated_at=moment(take(flat, "last_status_change_at", "updated_at")),
        resolved=keyword(flat, "status") == "resolved",
        follow_up=keyword(flat, "status") == "acknowledged",
        standing=True,
        left_out=int(more[:9]) if more.isdecimal() else 0,
        fields=_without_references(flat),
    )


def _event(flat: Flat) -> Record:
    payload, action = section(flat, "payload."), keyword(flat, "event_action")
    summary = take(payload, "summary")
    key = take(flat, "dedup_key") or hashed({"summary": summary, "on": payload.get("source", "")})
    # The routing key is a credential.
    service = hashed({"routing_key": take(flat, "routing_key")})
    return Record(
        summary or key,
        kind="alert",
        external_id=key,
        global_id=f"alert:pagerduty:{service}:{key}",
        source="pagerduty",
        created_at=moment(take(payload, "timestamp")),
        resolved=action == "resolve",
        follow_up=action == "acknowledge",
        standing=True,
        messages=(Message("acknowledged", automatic=True),) if action == "acknowledge" else None,
        fields=flat | payload,
    )


def _without_references(flat: Flat) -> Flat:
    """PagerDuty gives a service or a team as five keys, of which people want the name."""
    return {
        key.removesuffix(".summary"): value
        for key, value in flat.items()
        if not key.endswith((".self", ".html_url", ".type", ".id")) and key != "self"
    }
