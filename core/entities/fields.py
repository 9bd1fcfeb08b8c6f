"""Entities that an item states outright: its sender, its labels and the values of known fields."""

import re
from email.utils import parseaddr

from triagedesk.core.config.entities import LONGEST_NAME, EntitySettings
from triagedesk.core.entities.shapes import ADDRESS, PARTS, Name
from triagedesk.core.entities.vocabulary import Vocabulary
from triagedesk.storage.entities import EntityType, key_of

_PORT = re.compile(r"(?<=[^:]):\d+$")
_SCOPED = re.compile(r"(\w+) ?[:/-]+ ?(.+)")
_NO_VALUE = frozenset(("", "na", "none", "null", "unknown", "unassigned", "other", "true", "false"))
_LONGEST_SENDER = 250
"""`parseaddr` recurses at each opening bracket."""
_MOST_VALUES = 8


class Fields:
    def __init__(self, vocabulary: Vocabulary, settings: EntitySettings) -> None:
        self._words = vocabulary
        self._own_domains = tuple(f".{domain.lower()}" for domain in settings.own_domains)
        self._types = vocabulary.fields | {
            key_of(name): type for name, type in settings.fields.items()
        }

    def type_of(self, field: str) -> EntityType | None:
        """`labels.service` and `Component/s` are known by their last, bare word."""
        last = field.rsplit(".", 1)[-1]
        return self._types.get(key_of(field)) or self._types.get(key_of(last))

    def values(self, type: EntityType, value: str) -> list[Name]:
        if type == "person":
            return self.person(value)
        # The comma in "Acme, Inc." is no separator.
        values = re.split("[;\n]" if type == "customer" else "[,;\n]", value)[:_MOST_VALUES]
        values = [_PORT.sub("", each.strip()) for each in values]
        return [Name(each, type, True) for each in values if _is_value(each)]

    def label(self, label: str) -> list[Name]:
        """`area/billing` and `wallet` name components. `kind/bug` and `needs info` do not."""
        scoped = _SCOPED.fullmatch(label := label.strip())
        if scoped and scoped[1].lower() in self._words.area_labels:
            label = scoped[2]
        elif not self._words.process_labels.isdisjoint(
            map(str.lower, [label, *PARTS.findall(label)])
        ):
            return []
        return [Name(label, "component", True)] if _is_value(label) and label[0].isalpha() else []

    def person(self, author: str) -> list[Name]:
        label, address = parseaddr(author[:_LONGEST_SENDER])
        if ADDRESS.fullmatch(address) and len(address) <= LONGEST_NAME:
            return [Name(address.lower(), "person", True, label[:LONGEST_NAME])]
        author = author.strip()
        if not _is_value(author):
            return []
        return [Name(author if " " in author else f"@{author.lstrip('@')}", "person", True)]

    def customer(self, author: str, recipients: str) -> list[Name]:
        """The sender's organisation, unless it is ours or a provider of free mail."""
        address = ADDRESS.search(author)
        domain = address[0].rpartition("@")[2].lower() if address else ""
        ours = f".{domain}".endswith(self._own_domains) or f"@{domain}" in recipients.lower()
        if not _is_value(domain) or ours or domain.split(".")[0] in self._words.free_mail:
            return []
        return [Name(domain, "customer", True)]


def _is_value(value: str) -> bool:
    return len(value) <= LONGEST_NAME and key_of(value) not in _NO_VALUE and not value.isdigit()
