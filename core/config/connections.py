"""The [connections.NAME] tables of triagedesk.toml."""

from hashlib import blake2b
from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from triagedesk.core.base.addresses import problem_with
from triagedesk.core.config.tables import Name, Settings
from triagedesk.storage.item import Priority

Words = Annotated[
    tuple[Name, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class MappingSettings(Settings):
    """What the tracker calls things. All of a list are read, and its first is written."""

    types: dict[Name, Words] = Field(default_factory=dict)
    """Each type's labels, or its issue types in Jira, as `feature = ["enhancement"]`."""
    owners: dict[Name, Words] = Field(default_factory=dict)
    """Each owner's labels, or its components in Jira, as `billing = "area/billing"`."""
    priorities: dict[Priority, Words] = Field(default_factory=dict)
    """Each priority's labels, or its names in Jira, as `urgent = "P0"`."""
    people: dict[str, Name] = Field(default_factory=dict)
    """Unix users' names there, for those who have not synced with a secret of their own."""
    publish: tuple[Name, ...] = ()
    """Types that need approval, such as "security", and may be written all the same."""


class ConnectionSettings(Settings):
    """A tracker, mailbox or Alertmanager that is kept in sync. `connect` writes this table."""

    kind: str
    """One of "github", "gitea", "jira", "mail" and "alertmanager", or an installed package's."""
    target: str = Field(min_length=1)
    """What to follow there: OWNER/REPO, a project key or JQL, or a mail address."""
    url: str | None = None
    """The service's address. It needs TLS unless it is on this machine."""
    smtp: str | None = None
    """Where mail replies are handed in, as "smtps://HOST" or, for STARTTLS, "smtp://HOST"."""
    write: bool = False
    """Whether decisions and replies go back."""
    delay: float = Field(default=30, ge=0, le=86_400)
    """Seconds that a write waits in the outbox, where undo cancels it."""
    every: float | None = Field(default=None, ge=1, le=604_800)
    """Seconds between syncs. Unset: 60, 30 for Alertmanager, 300 for GitHub with no token."""
    secret_variable: str | None = Field(default=None, pattern=r"^[A-Za-z_]\w*$")
    """The environment variable that holds the token or password, in place of the usual one."""
    secret_command: tuple[str, ...] = ()
    """A command that prints it instead, such as `["pass", "show", "gitea"]`."""
    shared_account: bool = False
    """Everyone's secret is one account's, so anyone's process may send anyone's writes."""
    send_rules: tuple[str, ...] = ()
    """The rules whose decisions go back as a person's do."""
    send_auto_accept: bool = False
    """Whether the types and owners that auto-accept chooses from now on go back."""
    mapping: MappingSettings = Field(default_factory=MappingSettings, exclude=True)

    @field_validator("url", "smtp")
    @classmethod
    def _is_safe(cls, url: str | None) -> str | None:
        if url and (problem := problem_with(url)):
            raise ValueError(problem)
        return url and url.rstrip("/")

    @property
    def key(self) -> str:
        """Stands for what it is connected to."""
        named = repr((self.kind, self.url, self.target.casefold()))
        return blake2b(named.encode(), digest_size=6).hexdigest()
