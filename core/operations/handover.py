"""A digest, and its form as a handover that can be pasted into a chat."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from triagedesk.core.base import times
from triagedesk.core.base.text import counted, one_line, printable
from triagedesk.core.items.groups import Fold
from triagedesk.storage import clock
from triagedesk.storage.item import Item

SHOWN = 10
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&@]")
_LINK = re.compile(r"(https?://[^\s<>]+)")


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    count: int
    folds: Sequence[Fold]
    """All that are urgent, and the most pressing few of the rest."""
    remarks: Mapping[int, str] = field(default_factory=dict)
    """What to say beside each, by the id of its lead."""
    pressing: bool = True
    """False for what is in hand, or can only be waited for."""

    @property
    def items(self) -> list[Item]:
        return [each.lead for each in self.folds]

    @property
    def more(self) -> int:
        return self.count - sum(len(each.ids) for each in self.folds)

    def to_json(self) -> dict[str, Any]:
        told = [e.to_json() | {"remark": self.remarks.get(e.lead.id)} for e in self.folds]
        return {"heading": self.heading, "count": self.count, "items": told}


@dataclass(frozen=True, slots=True)
class Remark:
    """A note, or the words with which a person closed, snoozed or passed on some items."""

    on: Fold
    kind: str
    actor: str
    at: str
    text: str

    @property
    def byline(self) -> str:
        kind = "" if self.kind == "note" else f", {self.kind}"
        return f"{self.actor}{kind}, {times.local(self.at)}"


@dataclass(frozen=True, slots=True)
class Digest:
    since: str
    sections: list[Section]
    decisions: dict[str, dict[str, int]]
    """How many decisions of each kind each person made."""
    failures: list[str]
    notes: list[Remark]
    mutes: list[str]
    emerging: list[str]
    """Clusters of reports that have begun in the last hours."""

    @property
    def lists(self) -> dict[str, list[str]]:
        return {"Emerging": self.emerging, "Mutes": self.mutes}

    @property
    def empty(self) -> bool:
        return not (self.sections or self.decisions or self.failures or self.mutes)

    @property
    def headline(self) -> str:
        """The first few counts that call for someone's attention."""
        counts = [each for each in self.sections if each.pressing][:3]
        return ", ".join(f"{e.count:,} {e.heading.lower().replace(',', '')}" for e in counts)

    def markdown(self) -> str:
        lines = [f"# Since {clock.moment(self.since).astimezone():%Y-%m-%d %H:%M %Z}"]
        for heading, said in self._parts():
            lines += ["", f"## {heading}", "", *said] if said else []
        return "\n".join([*lines, "", "Nothing has changed."] if self.empty else lines)

    def _parts(self) -> Iterator[tuple[str, list[str]]]:
        told: set[int] = set()
        for section in self.sections:
            yield f"{section.heading} ({section.count:,})", list(_lines(section, told))
        yield "Notes", [line for each in self.notes for line in _quoted(each)]
        for heading, said in self.lists.items():
            yield heading, [f"- {_plain(each)}" for each in said]
        made = {
            a: ", ".join(f"{n:,} {k}" for k, n in ks.items()) for a, ks in self.decisions.items()
        }
        yield "Decisions", [f"- {_plain(actor)}: {kinds}" for actor, kinds in made.items()]
        failures = [f"- {_plain(failure)}" for failure in self.failures[:SHOWN]]
        yield counted(len(self.failures), "failure"), failures


def _lines(section: Section, told: set[int]) -> Iterator[str]:
    """An item has its link once, and after that a line only if there is more to say of it."""
    above = []
    for fold in section.folds:
        item, remark = fold.lead, section.remarks.get(fold.lead.id)
        if item.id in told and not remark:
            above.append(f"#{item.id}")
            continue
        facts = [
            "" if item.kind == "alert" else item.type,
            item.status if item.closed else item.priority,
            fold.summary,
            remark,
        ]
        link = "" if item.id in told else _link(item.url or "")
        yield f"- {_name(fold)} ({_plain(', '.join(filter(None, facts)))}) {link}".rstrip()
        told.add(item.id)
    if above:
        yield f"- As above: {', '.join(above)}"
    if section.more:
        yield f"- and {section.more:,} more, none of them urgent and open"


def _quoted(note: Remark) -> Iterator[str]:
    others = f" and {len(note.on.ids) - 1:,} more" if note.on.ids[1:] else ""
    yield f"- {_name(note.on)}{others} ({_plain(note.byline)})"
    for line in printable(note.text).splitlines():
        parts = enumerate(_LINK.split(line))
        yield "  > " + "".join(_link(each) if n % 2 else _escaped(each) for n, each in parts)


def _name(fold: Fold) -> str:
    """An alert's ref is a hash, which tells a reader nothing."""
    item = fold.lead
    ref = None if item.kind == "alert" else item.ref
    return f"#{item.id} {_plain(' '.join(filter(None, (ref, fold.title))))}"


def _link(url: str) -> str:
    return quote(url, safe=":/?#&=%+,;.") if _LINK.fullmatch(url) else ""


def _plain(text: str) -> str:
    """Pasted into a tracker or a chat, a title must not become a link, a tag or a mention."""
    return _escaped(one_line(text))


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)
