"""Alerts as their senders mean them. Each keeps one id from firing to resolved."""

from typing import Any

from triagedesk.core.readers.alerts import grafana, pagerduty, prometheus, sentry
from triagedesk.core.readers.alerts.payload import Shape

_SENDERS = (prometheus.shape_of, grafana.shape_of, pagerduty.shape_of, sentry.shape_of)


def shape_of(value: dict[str, Any]) -> Shape | None:
    """What reads this object, if it is one alert."""
    for sender in _SENDERS:
        if shape := sender(value):
            return shape
    return None


def within(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The alerts in a sender's own envelope, which may be none. None if it is no such envelope."""
    found = prometheus.within(value)
    return pagerduty.within(value) if found is None else found
