"""Streams transitions through the OpenTelemetry SDK: one trace an item, one span a state."""

from __future__ import annotations

from dataclasses import dataclass
from hashlib import sha256
from importlib.util import find_spec
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import DeskError, UsageError, needs_extra
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock, cursors, events
from triagedesk.storage.driver import Store
from triagedesk.storage.events import Event

if TYPE_CHECKING:
    from triagedesk.core.config.automation import TelemetrySettings
    from triagedesk.core.external.trust import Trust

_ATTRIBUTES = ("from", "to", "readiness", "cache_hit", "duration_ms", "gate")


@dataclass
class Telemetry:
    _store: Store
    _workspace: Workspace
    _settings: TelemetrySettings
    _trust: Trust

    def apply_config(self) -> None:
        """Sending starts with the transitions that follow the setting."""
        cursors.keep_only(self._store, "telemetry", [""] if self._settings.endpoint else [])

    def send(self) -> None:
        """Sends what has not been sent. Span ids are event ids, so a repeat can be told."""
        store, endpoint = self._store, self._settings.endpoint
        while endpoint and (read := cursors.of(store, "telemetry")):
            if not (page := events.after(store, read[""], ["transition"])):
                return
            # The exporter adds this user's OTEL_* credentials to whatever address it is given.
            self._trust.require_address(endpoint)
            if not find_spec("opentelemetry"):
                raise UsageError(needs_extra("[telemetry]", "otel"))
            if not self._export(endpoint, page):
                raise DeskError(f"{endpoint} did not take the spans; a later run sends them again")
            cursors.advance(store, "telemetry", "", page[-1].id)

    def _export(self, endpoint: str, page: list[Event]) -> bool:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
        from opentelemetry.sdk.trace.id_generator import IdGenerator

        root = self._workspace.root

        class Ids(IdGenerator):
            def generate_span_id(self) -> int:
                return event.id

            def generate_trace_id(self) -> int:
                return int.from_bytes(sha256(f"{root}#{event.item_id}".encode()).digest()[:16])

        # The SDK's batch processor drops what it cannot send, and does not say so.
        finished = InMemorySpanExporter()
        resource = Resource.create({"service.name": "triagedesk"})
        provider = TracerProvider(resource=resource, id_generator=Ids(), shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(finished))
        tracer = provider.get_tracer("triagedesk")
        for event in page:
            data = {"item": event.item_id, "actor": event.actor}
            data |= {name: event.data.get(name) for name in _ATTRIBUTES}
            end = int(clock.moment(event.at).timestamp()) * 10**9
            tracer.start_span(
                str(event.data.get("from", "purged")),
                start_time=end - event.data.get("duration_ms", 0) * 10**6,
                attributes={f"triagedesk.{k}": v for k, v in data.items() if v is not None},
            ).end(end)
        exporter = OTLPSpanExporter(endpoint, timeout=self._settings.timeout)
        try:
            return exporter.export(finished.get_finished_spans()) is SpanExportResult.SUCCESS
        finally:
            exporter.shutdown()
