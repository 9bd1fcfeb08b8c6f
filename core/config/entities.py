"""The [entities] table of triagedesk.toml."""

from pydantic import Field, field_validator

from triagedesk.core.config.tables import Settings
from triagedesk.storage.entities import EntityType, key_of

LONGEST_NAME = 120


def name_problem(name: str) -> str | None:
    if len(name) > LONGEST_NAME:
        return f"{name[:20]!r}... is too long for a name; keep to {LONGEST_NAME} characters"
    if not any(char.isalnum() for char in key_of(name)):
        return f"{name!r} cannot be a name; give it a letter or a digit"
    return None


class DeclaredName(Settings):
    """One [entities.names.NAME] table: an entity from the start, however it is written."""

    type: EntityType = "component"
    """cve, person, customer, host, error, service, path, setting, component or name."""
    aliases: tuple[str, ...] = ()
    """Other names for the same thing."""
    summary: str = ""
    """What it is, in a sentence."""


class EntitySettings(Settings):
    """What counts as an entity."""

    recur: int = Field(default=3, ge=1)
    """How many items, passages or observations must use a name before it becomes an entity.
    CVEs, hosts, error classes, people and the values of known fields need only one."""
    own_domains: tuple[str, ...] = ()
    """Your own mail domains. Senders from these are people, but not customers."""
    fields: dict[str, EntityType] = Field(default_factory=dict)
    """More columns or alert labels whose values are entities, as in `{ Shop = "customer" }`."""
    names: dict[str, DeclaredName] = Field(default_factory=dict)
    """Names that the workspace declares, each as a table [entities.names.NAME]."""

    @field_validator("names")
    @classmethod
    def _each_name_once(cls, names: dict[str, DeclaredName]) -> dict[str, DeclaredName]:
        owners: dict[str, str] = {}
        for name, declared in names.items():
            for spelling in (name, *declared.aliases):
                if problem := name_problem(spelling):
                    raise ValueError(problem)
                if (owner := owners.setdefault(key_of(spelling), name)) != name:
                    raise ValueError(f"{spelling!r} names both {owner} and {name}; keep one")
        return names
