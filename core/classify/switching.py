"""Changes a workspace's profile. Decisions stay as they were made."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import tomlkit

from triagedesk.core import profile
from triagedesk.storage import events, learning

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


@dataclass(frozen=True, slots=True)
class Switched:
    profile: str
    resuggested: int
    dormant: dict[str, int]
    """Lessons of types that the new profile lacks. They teach again if the type comes back."""


def switch(
    desk: Desk, name_or_path: str, progress: Callable[[int, int], None] | None = None
) -> Switched:
    chosen = profile.load(name_or_path, Path.cwd())
    if name_or_path.endswith(".toml"):
        file, root = profile.locate(name_or_path, Path.cwd()), desk.workspace.root
        name_or_path = str(file.relative_to(root) if file.is_relative_to(root) else file)
    _set_profile(desk.workspace.config_path.resolve(), name_or_path)
    desk.reload()
    events.append(desk.store, desk.actor, [("profile", None, {"profile": chosen.name})])
    resuggested = desk.classifier.refresh(progress, thorough=True)
    taxonomy = desk.classifier.taxonomy()
    counts = Counter(each.type for each in learning.lessons(desk.store))
    dormant = {name: count for name, count in counts.most_common() if not taxonomy.meant_by(name)}
    return Switched(chosen.name, resuggested, dormant)


def _set_profile(config: Path, value: str) -> None:
    document = tomlkit.parse(config.read_text(encoding="utf-8-sig"))
    document["profile"] = value
    draft = config.with_name(f".{config.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    draft.write_text(tomlkit.dumps(document), encoding="utf-8")
    shutil.copymode(config, draft)
    draft.replace(config)
