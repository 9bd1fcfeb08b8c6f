"""An item's messages in order, with what changed at its source between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile

from triagedesk.core.items.detail import Detail
from triagedesk.storage import clock
from triagedesk.storage.events import Event
from triagedesk.storage.item import BY_SOURCE
from triagedesk.storage.messages import Message

_NEWS = ("closed upstream", "reopened upstream")


@dataclass(frozen=True, slots=True)
class UpstreamChange:
    words: str
    at: str
    """When it was noticed here."""
    is_news: bool = False
    """It made the item unread by itself, with no message."""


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
    theirs = [each for each in detail.messages if _is_news(each, detail)]
    changes = _changes(detail.history, {_second(each) for each in theirs})
    timed += [(_second(each), each) for each in changes]
    entries = [each for _, each in sorted(timed, key=lambda pair: pair[0])]
    return Discussion(entries, _first_unread(detail, entries, unseen) if unseen else None)


def _first_unread(
    detail: Detail, entries: list[Message | UpstreamChange], unseen: int
) -> int | None:
    """Messages that arrived together were news once."""
    news: dict[float, int] = {}
    for place, each in enumerate(entries):
        if isinstance(each, Message):
            if _is_news(each, detail):
                news.setdefault(each.received_at, place)
        elif each.is_news:
            news.setdefault(_second(each), place)
    return min((news[arrival] for arrival in sorted(news)[-unseen:]), default=None)


def _is_news(message: Message, detail: Detail) -> bool:
    history = detail.item.history_until or ""
    return message.is_theirs and (message.at is None or message.at > history)


def _changes(history: Sequence[Event], written: set[int]) -> Iterator[UpstreamChange]:
    """`written` has the seconds at which a sync or an import began that brought messages."""
    before = 0
    for place, event in enumerate(history):
        if event.kind not in ("received", "updated"):
            continue
        second = int(clock.moment(event.at).timestamp())
        told = [event.data["what"]] if event.data.get("what") in _NEWS else []
        if said := [*told, *event.data.get("upstream", ())]:
            # An item that simply closes with its source, in one move or two, tells nobody.
            moves = takewhile(
                lambda each: each.kind == "transition", history[place + 1 : place + 3]
            )
            quiet = any(each.data.get("gate") in BY_SOURCE for each in moves)
            with_message = any(before < each < second or each == second for each in written)
            yield UpstreamChange(
                "; ".join(said), event.at, bool(told) and not (quiet or with_message)
            )
        before = second


def _second(entry: Message | UpstreamChange) -> int:
    return int(
        entry.received_at if isinstance(entry, Message) else clock.moment(entry.at).timestamp()
    )
