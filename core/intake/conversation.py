"""Merges the messages that a source shows now with those that an item holds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from triagedesk.core.intake import comparing
from triagedesk.core.intake.arrivals import joined
from triagedesk.core.intake.comparing import Agreement
from triagedesk.storage.messages import Message

_MARKUP = re.compile(r"\{\w+[^}]*\}|[\W_]+")


class Conversation:
    """A message is never removed: one that its source has deleted was still said."""

    def __init__(self, held: Iterable[Message] = ()) -> None:
        self.messages: list[Message] = []
        self.new: list[Message] = []
        self.edited: dict[int, Message] = {}
        """Of those that were stored, by their ids."""
        self._filed: dict[tuple[str, str], list[Message]] = {}
        for message in held:
            self._file(message)

    def hear(self, said: Iterable[Message], outdated: bool = False) -> bool:
        """Whether any is new or edited. Words that are `outdated` do not replace those held."""
        claimed: set[int] = set()
        unheld = [each for each in said if not _claim(each, self._copies(each), claimed)]
        changed = False
        for message in unheld:
            if not (held := _claim(message, self._versions(message), claimed)):
                claimed.add(id(self.add(message)))
            elif not outdated:
                self.edit(held, message.body, joined(held.earlier, held.body))
            elif message.body not in held.earlier:
                self.edit(held, held.body, joined(held.earlier, message.body))
            else:
                continue
            changed = True
        return changed

    def add(self, message: Message) -> Message:
        self._file(message := replace(message))
        self.new.append(message)
        return message

    def edit(self, held: Message, body: str, earlier: str) -> None:
        held.body, held.earlier = body, earlier
        self._filed.setdefault(_places(held)[-1], []).append(held)
        if held.id:
            self.edited[held.id] = held

    def correct(self, misread: Message, true: Message) -> bool:
        """Whether one was held in words, or under a name, that were read in the wrong encoding."""
        if misread == true or not (held := next(self._copies(misread), None)):
            return False
        held.author = true.author
        self.edit(held, true.body, held.earlier)
        return True

    def with_key(self, key: str) -> list[Message]:
        return self._filed.get(("key", key), [])

    def _file(self, message: Message) -> None:
        self.messages.append(message)
        for place in _places(message):
            self._filed.setdefault(place, []).append(message)

    def _versions(self, said: Message) -> Iterator[Message]:
        """The messages that it may be, edited or from another export, the likeliest first."""
        return chain.from_iterable(self._filed.get(place, ()) for place in _places(said))

    def _copies(self, said: Message) -> Iterator[Message]:
        return (each for each in self._versions(said) if each.body == said.body)


def _places(message: Message) -> list[tuple[str, str]]:
    """Its id, its minute, and its letters without their markup."""
    minute = message.at and message.at[: len("2024-05-31T12:00")]
    letters = _letters(message.body[:200]) or message.body
    places = ("key", message.key), ("minute", minute), ("letters", letters)
    return [(name, value) for name, value in places if value is not None]


@lru_cache(maxsize=256)
def _letters(opening: str) -> str:
    return _MARKUP.sub("", opening)[:60]


def _claim(said: Message, rivals: Iterable[Message], claimed: set[int]) -> Message | None:
    """A message that is held stands for only one of those in a list."""
    for held in rivals:
        if id(held) not in claimed and _is(held, said):
            claimed.add(id(held))
            return held
    return None


def _is(held: Message, said: Message) -> bool:
    # GitHub's two APIs give a comment two ids, of which only one is a number.
    keyed = held.key and said.key and held.key.isdecimal() == said.key.isdecimal()
    if keyed and held.key != said.key:
        return False
    when = comparing.of_moments(held.at, said.at) if held.at and said.at else None
    if keyed and when == Agreement.SAME:
        return True
    if not keyed and when is None and held.author != said.author:
        return False  # only then, since exports name one person in many ways
    timely = when is None or when >= Agreement.ALIKE
    return timely and (
        _MARKUP.sub("", held.body) == _MARKUP.sub("", said.body) != ""
        or comparing.of_texts(held.body, said.body) >= Agreement.ALIKE
    )
