"""Reads what a source says of a ticket's state, priority and assignees."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from triagedesk.core.base.toml import read_toml
from triagedesk.core.config.upstream import UpstreamSettings
from triagedesk.core.intake.arrivals import TRACKED, Arrival
from triagedesk.core.intake.drafts import Draft
from triagedesk.core.readers.vocabulary import all_folded, folded
from triagedesk.storage.item import Closure, Priority, Upstream
from triagedesk.storage.messages import Message
from triagedesk.storage.texts import Text

Meaning = Literal["open"] | Closure

_WORDS = read_toml(Path(__file__).with_suffix(".toml"))
_COLUMNS = {role: all_folded(names) for role, names in _WORDS["columns"].items()}
_STATUSES, _RESOLUTIONS, _PRIORITIES, _SEVERITIES = (
    {folded(word): meaning for meaning, words in _WORDS[table].items() for word in words}
    for table in ("statuses", "resolutions", "priorities", "severities")
)
_FIRING, _HEARTBEATS = (all_folded(_WORDS["alerts"][name]) for name in ("firing", "heartbeats"))
_PRIORITY_LABEL = re.compile(
    r"(?i)(?:priority|prio|pri|p|severity|sev)\W+(.+)|(p\d|sev\d|urgent|critical|blocker)(?:\W.*)?"
    r"|(\w+)\W+priority"
)
_ENDINGS: dict[str, Meaning] = {"canceled_at": "rejected", "completed_at": "done"}
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
_NOBODY = ("unassigned", "none", "nobody", "nobodymozillaorg", "")


@lru_cache(maxsize=256)
def _roles(names: frozenset[str]) -> dict[str, list[str]]:
    """The fields that can play each role, the likeliest first."""
    spelt = {folded(name): name for name in sorted(names)}
    found = {role: [spelt[n] for n in usual if n in spelt] for role, usual in _COLUMNS.items()}
    return {role: names for role, names in found.items() if names}


def closure_meant_by(word: str) -> Closure:
    """What a closed ticket's status or resolution says of how it was closed."""
    key = folded(word)
    meaning: Closure | None = _RESOLUTIONS.get(key) or _STATUSES.get(key)
    return meaning if meaning in ("rejected", "duplicate") else "done"


