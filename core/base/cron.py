"""The slots of a cron expression, in this machine's time zone, for sources and graphs."""

from datetime import UTC, datetime, timedelta

from cronsim import CronSim, CronSimError
from dateutil.tz import tzlocal

from triagedesk.storage import clock


def problem(expression: str) -> str | None:
    """What is wrong with it and how to write it, if anything is."""
    try:
        CronSim(expression, datetime.now(UTC))
    except CronSimError as error:
        return f'{error}; write five cron fields, such as "0 3 * * *"'
    return None


def slot_after(expression: str, moment: datetime) -> str:
    slots = map(clock.stamp, CronSim(expression, moment.astimezone(tzlocal())))
    # In the hour that autumn repeats, a slot at a fixed time of day can lie in the past.
    return next((slot for slot in slots if slot > clock.stamp(moment)), clock.NEVER)


def latest_slot(expression: str, moment: datetime) -> str:
    """The last one that is not after this moment."""
    just_after = (moment + timedelta(seconds=1)).astimezone(tzlocal())
    return clock.stamp(next(CronSim(expression, just_after, reverse=True)))
