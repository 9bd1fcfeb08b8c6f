"""Makes a new workspace."""

import json
from pathlib import Path

from triagedesk.core import access, profile
from triagedesk.core.errors import UsageError
from triagedesk.core.workspace import Workspace
from triagedesk.storage.driver import Store

_CONFIG = """\
# Every setting is described in docs/reference/configuration.md.
profile = {profile}
"""


def create(folder: Path | str, profile_name: str = "rnd", shared: str | None = None) -> Workspace:
    workspace = Workspace(Path(folder).expanduser().resolve())
    if workspace.config_path.exists() and workspace.database.exists():
        raise UsageError(f"{workspace.root} is already a workspace; nothing was changed")
    profile.load(profile_name, Path.cwd())
    if profile_name.endswith(".toml"):
        profile_name = str(profile.locate(profile_name, Path.cwd()))
    try:
        for path in (workspace.root, workspace.inbox, workspace.knowledge):
            access.make_folder(path)
        workspace.database.touch(mode=0o600)
        Store(workspace.database).close()
        if not workspace.config_path.exists():
            workspace.config_path.touch(mode=0o600)
            text = _CONFIG.format(profile=json.dumps(profile_name, ensure_ascii=False))
            workspace.config_path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}; choose another folder") from error
    return workspace
