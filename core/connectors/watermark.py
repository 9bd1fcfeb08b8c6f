"""A place in a list of changed tickets: the page to go on with, and the time to ask from."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from typing import TypeVar

from triagedesk.core.connectors.connector import Cursor, Rejected
from triagedesk.storage import clock

T = TypeVar("T")


def note(place: Cursor, answered_at: datetime, updates: Iterable[str]) -> None:
    """After each page. `updates` are the times at which its entries were last changed."""
    place.setdefault("began", clock.stamp(answered_at))
    stamps = (clock.stamp(datetime.fromisoformat(each)) for each in updates)
    place["newest"] = max([place.get("newest", ""), *stamps])


def advance(place: Cursor, lag: timedelta) -> None:
    """After the last page. `lag` is how long a change can take to show in the list.

    What changed during the listing may have been passed already, so this never goes past its start.
    """
    began, newest = clock.moment(place.pop("began")), place.pop("newest")
    if newest:
        place["since"] = min(newest, clock.stamp(began - lag))


def is_due(cursor: Cursor, every: timedelta) -> bool:
    """Whether all that is open should be listed, since no list of changes shows a deletion."""
    return not clock.after(-every) < cursor.get("checked", "") <= clock.now()


def resumed(place: Cursor, pages: Callable[[], Iterator[T]]) -> Iterator[T]:
    """The pages from where an earlier sync stopped, or from the start if that place has expired."""
    was = place.get("next")
    try:
        yield from pages()
    except Rejected:
        if not was or place.pop("next") != was:
            raise
        yield from pages()
