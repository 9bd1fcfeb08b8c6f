"""One notice of an alert, and the times that it gives."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from triagedesk.core.intake.arrivals import Arrival
from triagedesk.storage import clock


@dataclass(frozen=True, slots=True)
class AlertNotice:
    arrival: Arrival
    at: str | None
    """The start of its firing or, from a sender that names none, the time of the notice."""
    updated: str | None
    """The end of its firing, or when its sender last heard that it was firing."""

    @classmethod
    def of(cls, arrival: Arrival) -> "AlertNotice":
        record = arrival.record
        changed = record.updated_at if record.standing else None
        at = record.fired_at or changed or record.created_at
        return cls(arrival, _stamp(at), _stamp(record.updated_at))

    @property
    def resolved(self) -> bool:
        return self.arrival.record.resolved

    @property
    def names_start(self) -> bool:
        return bool(self.at) and not self.arrival.record.standing

    @property
    def is_remark(self) -> bool:
        """A note or the like, which does not say how its alert stands."""
        return self.arrival.record.follow_up and bool(self.arrival.record.messages)

    @property
    def updated_or_now(self) -> str:
        return self.updated or clock.now()

    @property
    def mark(self) -> str:
        """A listing says when an alert's state changed, which its digest leaves out."""
        arrival, record = self.arrival, self.arrival.record
        at = self.at if record.standing and not record.fired_at else None
        return arrival.digest + (at or "") + (f"~{arrival.repeat}" if arrival.repeat > 1 else "")


def believable(stamp: str | None) -> str | None:
    """A time well in the future would make every later notice look like an old one."""
    return stamp if stamp and stamp <= clock.after(timedelta(days=1)) else None


def _stamp(moment: datetime | None) -> str | None:
    return believable(clock.stamp(moment)) if moment else None
