"""Between a tracker's words and ours: which label is which type, owner or priority."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from triagedesk.core.connectors.connector import Aspect
from triagedesk.storage.item import Item
from triagedesk.storage.outbox import Values
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.config.connections import MappingSettings
    from triagedesk.core.intake.upstream import Interpreter
    from triagedesk.core.items.taxonomy import Taxonomy

TABLES: dict[Aspect, str] = {"type": "types", "owner": "owners", "priority": "priorities"}
_TYPE = re.compile(r"(?i)(?:type|kind|category|issue|[tc](?=[-:]))\s*[-:/]+\s*(.+)")
_AREA = re.compile(
    r"(?i)(area|components?|comp|module|mod|pkg|package|subsystem|team|sig|topic|scope|a(?=[-:]))"
    r"\s*[-:/]+\s*(.+)"
)
_ORNAMENT = re.compile(r":[a-z_]+:(?=\s|$)|[^\w\s/:.+#'-]")
_LONGEST_NAME = 80


def values_of(field: str, item: Item, text: Text) -> Values:
    """What its source last said that this field holds."""
    upstream = item.upstream
    if field == "labels":
        return item.upstream_labels
    if field == "assignees":
        return upstream.assignees if upstream else ()
    if field == "state":
        return ((upstream and upstream.closed_as) or "open",)
    return tuple(text.fields.get(field, "").splitlines())


def words_for(mapping: MappingSettings, aspect: Aspect) -> Mapping[str, Values]:
    words: Mapping[str, Values] = getattr(mapping, TABLES[aspect])
    return words


def meant_by(values: Iterable[str], words: Mapping[str, Values]) -> list[str]:
    held = {each.casefold() for each in values}
    return [name for name, own in words.items() if any(each.casefold() in held for each in own)]


def discover(
    vocabulary: Mapping[str, list[str]],
    fields: Mapping[Aspect, str],
    taxonomy: Taxonomy,
    interpreter: Interpreter,
) -> dict[str, dict[str, list[str]]]:
    """The mapping's tables. A type that the taxonomy lacks keeps the tracker's name."""
    found: dict[str, dict[str, list[str]]] = {}
    families = Counter(m[1].lower() for m in map(_AREA.fullmatch, _plain(vocabulary)) if m)

    def meaning(aspect: Aspect, word: str, is_label: bool) -> str | None:
        plain = _unadorned(word)
        if aspect == "priority":
            return interpreter.level_of(plain, is_label)
        if aspect == "owner" and is_label:
            # A ticket can be in an area and with a team. The larger family says who owns it.
            area = _AREA.fullmatch(plain)
            return area[2] if area and area[1].lower() == families.most_common(1)[0][0] else None
        if aspect == "owner":
            return word
        name = kind[1] if (kind := _TYPE.fullmatch(plain)) else plain
        is_type = not is_label or (kind and not plain[:2].lower().startswith(("t-", "c-")))
        return taxonomy.meant_by(name) or (name.lower().replace(" ", "-") if is_type else None)

    for aspect, field in fields.items():
        words = (each for each in vocabulary.get(field, ()) if len(each) <= _LONGEST_NAME)
        # A project that has `kind/bug` beside the `bug` that it was born with uses the first.
        for word in sorted(dict.fromkeys(words), key=lambda each: not _TYPE.fullmatch(each)):
            if name := meaning(aspect, word, field == "labels"):
                found.setdefault(TABLES[aspect], {}).setdefault(name, []).append(word)
    return found


def _plain(vocabulary: Mapping[str, list[str]]) -> list[str]:
    return list(map(_unadorned, vocabulary.get("labels", ())))


def _unadorned(label: str) -> str:
    """Without the emoji that many labels begin or end with."""
    return _ORNAMENT.sub("", label).strip()
