"""What a source has changed of an item, in words for its history."""

from collections.abc import Iterator
from dataclasses import dataclass

from triagedesk.storage.item import Upstream
from triagedesk.storage.texts import Text


@dataclass(frozen=True, slots=True)
class Echo:
    """What we have just written at an item's source."""

    field: str
    values: tuple[str, ...]
    """Those that we gave the field, or took from it."""

    def explains(self, old: Text, new: Text, was: Upstream | None, now: Upstream | None) -> bool:
        """False if someone else has changed the item at the same time."""
        was, now = was or Upstream(), now or Upstream()
        changed = set(old.labels) ^ set(new.labels) | {now.priority} - {was.priority, ""}
        return (
            (old.title, old.body) == (new.title, new.body)
            and {*map(str.casefold, changed)} <= {*map(str.casefold, self.values)}
            and (self.field == "state" or was.words == now.words)
            and (self.field == "assignees" or was.assignees == now.assignees)
        )


def between(old: Text, new: Text, was: Upstream | None, now: Upstream | None) -> Iterator[str]:
    """Closing and reopening have words of their own, and an alert's text changes all the time."""
    if new.kind == "alert":
        return
    if old.title != new.title:
        yield "retitled"
    if old.body != new.body:
        yield "text edited"
    if added := [each for each in new.labels if each not in old.labels]:
        yield f"labelled {', '.join(added)}"
    if removed := [each for each in old.labels if each not in new.labels]:
        yield f"unlabelled {', '.join(removed)}"
    if was and now:
        if was.state == now.state and was.words != now.words:
            yield f"moved to {now.words}"
        if was.priority != now.priority:
            yield f"priority {now.priority or 'removed'}"
        if was.assignees != now.assignees:
            yield f"assigned to {', '.join(now.assignees)}" if now.assignees else "unassigned"
