"""`--batch` or `add` takes in a new export, a later one of known tickets, mail and alerts."""

import json
from collections import Counter
from email.message import EmailMessage
from pathlib import Path

from tests.benchmarks.kills.part import ITEMS, SMALL_BATCHES, Outcome, Part, create
from tests.journeys import stage

SETTINGS = """
[inbox]
archive = "archive"

[rules.spam]
query = "label:spam"
reject = "marked as spam"
"""


class Intake(Part):
    QUERIES = ITEMS | {"files": "select digest, status, records from files"}

    @property
    def tuning(self):
        second_process = {"triagedesk.core.intake.feed.LARGE": 0}
        return SMALL_BATCHES | (second_process if self.seed % 4 == 2 else {})

    def set_up(self, root: Path) -> None:
        rows = [f"ROW-{n}" for n in range(self.dice.choice([130, 230, 330]))]
        waiting = {
            "export.csv": stage.export(rows, self.seed),
            "issues-later.json": _issues(later=True),
            "question-1.eml": _mail(1),
            "question-2.eml": _mail(2),
            "alerts-later.json": _alerts("resolved", "firing", "firing"),
            "note.md": "# Rotate the signing key\n\nIt expires next month.\n",
        }
        with create(root, SETTINGS) as desk:
            stage.drop(desk.workspace.inbox, "issues.json", _issues(later=False))
            stage.drop(desk.workspace.inbox, "alerts.json", _alerts("firing", "firing"))
            desk.service.take_in()
            for name, text in waiting.items():
                stage.drop(desk.workspace.inbox, name, text)

    def commands(self, root: Path, done: int):
        return [["add", root / "inbox"] if self.seed % 4 == 1 else ["--batch"]]

    def outcome(self, root: Path) -> Outcome:
        found = (path for name in ("inbox", "archive") for path in (root / name).iterdir())
        kept = Counter((str(path.relative_to(root)), path.read_bytes()) for path in found)
        return super().outcome(root) | {"archive": kept}


def _issues(later: bool) -> str:
    """As `gh` lists them. Later, they have been edited, answered, closed or added to."""

    def issue(number: int) -> dict:
        said = [("reporter", f"Remark {n} on {number}") for n in range(1 + later * (number % 2))]
        return {
            "number": number,
            "url": f"https://example.com/team/shop/issues/{number}",
            "title": f"Report {number} comes out empty",
            "body": "It has no rows." + " Nor a heading." * (later and number % 3 == 0),
            "state": "CLOSED" if later and number % 4 == 0 else "OPEN",
            "labels": [{"name": "spam"}] * (number % 5 == 0),
            "comments": [{"author": {"login": by}, "body": body} for by, body in said],
        }

    return json.dumps([issue(number) for number in range(1, 17 if later else 9)])


def _mail(number: int) -> str:
    mail = EmailMessage()
    mail["From"], mail["Message-ID"] = "customer@example.com", f"<{number}@example.com>"
    mail["Subject"] = "Re: " * (number > 1) + "Invoice totals are wrong"
    if number > 1:
        mail["In-Reply-To"] = f"<{number - 1}@example.com>"
    mail.set_content(f"See invoice {number}.")
    mail.add_attachment(f"total,{number}\n", filename=f"invoice-{number}.csv")
    mail.set_boundary("part")
    return mail.as_string()


def _alerts(*statuses: str) -> str:
    alerts = [
        {"status": status, "labels": {"alertname": f"Alarm{n}"}, "fingerprint": f"f{n}"}
        for n, status in enumerate(statuses)
    ]
    return json.dumps({"alerts": alerts})
