"""A real Alertmanager."""

from datetime import UTC, datetime, timedelta

import httpx2 as httpx

from tests.servers.programs import Server, eventually, program


class Alertmanager(Server):
    def __init__(self):
        self._program = program("prometheus-alertmanager", "alertmanager")
        super().__init__()
        (self.folder / "settings.yml").write_text(
            "route: {receiver: none}\nreceivers: [name: none]"
        )
        self._client = httpx.Client(base_url=f"{self.url}/api/v2", trust_env=False)
        self._started = {}
        self.start()

    def start(self):
        places = ("--config.file=settings.yml", f"--storage.path={self.folder}")
        listening = (f"--web.listen-address=127.0.0.1:{self.port}", "--cluster.listen-address=")
        self.launch([self._program, *places, *listening])
        eventually(lambda: self._client.get("/status").is_success)

    def fire(self, name, lasting=timedelta(hours=1), **labels):
        started = self._started.setdefault(repr((name, labels)), datetime.now(UTC))
        alert = {"labels": {"alertname": name, **labels}}
        alert |= {
            "startsAt": started.isoformat(),
            "endsAt": (datetime.now(UTC) + lasting).isoformat(),
        }
        self._client.post("/alerts", json=[alert]).raise_for_status()

    def resolve(self, name, **labels):
        self.fire(name, timedelta(0), **labels)
        del self._started[repr((name, labels))]

    def silenced(self):
        alerts = self._client.get("/alerts").json()
        return [each["labels"] for each in alerts if each["status"]["silencedBy"]]

    def silences(self):
        return [e for e in self._client.get("/silences").json() if e["status"]["state"] == "active"]
