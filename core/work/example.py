"""The gated loop's worked example: a small repository, script roles, and an issue to fix."""

from __future__ import annotations

import json
import os
import shutil
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from triagedesk.core.errors import UsageError
from triagedesk.core.times import HOUR
from triagedesk.core.work import confinement
from triagedesk.core.work.git import Repository

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk
    from triagedesk.storage.items import Item

SAMPLES = Path(__file__).with_name("samples") / "gated-loop"
ISSUE = "inbox/issue-41.json"


def install(desk: Desk, *, confine: bool = True) -> None:
    """Adds the example to a new workspace. No type names its roles, so other items stay put."""
    root = desk.workspace.root
    if (root / "app").exists() or (root / "roles").exists():
        raise UsageError(f"{root} already has an app/ or roles/ folder; choose a new folder")
    for sample in SAMPLES.glob("*/*.*"):
        copy = root / sample.relative_to(SAMPLES)
        copy.parent.mkdir(mode=0o700, exist_ok=True)
        copy.touch(mode=0o600)
        shutil.copyfile(sample, copy)
    # The issue is written whole, so intake need not wait to see whether it is still growing.
    os.utime(root / ISSUE, (earlier := time.time() - HOUR, earlier))
    (root / "app/.gitignore").write_text("__pycache__/\n")
    Repository(root / "app").create("Parse durations")
    tables = (SAMPLES / "work.toml").read_text().replace('"python3"', json.dumps(sys.executable))
    if not confine:
        tables = tables.replace("side_effects = false", "side_effects = false\nconfine = false")
    with desk.workspace.config_path.open("a", encoding="utf-8") as config:
        config.write(tables)
    desk.reload()


def demonstrate(desk: Desk) -> Item | None:
    """Installs the example and takes its issue through the loop. None where there is no git.

    The scripts are this package's own, so they also run where they cannot be confined.
    """
    if not shutil.which("git"):
        return None
    install(desk, confine=not confinement.unavailable())
    desk.trust.grant(desk.trust.pending())
    desk.intake.add([desk.workspace.root / ISSUE])
    desk.work.run()
    return desk.items.list("is:any label:autofix")[0]
