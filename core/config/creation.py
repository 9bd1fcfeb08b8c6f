"""Makes a new workspace."""

import json
import os
import stat
from contextlib import closing
from pathlib import Path

from triagedesk.core.base.atomic_file import write_once
from triagedesk.core.base.errors import UsageError
from triagedesk.core.config import profile
from triagedesk.core.workspace import access
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage.driver import Store

_STARTER = """\
# The taxonomy: {built_in}, or a .toml file in this folder.
profile = {profile}

# Everything else is optional. docs/reference/configuration.md describes every setting.

# Saved queries, which everyone sees as tabs:
# [views]
# late-bugs = "type:bug age:>2d"

# Move files out of the inbox once they are read. By default they are never touched.
# [inbox]
# archive = "archive"

# Let a command do a role's work. The task arrives as JSON on its standard input.
# [roles.engineer]
# command = ["./fix.sh"]
# timeout = 300
"""


def create(folder: Path | str, profile_name: str = "rnd", shared: str | None = None) -> Workspace:
    """The configuration is written last, so a creation that was cut short can be run again."""
    workspace = Workspace(Path(folder).expanduser().resolve())
    group = None if shared is None else access.group_named(shared)
    profile.load(profile_name, Path.cwd())
    try:
        if workspace.config_path.exists() and workspace.database.exists():
            advice = "`triagedesk share GROUP` shares it" if shared else "nothing was changed"
            raise UsageError(f"{workspace.root} is already a workspace; {advice}")
        lay_out(workspace, group)
        with closing(Store(workspace.database)) as store:
            access.record(store, group)
        if not workspace.config_path.exists():
            text = _STARTER.format(
                built_in=", ".join(profile.built_in()),
                profile=json.dumps(copy_in_profile(workspace, profile_name), ensure_ascii=False),
            )
            put(workspace, workspace.config_path, text.encode())
        access.grant(workspace.config_path, group)
    except OSError as error:
        place = error.filename or workspace.root
        raise UsageError(f"{place}: {error.strerror}; choose another folder") from error
    return workspace


def lay_out(workspace: Workspace, group: int | None) -> None:
    """The folders, and a database file that has its permissions before SQLite first opens it."""
    root = workspace.root
    missing = [each for each in (root, *root.parents) if not each.exists()]
    access.refuse_network(missing[-1].parent if missing else root)
    for folder in reversed(missing):
        folder.mkdir(mode=0o700)
        access.grant(folder, group)
    if not root.is_dir():
        raise UsageError(f"{root} is a file; name a folder")
    # Someone's project folder stays as it is when only our own files need to be private.
    if group is not None or has_folder_to_itself(workspace):
        refuse_common(root)
        access.grant(root, group)
    workspace.database.touch(mode=0o600)
    access.grant(workspace.database, group)
    for folder in (workspace.inbox, workspace.knowledge):
        if not folder.is_symlink():
            folder.mkdir(mode=0o700, exist_ok=True)
            access.grant(folder, group)


def has_folder_to_itself(workspace: Workspace) -> bool:
    ours = {workspace.inbox, workspace.knowledge, workspace.config_path, workspace.database}
    return set(workspace.root.iterdir()) <= ours and not _is_common(workspace.root)


def refuse_common(root: Path) -> None:
    if _is_common(root):
        raise UsageError(f"{root} serves other purposes; give the workspace a folder of its own")


def _is_common(folder: Path) -> bool:
    """Changing who may enter a home folder, or one like /tmp, would break much else."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home() raises for a nameless user
    return home.is_relative_to(folder) or bool(folder.stat().st_mode & stat.S_ISVTX)


def settings_files(workspace: Workspace) -> list[Path]:
    """triagedesk.toml, and the profiles beside it."""
    return sorted(workspace.root.glob("[!.]*.toml"))


def copy_in_profile(workspace: Workspace, name_or_path: str) -> str:
    """How triagedesk.toml is to name the profile.

    A file is copied in, with the files that it extends, since colleagues may be unable to read
    the original and its owner may move it.
    """
    if not profile.is_file_name(name_or_path):
        return name_or_path
    return str(_copy_profile(workspace, profile.locate(name_or_path, Path.cwd())))


def _copy_profile(workspace: Workspace, path: Path) -> Path:
    import tomlkit

    document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    named = document.unwrap().get("extends", [])
    parents = [named] if isinstance(named, str) else named
    copies = [
        str(_copy_profile(workspace, profile.locate(each, path.parent)))
        if profile.is_file_name(each)
        else each
        for each in parents
    ]
    if copies != parents:
        document["extends"] = copies
    text, copy, number = tomlkit.dumps(document).encode(), workspace.root / path.name, 1
    while copy == workspace.config_path or (copy.exists() and copy.read_bytes() != text):
        number += 1
        copy = workspace.root / f"{path.stem}-{number}.toml"
    put(workspace, copy, text)
    return copy.relative_to(workspace.root)


def put(workspace: Workspace, path: Path, data: bytes) -> None:
    """Writes a file whole or not at all, unless it is already there."""
    write_once(path, data)
    if path.stat().st_uid == os.geteuid():
        access.grant(path, access.group_of(workspace))
