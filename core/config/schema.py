"""triagedesk.toml."""

from pathlib import Path

from pydantic import Field

from triagedesk.core.base.toml import read_toml
from triagedesk.core.config.automation import HookSettings, RuleSettings, TelemetrySettings
from triagedesk.core.config.brief import BriefSettings
from triagedesk.core.config.classifier import ClassifierSettings
from triagedesk.core.config.connections import ConnectionSettings
from triagedesk.core.config.entities import EntitySettings
from triagedesk.core.config.inbox import InboxSettings, SourceSettings
from triagedesk.core.config.memory import MemorySettings
from triagedesk.core.config.tables import Name, Settings, validate
from triagedesk.core.config.upstream import UpstreamSettings
from triagedesk.core.config.work import GraphSettings, RoleSettings, WorkSettings


class Config(Settings):
    """The top level of triagedesk.toml."""

    profile: str = "rnd"
    """A built-in profile's name, or the path of a .toml file from the workspace."""
    views: dict[str, str] = Field(default_factory=dict)
    """Saved queries that everyone sees as tabs, as `name = "query"`."""
    inbox: InboxSettings = Field(default_factory=InboxSettings)
    sources: dict[str, SourceSettings] = Field(default_factory=dict)
    connections: dict[Name, ConnectionSettings] = Field(default_factory=dict)
    replies: dict[str, str] = Field(default_factory=dict)
    """Saved replies, as `name = "text"`. {author} and {ref} are filled in."""
    upstream: UpstreamSettings = Field(default_factory=UpstreamSettings)
    classifier: ClassifierSettings = Field(default_factory=ClassifierSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    entities: EntitySettings = Field(default_factory=EntitySettings)
    brief: BriefSettings = Field(default_factory=BriefSettings)
    rules: dict[str, RuleSettings] = Field(default_factory=dict)
    hooks: dict[str, HookSettings] = Field(default_factory=dict)
    telemetry: TelemetrySettings = Field(default_factory=TelemetrySettings)
    work: WorkSettings = Field(default_factory=WorkSettings)
    roles: dict[str, RoleSettings] = Field(default_factory=dict)
    graphs: dict[str, GraphSettings] = Field(default_factory=dict)

    @property
    def binds_a_role(self) -> bool:
        return any(role.binding != "person" for role in self.roles.values())


def load(path: Path) -> Config:
    return validate(Config, read_toml(path), path)
