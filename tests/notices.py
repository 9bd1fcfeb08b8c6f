"""Notices as alerting systems send them."""

import io
import json
from datetime import UTC, datetime, timedelta

from triagedesk.storage import clock

_BEGAN = datetime.now(UTC)


def ago(minutes):
    return clock.stamp(_BEGAN - timedelta(minutes=minutes))


def alert(name="DiskFull", began=30, ended=None, says="", severity="warning", **labels):
    """One of Alertmanager's. Times are minutes ago."""
    return {
        "status": "firing" if ended is None else "resolved",
        "labels": {"alertname": name, "severity": severity, **labels},
        "annotations": {"description": says, "runbook_url": f"https://wiki.example/{name}"},
        "startsAt": ago(began),
        "endsAt": "0001-01-01T00:00:00Z" if ended is None else ago(ended),
        "generatorURL": f"https://prometheus.example/graph?g0.expr={name}",
    }


def pods(count, **more):
    return [alert("CrashLoop", pod=f"cart-{n}", service="cart", **more) for n in range(count)]


def pipe(desk, payload):
    return desk.intake.add_stream(io.BytesIO(json.dumps(payload).encode()))


def fire(desk, *alerts):
    return pipe(desk, {"version": "4", "alerts": list(alerts)})