class Interpreter:
    def __init__(self, settings: UpstreamSettings) -> None:
        self.settings = settings
        self._mapped = {folded(word): means for word, means in settings.statuses.items()}
        own = {folded(word): level for word, level in settings.priorities.items()}
        self._priorities, self._severities = _PRIORITIES | own, _PRIORITIES | _SEVERITIES | own
        self._bots = {name.casefold() for name in (*_WORDS["bots"], *settings.bots)}
        self.unknown: set[str] = set()
        """Statuses that have counted as open for want of a meaning."""

    def follow(self, draft: Draft, arrival: Arrival) -> None:
        """Brings a draft's upstream facts up to date with a record."""
        record, was = arrival.record, draft.item.upstream
        text = replace(arrival.text, labels=draft.text.labels) if was else arrival.text
        now = draft.item.upstream = self.read(text, record.stated, was, record.resolved)
        if was and now and now.state == "open" and text.kind != "alert":
            # It may have been closed and reopened between two exports.
            draft.recurred |= was.state == "closed" or (_reopened(now) and not _reopened(was))

    def read(
        self,
        text: Text,
        stated: frozenset[str] = frozenset(),
        was: Upstream | None = None,
        resolved: bool = False,
    ) -> Upstream | None:
        """What has no column among `stated` is unknown, and stays as it `was`."""
        if text.kind not in (*TRACKED, "alert"):
            return None
        said = {
            role: next((text.fields[name] for name in names if name in text.fields), "")
            for role, names in _roles(stated or frozenset(text.fields)).items()
        }
        if not (said or was or text.labels) and text.kind != "alert":
            return None
        now = was or Upstream()
        if text.kind == "alert":
            return self._alert(text, said, now, resolved)
        if meant := self._state(said, text):
            now = replace(meant, priority=now.priority, level=now.level, assignees=now.assignees)
        words = [*filter(None, map(said.get, ("priority", "severity"))), *_ranking(text.labels)]
        if words or said.keys() & {"priority", "severity"} or _was_a_label(now, stated):
            word, level = self._priority(words, self._priorities)
            now = replace(now, priority=word, level=level)
        if "assignees" in said:
            now = replace(now, assignees=_people(said["assignees"]))
        return now if was or now != Upstream() else None

    def level_of(self, word: str, is_label: bool) -> Priority | None:
        return self._priority([*_ranking([word])] if is_label else [word], self._priorities)[1]

    def marked(self, message: Message) -> Message:
        """Marks it as automatic if its author is a bot."""
        author = (message.author or "").casefold()
        is_bot = author.endswith(("[bot]", "-bot", "_bot", " bot")) or author in self._bots
        return replace(message, automatic=True) if is_bot else message

    def _alert(
        self, text: Text, said: Mapping[str, str], was: Upstream, resolved: bool
    ) -> Upstream:
        """A bare resolve says nothing of severity or assignees, which stay as they were."""
        fields, word = text.fields, said.get("status", "")
        held_back = (means for name, means in _WORDS["held_back"].items() if name in fields)
        status = next(held_back, "firing" if folded(word) in _FIRING else word)
        now = replace(was, state="open", closed_as=None, status=status)
        if resolved:
            closed_as: Closure = "rejected" if word == "ignored" else "done"
            status = word if word in ("ignored", "paused") else "resolved"
            now = replace(now, state="closed", closed_as=closed_as, status=status)
        if folded(fields.get("alertname", "")) in _HEARTBEATS:
            now = replace(now, priority=said.get("severity", ""), level="low")
        elif words := [*filter(None, map(said.get, ("priority", "severity")))]:
            word, level = self._priority(words, self._severities)
            now = replace(now, priority=word, level=level)
        if "assignees" in said or not resolved:
            now = replace(now, assignees=_people(said.get("assignees", "")))
        return now

    def _state(self, said: Mapping[str, str], text: Text) -> Upstream | None:
        status, resolution = said.get("status", ""), said.get("resolution", "")
        if (text.external_id or "").startswith("INC"):
            status = _WORDS["incident_states"].get(status, status)
        word, why = folded(status), folded(resolution)
        resolved = bool(why) and _RESOLUTIONS.get(why) != "none"
        meaning = self._mapped.get(word) or self._meaning(said, word, resolved)
        if meaning is None and not word:
            return None
        if meaning is None:
            self.unknown.add(status)
        if meaning in (None, "open"):
            return Upstream(status=status, resolution=resolution if why == "reopened" else "")
        reasons = [why] if resolved else [folded(each.rpartition("/")[2]) for each in text.labels]
        for reason in reasons if meaning == "done" and word not in self._mapped else ():
            told = self._mapped.get(reason) or _RESOLUTIONS.get(reason)
            meaning = told if told in ("rejected", "duplicate") else meaning
        assert meaning not in (None, "open")
        return Upstream("closed", meaning, status, resolution if resolved else "")

    def _meaning(self, said: Mapping[str, str], word: str, resolved: bool) -> Meaning | None:
        usual: Meaning | None = _STATUSES.get(word)
        closed: Meaning = usual if usual not in (None, "open") else "done"
        if category := _STATUSES.get(folded(said.get("category", ""))):
            return "open" if category == "open" else closed if category == "done" else category
        if usual:
            return "done" if resolved and _RESOLUTIONS.get(word) == "closed_by" else usual
        is_closed, is_open = (said.get(role, "").lower() for role in ("closed", "open"))
        if is_closed in _YES or is_open in _NO:
            return "done"
        if is_closed in _NO or is_open in _YES:
            return "open"
        for role, dated in _ENDINGS.items():
            if word and re.search(r"\d", said.get(role, "")):
                return dated
        if word or not said.keys() & {"resolution", "closed_at"}:
            return None
        return "done" if resolved or re.search(r"\d", said.get("closed_at", "")) else "open"

    def _priority(
        self, words: Sequence[str], levels: Mapping[str, Priority]
    ) -> tuple[str, Priority | None]:
        """The first word that means something, as a whole or in part, as `1 - Critical` does."""
        for word in words:
            for part in (word, *re.findall(r"[^\W_]+", word)):
                if level := levels.get(folded(part)):
                    return word, level
        return next(iter(words), ""), None


def _people(said: str) -> tuple[str, ...]:
    names = (each.strip() for each in re.split("[,;]", said))
    return tuple(name for name in names if folded(name) not in _NOBODY)


def _ranking(labels: Sequence[str]) -> Iterator[str]:
    for label in labels:
        if match := _PRIORITY_LABEL.fullmatch(label):
            yield match[match.lastindex or 0]


def _was_a_label(upstream: Upstream, stated: frozenset[str]) -> bool:
    """A tracker whose export shows its state and labels, and no priority, has none any more."""
    return bool(upstream.priority) and "labels" in stated and "state" in map(folded, stated)


def _reopened(upstream: Upstream) -> bool:
    return "reopened" in (folded(upstream.status), folded(upstream.resolution))
