"""An item's messages in order, with what changed at its source between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from triagedesk.core.items.detail import Detail
from triagedesk.storage import clock
from triagedesk.storage.events import Event
from triagedesk.storage.messages import Message

_NEWS = ("closed upstream", "reopened upstream")


@dataclass(frozen=True, slots=True)
class UpstreamChange:
    words: str
    at: str
    """When it was noticed here."""


@dataclass(frozen=True, slots=True)
class Discussion:
    entries: Sequence[Message | UpstreamChange]
    first_unread: int | None
    """A place in `entries`."""


def of(detail: Detail, unseen: int) -> Discussion:
    """`unseen` is how many times the item has had news since this user last read it."""
    # A message that arrived late, but was written early, holds back the changes after it.
    arrivals = accumulate((_second(each) for each in detail.messages), max)
    timed: list[tuple[int, Message | UpstreamChange]] = [
        *zip(arrivals, detail.messages, strict=True)
    ]
    timed += [(_second(each), each) for each in _changes(detail.history)]
    entries = [each for _, each in sorted(timed, key=lambda pair: pair[0])]
    return Discussion(entries, _first_unread(detail, entries, unseen) if unseen else None)


def _first_unread(
    detail: Detail, entries: list[Message | UpstreamChange], unseen: int
) -> int | None:
    """Messages that arrived together were news once."""
    news: dict[float, int] = {}
    history = detail.item.history_until or ""
    for place, each in enumerate(entries):
        if isinstance(each, Message):
            if each.is_theirs and (each.at is None or each.at > history):
                news.setdefault(each.received_at, place)
        elif each.words.startswith(_NEWS) and _second(each) not in map(int, news):
            news[_second(each)] = place
    return min((news[arrival] for arrival in sorted(news)[-unseen:]), default=None)


def _changes(history: Sequence[Event]) -> Iterator[UpstreamChange]:
    for event in history:
        told = [event.data["what"]] if event.data.get("what") in _NEWS else []
        if event.kind == "updated" and (said := [*told, *event.data.get("upstream", ())]):
            yield UpstreamChange("; ".join(said), event.at)


def _second(entry: Message | UpstreamChange) -> int:
    return int(
        entry.received_at if isinstance(entry, Message) else clock.moment(entry.at).timestamp()
    )
