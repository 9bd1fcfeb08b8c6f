"""What has changed since a person's last visit."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from triagedesk.core.base import times
from triagedesk.core.base.text import counted, one_line
from triagedesk.core.items.lookup import Items
from triagedesk.core.operations.failures import Failures
from triagedesk.storage import clock, events, figures
from triagedesk.storage.driver import Store
from triagedesk.storage.items import Item

SHOWN = 10
FIRST_VISIT = "1d"
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&@]")


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    count: int
    items: Sequence[Item]
    """The most pressing few."""


@dataclass(frozen=True, slots=True)
class Digest:
    since: str
    sections: list[Section]
    decisions: dict[str, dict[str, int]]
    """How many decisions of each kind each person made."""
    failures: list[str]

    @property
    def empty(self) -> bool:
        return not (self.sections or self.decisions or self.failures)

    def markdown(self) -> str:
        lines = [f"# Since {clock.moment(self.since).astimezone():%Y-%m-%d %H:%M %Z}"]
        for section in self.sections:
            lines += ["", f"## {section.heading} ({section.count:,})", ""]
            lines += [_line(item) for item in section.items]
            if more := section.count - len(section.items):
                lines.append(f"- and {more:,} more")
        if self.decisions:
            lines += ["", "## Decisions", ""]
            for actor, kinds in self.decisions.items():
                lines.append(
                    f"- {_plain(actor)}: {', '.join(f'{n:,} {k}' for k, n in kinds.items())}"
                )
        if self.failures:
            lines += ["", f"## {counted(len(self.failures), 'failure')}", ""]
            lines += [f"- {_plain(failure)}" for failure in self.failures[:SHOWN]]
        return "\n".join([*lines, "", "Nothing has changed."] if self.empty else lines)


@dataclass
class Digests:
    _store: Store
    _items: Items
    _failures: Failures

    def __post_init__(self) -> None:
        self._visit = f"visit of {self._store.actor}"

    def since(self, when: str | None = None) -> Digest:
        """Since a time such as `8h`, else this person's last visit, else a day ago."""
        store = self._store
        if when is None and (visit := store.fact(self._visit)):
            at, event_id = json.loads(visit)
        else:
            at = times.since(when or FIRST_VISIT)
            event_id = events.last_before(store, at)
        new = figures.touched(store, event_id, "received")
        updated = set(figures.touched(store, event_id, "updated")).difference(new)
        moved = figures.changed_since(store, at, clock.now())
        sections = [
            self._section("Waiting for approval", "is:needs-approval", None),
            self._section("Unread", "is:unread sort:activity", None),
            self._section("New", "is:open", new),
            self._section("Updated", "is:open -is:unread", list(updated)),
            self._section("Now overdue", "is:open", moved["overdue"]),
            self._section("Back from snooze", "is:open", moved["woken"]),
            self._section("Stopped at a gate", "is:failed", moved["closed"]),
            self._section("Done", "is:done", moved["closed"]),
            self._section("Closed upstream", "is:closed", moved["upstream"]),
        ]
        decisions: dict[str, dict[str, int]] = {}
        for actor, kind, count in figures.decided_since(store, at):
            decisions.setdefault(actor, {})[kind] = count
        failures = [f"{each.name}: {each.error}" for each in self._failures.all()]
        return Digest(at, [each for each in sections if each.count], decisions, failures)

    def mark_visit(self) -> None:
        store = self._store
        store.set_fact(self._visit, json.dumps([clock.now(), events.latest_id(store)]))

    def _section(self, heading: str, query: str, among: list[int] | None) -> Section:
        ids = self._items.ids(query, among=among)
        return Section(heading, len(ids), self._items.get_many(ids[:SHOWN]))


def _line(item: Item) -> str:
    facts = [item.type, item.status if item.closed else item.priority]
    name = _plain(" ".join(filter(None, (item.ref, item.title))))
    return f"- #{item.id} {name} ({_plain(', '.join(facts))})"


def _plain(text: str) -> str:
    """Pasted into a tracker or a chat, a title must not become a link, a tag or a mention."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))
