"""Changes a workspace's profile. Decisions stay as they were made."""

from __future__ import annotations

import os
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import tomlkit

from triagedesk.core import access, creation, profile
from triagedesk.core.progress import Progress
from triagedesk.core.workspace import Workspace
from triagedesk.storage import events, learning

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


@dataclass(frozen=True, slots=True)
class Switched:
    profile: str
    resuggested: int
    dormant: dict[str, int]
    """Lessons of types that the new profile lacks. They teach again if the type comes back."""


def switch(desk: Desk, name_or_path: str, progress: Progress | None = None) -> Switched:
    chosen = profile.load(name_or_path, Path.cwd())
    _set_profile(desk.workspace, creation.adopt_profile(desk.workspace, name_or_path))
    desk.reload()
    events.append(desk.store, desk.actor, [("profile", None, {"profile": chosen.name})])
    resuggested = desk.classifier.refresh(progress, thorough=True)
    taxonomy = desk.classifier.taxonomy()
    counts = Counter(each.type for each in learning.lessons(desk.store))
    dormant = {name: count for name, count in counts.most_common() if not taxonomy.meant_by(name)}
    return Switched(chosen.name, resuggested, dormant)


def _set_profile(workspace: Workspace, value: str) -> None:
    config = workspace.config_path.resolve()
    document = tomlkit.parse(config.read_text(encoding="utf-8-sig"))
    document["profile"] = value
    draft = config.with_name(f".{config.name}.new")
    draft.unlink(missing_ok=True)
    with os.fdopen(access.make_file(workspace, draft), "w", encoding="utf-8") as file:
        file.write(tomlkit.dumps(document))
    shutil.copymode(config, draft)
    draft.replace(config)
