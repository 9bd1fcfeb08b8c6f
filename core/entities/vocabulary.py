"""Loads vocabulary.toml: the general words that tell a name from the prose around it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from triagedesk.core.base.toml import read_toml
from triagedesk.core.language.stems import stem
from triagedesk.storage.entities import EntityType


@dataclass(frozen=True)
class Vocabulary:
    extensions: frozenset[str]
    public_domains: frozenset[str]
    private_domains: frozenset[str]
    also_extensions: frozenset[str]
    machines: frozenset[str]
    services: frozenset[str]
    companies: frozenset[str]
    free_mail: frozenset[str]
    area_labels: frozenset[str]
    process_labels: frozenset[str]
    not_plurals: frozenset[str]
    filler: frozenset[str]
    ordinary: frozenset[str]
    """Everyday words and their stems."""
    fields: dict[str, EntityType]

    def is_ordinary(self, word: str) -> bool:
        word = word.lower()
        return word in self.ordinary or stem(word) in self.ordinary


@cache
def load() -> Vocabulary:
    data = read_toml(Path(__file__).with_suffix(".toml"))
    fields = {name: type for type, names in data.pop("fields").items() for name in names.split()}
    lists = {name: frozenset(words.split()) for name, words in data.items()}
    lists["ordinary"] |= lists["filler"] | set(map(stem, lists["ordinary"]))
    return Vocabulary(fields=fields, **lists)
