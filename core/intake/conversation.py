"""Merges the messages that a source shows now with those that an item holds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from triagedesk.core.intake import comparing
from triagedesk.core.intake.arrivals import joined
from triagedesk.core.intake.comparing import Agreement
from triagedesk.storage.messages import Message


class Conversation:
    """A message is never removed: one that its source has deleted was still said."""

    def __init__(self, held: Iterable[Message] = ()) -> None:
        self.messages: list[Message] = []
        self.new: list[Message] = []
        self.edited: dict[int, Message] = {}
        """Of those that were stored, by their ids."""
        self._filed: dict[tuple[str | None, ...], list[Message]] = {}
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
        self._filed.setdefault((body,), []).append(held)
        if held.id:
            self.edited[held.id] = held

    def with_key(self, key: str) -> list[Message]:
        return self._filed.get(("key", key), [])

    def _file(self, message: Message) -> None:
        self.messages.append(message)
        for place in ((message.body,), ("key", message.key), ("by", message.author, message.at)):
            self._filed.setdefault(place, []).append(message)

    def _versions(self, said: Message) -> list[Message]:
        """The messages that it may be an edit of."""
        keyed = self.with_key(said.key) if said.key else []
        return keyed or (self._filed.get(("by", said.author, said.at), []) if said.at else [])

    def _copies(self, said: Message) -> Iterator[Message]:
        """Those with its words, the likeliest first."""
        found = chain(self._versions(said), self._filed.get((said.body,), ()))
        return (each for each in found if each.body == said.body)


def _claim(said: Message, rivals: Iterable[Message], claimed: set[int]) -> Message | None:
    """A message that is held stands for only one of those in a list."""
    for held in rivals:
        if id(held) not in claimed and _is(held, said):
            claimed.add(id(held))
            return held
    return None


def _is(held: Message, said: Message) -> bool:
    when = comparing.of_moments(held.at, said.at) if held.at and said.at else None
    if held.key and said.key:
        if held.key != said.key or when == Agreement.SAME:
            return held.key == said.key
    elif when is None and held.author != said.author:  # exports name one person in many ways
        return False
    timely = when is None or when >= Agreement.ALIKE
    return timely and comparing.of_texts(held.body, said.body) >= Agreement.ALIKE
