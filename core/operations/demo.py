"""Fills a workspace with sample files, which go through the real pipeline."""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from functools import cache
from pathlib import Path

from triagedesk.core.base import times
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.times import HOUR
from triagedesk.core.external import confinement
from triagedesk.core.external.git import Repository
from triagedesk.core.external.trust import Trust
from triagedesk.core.intake.intake import Intake
from triagedesk.core.items.views import Views
from triagedesk.core.memory.embedding import Embedder
from triagedesk.core.memory.knowledge import Knowledge
from triagedesk.core.work.work import Work
from triagedesk.core.workspace.paths import Workspace

SAMPLES = Path(__file__).with_name("samples") / "demo"
EXAMPLE = SAMPLES.with_name("gated-loop")
ISSUE = "inbox/issue-41.json"
_AGO = re.compile(r"\{\{(mail )?-(\w+)\}\}")


@dataclass
class Demo:
    _workspace: Workspace
    _trust: Trust
    _embedder: Embedder
    _knowledge: Knowledge
    _intake: Intake
    _work: Work
    _views: Views
    _catch_up: Callable[[Progress | None], None]
    _reload: Callable[[], None]

    def fill(self) -> None:
        inbox, dates = self._workspace.inbox, cache(_date)  # what is sent twice has one date
        _copy(SAMPLES / "inbox", inbox, dates)
        _copy(SAMPLES / "knowledge", self._workspace.knowledge, dates)
        self._embedder.prefetch()
        self._intake.add([inbox])
        # A newer export of one ticket, whose answers and new label are news.
        self._intake.add(_copy(SAMPLES / "later", inbox, dates))
        self._knowledge.sync()
        self._run_example()
        self._catch_up(None)

    def install_example(self, *, confine: bool = True) -> None:
        """Adds the example to a new workspace. No type names its roles, so other items stay put."""
        root = self._workspace.root
        if (root / "app").exists() or (root / "roles").exists():
            raise UsageError(f"{root} already has an app/ or roles/ folder; choose a new folder")
        for sample in EXAMPLE.glob("*/*.*"):
            copy = root / sample.relative_to(EXAMPLE)
            copy.parent.mkdir(mode=0o700, exist_ok=True)
            copy.touch(mode=0o600)
            shutil.copyfile(sample, copy)
        # The issue is written whole, so intake need not wait to see whether it is still growing.
        os.utime(root / ISSUE, (earlier := time.time() - HOUR, earlier))
        (root / "app/.gitignore").write_text("__pycache__/\n")
        Repository(root / "app").create("Parse durations")
        tables = (
            (EXAMPLE / "work.toml").read_text().replace('"python3"', json.dumps(sys.executable))
        )
        if not confine:
            tables = tables.replace("side_effects = false", "side_effects = false\nconfine = false")
        with self._workspace.config_path.open("a", encoding="utf-8") as config:
            config.write(tables)
        self._reload()

    def _run_example(self) -> None:
        """Installs the example and takes its issue through the loop.

        The scripts are this package's own, so they also run where they cannot be confined.
        """
        if not shutil.which("git"):
            return
        self.install_example(confine=not confinement.unavailable())
        self._trust.grant(self._trust.pending())
        self._intake.add([self._workspace.root / ISSUE])
        self._work.run()
        self._views.save("finished work", "is:done")


def _copy(samples: Path, to: Path, dates: Callable[[str, str], str]) -> list[Path]:
    copies = {to / sample.name: sample for sample in sorted(samples.iterdir())}
    for copy, sample in copies.items():
        text = _AGO.sub(lambda found: dates(*found.groups()), sample.read_text(encoding="utf-8"))
        copy.write_text(text, encoding="utf-8")
    return list(copies)


def _date(for_mail: str, ago: str) -> str:
    """The samples are dated back from now, so that ages and due times look as they would."""
    moment = datetime.fromisoformat(times.since(ago)).astimezone(UTC)
    return format_datetime(moment) if for_mail else moment.isoformat()
