"""Times are stored as UTC text to the second, which sorts in time order."""

import time
from datetime import UTC, datetime, timedelta

NEVER = "9999-12-31T23:59:59Z"
_TO_THE_SECOND = len("2024-05-31T12:00:00")
_SLACK_S = 300
"""How far a clock may be set back without what it wrote counting as from the future."""


def stamp(moment: datetime) -> str:
    """The stored form of a moment. One without a zone is taken as UTC."""
    utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return utc.isoformat()[:_TO_THE_SECOND] + "Z"


def now() -> str:
    return stamp(datetime.now(UTC))


def after(span: timedelta) -> str:
    """The stored form of the moment that lies this far from now."""
    return stamp(datetime.now(UTC) + span)


def horizon() -> float:
    """The Unix time after which a moment can only have been recorded by a wrong clock."""
    return time.time() + _SLACK_S


def is_ahead(stamped: str, by: timedelta = timedelta(0)) -> bool:
    """Whether it is past the horizon. `by` is how far ahead it was meant to lie."""
    return stamped > after(by + timedelta(seconds=_SLACK_S))


def moment(stamped: str) -> datetime:
    return datetime.fromisoformat(stamped)
