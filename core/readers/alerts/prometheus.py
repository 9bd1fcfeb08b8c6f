"""Alerts made of labels, from Alertmanager, Prometheus and Grafana, by webhook or listing."""

from typing import Any

from triagedesk.core.readers.alerts.payload import (
    Flat,
    Shape,
    hashed,
    moment,
    objects_in,
    section,
    stamp,
    take,
)
from triagedesk.core.readers.records import Record
from triagedesk.core.readers.vocabulary import folded
from triagedesk.storage import clock

_LEFT_OUT = "truncatedAlerts"
_GRAFANAS = ("silenceURL", "valueString", "dashboardURL", "grafana_folder", "__alert_rule_uid__")
_ENDED = ("resolved", "normal", "inactive")
_WAITING = ("pending",)


def shape_of(value: dict[str, Any]) -> Shape | None:
    labels = value.get("labels")
    if not isinstance(labels, dict) or "alerts" in value:  # a group or a rule has labels too
        return None
    dated = value.keys() & {"startsAt", "activeAt", "fingerprint"}
    return _alert if dated or "alertname" in labels else None


def within(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Opens a webhook, a group or a listing of rules, and leaves out what is only pending."""
    if shape_of(value):
        return [] if _state(value.get("state")) in _WAITING else [value]
    if value.get("status") == "success" and isinstance(data := value.get("data"), dict):
        groups = objects_in(data.get("groups"))
        if groups and all("rules" in group for group in groups):
            rules = (rule for group in groups for rule in objects_in(group["rules"]))
            return _begun([alert for rule in rules for alert in objects_in(rule.get("alerts"))])
        value = data
    held = objects_in(value.get("alerts"))
    if not all(map(shape_of, held)) or not (held or value.get("alerts") == []):
        return None
    if not held and not value.keys() <= {"alerts", "labels", "receiver", "totals"}:
        return None
    if held and value.get(_LEFT_OUT):
        held = [held[0] | {_LEFT_OUT: value[_LEFT_OUT]}, *held[1:]]
    return _begun(held)


def _begun(held: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [each for each in held if _state(each.get("state")) not in _WAITING]


def _state(said: object) -> str:
    """Grafana adds its reason, as in `Normal (NoData)`."""
    return folded(str(said or "").partition("(")[0])


def _alert(flat: Flat) -> Record:
    labels, notes = section(flat, "labels."), section(flat, "annotations.")
    given = take(flat, "fingerprint")  # Prometheus and old Alertmanagers send none
    fingerprint = given or hashed(labels)
    name, summary = labels.get("alertname", ""), take(notes, "summary", "title")
    title = ": ".join(dict.fromkeys(filter(None, (name, summary))))
    place = labels.get("instance") or labels.get("host") or labels.get("pod")
    resolved = _state(flat.get("status") or flat.get("state")) in _ENDED
    # While an alert fires, its end is a deadline that moves at every poll.
    ended, updated = take(flat, "endsAt"), take(flat, "updatedAt")
    if not flat.keys() & {"status", "state", "status.state"}:  # as Prometheus posts it
        resolved = (stamp(ended) or clock.NEVER) <= clock.now()
    left_out = take(flat, _LEFT_OUT)
    sender = "prometheus" if "activeAt" in flat else "alertmanager"
    is_grafana = any(key in flat or key in labels for key in _GRAFANAS)
    began = moment(take(flat, "startsAt", "activeAt"))
    # Grafana lists a healthy alert with the time at which it became so.
    healthy = resolved and sender == "prometheus"
    return Record(
        f"{title} ({place})" if place and place not in title else title,
        take(notes, "description", "message"),
        kind="alert",
        external_id=fingerprint,
        global_id=f"alert:{fingerprint}",
        source="grafana" if is_grafana else sender,
        url=take(flat, "generatorURL") or None,
        created_at=began,
        updated_at=began if healthy else moment(ended if resolved else updated),
        resolved=resolved,
        standing=healthy,
        series=labels,
        fingerprinted=bool(given),
        left_out=int(left_out[:9]) if left_out.isdecimal() else 0,
        fields=flat | notes | labels,
    )
