"""triagedesk.toml."""

from pydantic import Field

from triagedesk.core import profile
from triagedesk.core.automation.settings import HookSettings, RuleSettings, TelemetrySettings
from triagedesk.core.brief.settings import BriefSettings
from triagedesk.core.classify.settings import ClassifierSettings
from triagedesk.core.desk import Desk
from triagedesk.core.entities.settings import EntitySettings
from triagedesk.core.inbox.settings import InboxSettings, SourceSettings
from triagedesk.core.memory.settings import MemorySettings
from triagedesk.core.settings import Settings, read_toml, validate
from triagedesk.core.work.settings import GraphSettings, RoleSettings, WorkSettings


class Config(Settings):
    """The top level of triagedesk.toml."""

    profile: str = "rnd"
    """A built-in profile's name, or the path of a .toml file from the workspace."""
    views: dict[str, str] = Field(default_factory=dict)
    """Saved queries that everyone sees as tabs, as `name = "query"`."""
    inbox: InboxSettings = Field(default_factory=InboxSettings)
    sources: dict[str, SourceSettings] = Field(default_factory=dict)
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


def of(desk: Desk) -> Config:
    path = desk.workspace.config_path
    return validate(Config, read_toml(path), path)


def profile_of(desk: Desk) -> profile.Profile:
    return profile.load(desk.config.profile, desk.workspace.root)


def adopt(desk: Desk) -> None:
    """Refuses a configuration that is wrong anywhere, and starts new rules and hooks from now."""
    assert desk.profile
    desk.views.adopt()
    desk.rules.adopt()
    desk.hooks.adopt()
    desk.telemetry.adopt()
    desk.work.adopt()
