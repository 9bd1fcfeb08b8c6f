"""Times are stored as UTC text to the second, which sorts in time order."""

from datetime import UTC, datetime, timedelta

NEVER = "9999-12-31T23:59:59Z"


def stamp(moment: datetime) -> str:
    """The stored form of a moment. One without a zone is taken as UTC."""
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(timespec="seconds") + "Z"


def now() -> str:
    return stamp(datetime.now(UTC))


def after(span: timedelta) -> str:
    """The stored form of the moment that lies this far from now."""
    return stamp(datetime.now(UTC) + span)


def moment(stamped: str) -> datetime:
    return datetime.fromisoformat(stamped)
