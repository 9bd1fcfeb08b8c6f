"""Grafana's dashboard alerts. Its newer alerts are made of labels, as Prometheus's are."""

from typing import Any

from triagedesk.core.readers.alerts.payload import Flat, Shape, keyword, moment, section, take
from triagedesk.core.readers.records import Record


def shape_of(value: dict[str, Any]) -> Shape | None:
    if "state" not in value:
        return None
    is_listed = "newStateDate" in value and "panelId" in value
    return _alert if is_listed or ("ruleName" in value and "ruleId" in value) else None


def _alert(flat: Flat) -> Record:
    rule, name = take(flat, "ruleId", "id"), take(flat, "ruleName", "name")
    url, state = take(flat, "ruleUrl"), keyword(flat, "state")
    take(flat, "title")  # its name again, after its state
    take(flat, "evalDate")
    matches, tags = section(flat, "evalMatches."), section(flat, "tags.")
    values = {key: matches[key] for key in ("metric", "value") if key in matches}
    return Record(
        name,
        take(flat, "message", "executionError"),
        kind="alert",
        external_id=f"rule-{rule}",
        # Every Grafana has a rule 1, and a listing does not say which Grafana it is from.
        global_id=f"alert:grafana:{rule}:{name}",
        source="grafana",
        url=url or None,
        updated_at=moment(take(flat, "newStateDate")),
        resolved=state in ("ok", "paused", "pending", "unknown"),
        standing=True,
        fields=flat | values | tags | {"alertname": name},
    )
