"""The [inbox] and [sources.NAME] tables of triagedesk.toml."""

import codecs
from pathlib import Path

from pydantic import Field, field_validator

from triagedesk.core.config.tables import Settings


class ReadingSettings(Settings):
    """How to read certain files: the options of `add`, for input that nobody adds by hand."""

    title: str | None = None
    """The column that holds titles."""
    body: str | None = None
    """The column that holds the text."""
    id: str | None = None
    """The column that holds ids."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February, where no other date in the file settles it."""
    encoding: str | None = None
    """The encoding, such as "cp1252", where the detected one is wrong."""
    records: str | None = None
    """The dotted path of the list that holds a JSON file's records, such as "data.feedback"."""
    source: str | None = None
    """Where the records come from. It scopes bare ids like 12."""

    @field_validator("encoding")
    @classmethod
    def _is_encoding(cls, encoding: str) -> str:
        try:
            for each in encoding.split(",", 1):
                codecs.lookup(each.strip())
        except LookupError as error:
            raise ValueError(f'{error}; use a name such as "cp1252"') from error
        return encoding


class InboxSettings(Settings):
    """How files in inbox/ are taken in."""

    settle: float = Field(default=1.0, ge=0, le=3600)
    """Seconds that a file must stay unchanged before it is read, unless it came by rename."""
    settle_unattended: float = Field(default=15, ge=0, le=3600)
    """The same for a file written in place, where a rule or auto-accept can start a role's work."""
    archive: str | None = None
    """A folder, from the workspace, to which files are moved once read. Unset, they stay."""
    files: dict[str, ReadingSettings] = Field(default_factory=dict)
    """Options for files whose path in the inbox matches, as `[inbox.files."jira/*.csv"]`."""

    def archive_of(self, workspace: Path) -> Path | None:
        return (workspace / self.archive).resolve() if self.archive else None


class SourceSettings(ReadingSettings):
    """A command that runs on a schedule, and whose output is taken in."""

    command: list[str] = Field(min_length=1)
    """An argument list. It runs in the workspace, without a shell."""
    cron: str = "*/15 * * * *"
    """When it runs: five cron fields, in the machine's time zone."""
    format: str | None = Field(default=None, pattern=r"^[a-z.]+$")
    """A file suffix such as "csv". Unset, the format is told from the output."""
    timeout: float = Field(default=300, gt=0, le=86_400)
    """Seconds after which it is stopped and listed as failed."""
    env: list[str] = Field(default_factory=list)
    """Environment variables that it may see beyond the basic ones, such as "GH_TOKEN"."""

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, expression: str) -> str:
        from triagedesk.core.base import cron

        if problem := cron.problem(expression):
            raise ValueError(problem)
        return expression
