"""The [entities] table of triagedesk.toml."""

from typing import Literal, get_args

from pydantic import Field

from triagedesk.core.settings import Settings

EntityType = Literal[
    "cve", "person", "customer", "host", "error", "service", "path", "setting", "component", "name"
]
TYPES: tuple[EntityType, ...] = get_args(EntityType)
"""Most specific first: a name that is written in several ways takes the first type that fits."""

LONGEST_NAME = 120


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
