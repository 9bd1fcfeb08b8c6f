"""A workspace is a folder with its configuration, its database, an inbox and knowledge."""

import os
import pwd
from dataclasses import dataclass
from pathlib import Path

from triagedesk.core.base.errors import UsageError

CONFIG_NAME = "triagedesk.toml"
RUNS = "runs"
"""The folder with a copy of each result."""


@dataclass(frozen=True, slots=True)
class Workspace:
    root: Path

    @property
    def config_path(self) -> Path:
        return self.root / CONFIG_NAME

    @property
    def database(self) -> Path:
        return self.root / "triagedesk.db"

    @property
    def worker_lock(self) -> Path:
        return self.root / ".worker"

    @property
    def encoding_lock(self) -> Path:
        return self.root / ".encoding"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def knowledge(self) -> Path:
        return self.root / "knowledge"


class NoWorkspace(UsageError):
    """None was named, and none was found."""


def find(named: Path | str | None = None) -> Workspace:
    """The named folder, else TRIAGEDESK_WORKSPACE, else the nearest workspace upward."""
    named = named or os.environ.get("TRIAGEDESK_WORKSPACE")
    start = Path(named or ".").expanduser().resolve()
    for folder in [start] if named else [start, *start.parents]:
        try:
            if (folder / CONFIG_NAME).is_file():
                return Workspace(folder)
        except PermissionError as error:
            raise UsageError(
                f"{folder}: {unix_user()} may not enter this folder; ask its owner for access"
            ) from error
    if named:
        raise UsageError(f"{start}: no {CONFIG_NAME} here; make one with `triagedesk init {named}`")
    raise NoWorkspace(
        "no workspace here or in a folder above; make one with `triagedesk init DIR`, "
        "name one with -w DIR, or try `triagedesk demo`"
    )


def unix_user() -> str:
    """From the kernel's user id, since anyone can set $USER."""
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return f"uid-{os.geteuid()}"
