"""Merges the messages that a source shows now with those that an item holds."""

from collections.abc import Iterable
from dataclasses import replace

from triagedesk.core.intake import comparing
from triagedesk.core.intake.arrivals import joined
from triagedesk.core.intake.comparing import Agreement
from triagedesk.storage.messages import Message


class Conversation:
    """A message is never removed: one that its source has deleted was still said."""

    def __init__(self, held: Iterable[Message] = ()) -> None:
        self.messages: list[Message] = []
        self.unsaved: dict[int, Message] = {}
        self._filed: dict[tuple[str | None, ...], list[Message]] = {}
        for message in held:
            self._file(message)

    def hear(self, said: Iterable[Message], outdated: bool = False) -> list[Message]:
        """Gives those that are new. Words that are `outdated` do not replace those held."""
        claimed: set[int] = set()
        unheld = [each for each in said if not self._claim(each, claimed, edited=False)]
        new = []
        for message in unheld:
            if not (held := self._claim(message, claimed, edited=True)):
                claimed.add(id(added := self.add(message)))
                new.append(added)
            elif not outdated:
                self.edit(held, message.body, joined(held.earlier, held.body))
            elif message.body not in held.earlier:
                self.edit(held, held.body, joined(held.earlier, message.body))
        return new

    def add(self, message: Message) -> Message:
        self._file(message := replace(message))
        self.unsaved[id(message)] = message
        return message

    def edit(self, held: Message, body: str, earlier: str) -> None:
        held.body, held.earlier = body, earlier
        self._filed.setdefault((body,), []).append(held)
        self.unsaved[id(held)] = held

    def with_key(self, key: str) -> list[Message]:
        return self._filed.get(("key", key), [])

    def _file(self, message: Message) -> None:
        self.messages.append(message)
        for place in ((message.body,), ("key", message.key), ("by", message.author, message.at)):
            self._filed.setdefault(place, []).append(message)

    def _claim(self, said: Message, claimed: set[int], edited: bool) -> Message | None:
        """The message that this is, or is an edit of. Each is that of only one in a list."""
        rivals = self.with_key(said.key) if said.key else []
        if not rivals and edited:
            rivals = self._filed.get(("by", said.author, said.at), []) if said.at else []
        elif not rivals:
            timed = self._filed.get(("by", said.author, said.at), [])
            rivals = timed if any(each.body == said.body for each in timed) else []
            rivals = rivals or self._filed.get((said.body,), [])
        for held in rivals:
            if id(held) not in claimed and (edited or held.body == said.body) and _is(held, said):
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
