"""The slots of a cron expression, in this machine's time zone, for sources and graphs."""

from datetime import UTC, datetime, timedelta, tzinfo

from cronsim import CronSim, CronSimError

from triagedesk.storage import clock


class _Local(tzinfo):
    """The system's own. dateutil's is an hour out in Dublin, whose standard time is summer's."""

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        if moment is None:
            return None
        wall = moment.replace(tzinfo=None)
        return wall.replace(tzinfo=UTC) - wall.astimezone(UTC)

    def fromutc(self, moment: datetime) -> datetime:
        return datetime.fromtimestamp(moment.replace(tzinfo=UTC).timestamp()).replace(tzinfo=self)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> str:
        return "local"


def problem(expression: str) -> str | None:
    """What is wrong with it and how to write it, if anything is."""
    try:
        CronSim(expression, datetime.now(UTC))
    except CronSimError as error:
        return f'{error}; write five cron fields, such as "0 3 * * *"'
    return None


def slot_after(expression: str, moment: datetime) -> str:
    slots = map(clock.stamp, CronSim(expression, moment.astimezone(_Local())))
    # In the hour that autumn repeats, a slot at a fixed time of day can lie in the past.
    return next((slot for slot in slots if slot > clock.stamp(moment)), clock.NEVER)


def latest_slot(expression: str, moment: datetime) -> str:
    """The last one that is not after this moment."""
    just_after = (moment + timedelta(seconds=1)).astimezone(_Local())
    return clock.stamp(next(CronSim(expression, just_after, reverse=True)))
