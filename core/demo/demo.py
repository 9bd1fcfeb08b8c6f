"""Fills a workspace with sample files, which go through the real pipeline."""

import re
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

from triagedesk.core import times
from triagedesk.core.desk import Desk
from triagedesk.core.work.example import demonstrate

SAMPLES = Path(__file__).with_name("samples")
_AGO = re.compile(r"\{\{(mail )?-(\w+)\}\}")


def create(folder: Path) -> Desk:
    desk = Desk.create(folder)
    for sample in sorted(SAMPLES.glob("*/*")):
        text = _AGO.sub(_date, sample.read_text(encoding="utf-8"))
        (desk.workspace.root / sample.relative_to(SAMPLES)).write_text(text, encoding="utf-8")
    desk.embedder.prefetch()
    desk.intake.add([desk.workspace.inbox])
    desk.index.sync_knowledge()
    demonstrate(desk)
    desk.intake.catch_up()
    return desk


def _date(placeholder: re.Match[str]) -> str:
    """The samples are dated back from now, so that ages and due times look as they would."""
    moment = datetime.fromisoformat(times.since(placeholder[2])).astimezone(UTC)
    return format_datetime(moment) if placeholder[1] else moment.isoformat()
