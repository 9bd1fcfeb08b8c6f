"""`sync` reads from a real Gitea and Dovecot, and writes to that Gitea and a real SMTP server."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks.kills.part import (
    ITEMS,
    SMALL_BATCHES,
    Outcome,
    Part,
    about_items,
    connect,
    create,
    rows,
)
from tests.servers import mail
from tests.servers.gitea import Gitea
from triagedesk import Desk
from triagedesk.core.operations.connect import settings_of

LABELS = {"bug": "bug", "feature": "enhancement", "question": "question"}
RULE = '[rules.damage]\nquery = "damaged"\npriority = "urgent"\n'
SETTLE_S = 2
"""The servers are on this machine, and finish with a request sooner than a remote one."""


@dataclass
class Servers:
    gitea: Gitea
    dovecot: mail.Dovecot
    smtp: mail.Smtp

    @contextmanager
    def in_use(self) -> Iterator[None]:
        secrets = {"GITEA_TOKEN": self.gitea.tokens["maintainer"], "MAIL_PASSWORD": mail.PASSWORD}
        with patch.dict(os.environ, secrets):
            yield


class _Connected(Part):
    def __init__(self, seed: int, servers: Servers) -> None:
        super().__init__(seed)
        self._servers = servers

    @property
    def tuning(self):
        return SMALL_BATCHES | {"triagedesk.core.connectors.outbox.sending.SETTLE_S": SETTLE_S}

    def commands(self, root: Path, done: int):
        return [["sync", "--now"]]

    def _open_upstream(self, issues: int, mails: int) -> None:
        self._repository = self._servers.gitea.repository(*LABELS.values())
        self._mailbox = self._servers.dovecot.mailbox()
        self._issues = [self._repository.open(f"Report {n}", "It crashes.") for n in range(issues)]
        self._mails = [
            self._mailbox.receive(f"Order {n} is late", "Where is it?", f"buyer{n}@example.com")
            for n in range(mails)
        ]

    def _connect(self, desk: Desk) -> None:
        """And syncs for the first time."""
        box, repository = self._mailbox, self._repository
        desk.connecting.add(settings_of("gitea", repository.name, url=repository.url, write=True))
        urls = {"url": box.url, "smtp": self._servers.smtp.url}
        desk.connecting.add(settings_of("mail", box.address, write=True, **urls))


class Sync(_Connected):
    """Since the last sync, tickets and mails have been added, answered, relabelled and closed."""

    QUERIES = ITEMS | {
        "links": about_items("key", "links"),
        "corrections": "select title, type from items where type_by is not null",
    }

    def __init__(self, seed: int, servers: Servers) -> None:
        super().__init__(seed, servers)
        self._before = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._open_upstream(issues=8, mails=3)
        with create(Path(self._before.name, "team"), RULE, "maintainer") as desk:
            self._connect(desk)
            desk.decisions.snooze(desk.items.ids("sort:id")[::2], "2d")
        dice, repository = self.dice, self._repository
        # More than the 50 that a page holds.
        everything = self._issues + [repository.open(f"Later report {n}") for n in range(50)]
        for n in range(12):
            number = dice.choice(self._issues if n % 2 else everything)
            repository.comment(number, f"Remark {n}")
        for number in dice.sample(self._issues, 2) + dice.sample(everything, 3):
            repository.edit(number, state="closed")
        for number in dice.sample(self._issues, 2) + dice.sample(everything, 3):
            repository.set_labels(number, dice.choice(list(LABELS.values())))
        for n, earlier in enumerate(self._mails):
            sender = f"buyer{n}@example.com"
            self._mailbox.receive(
                f"Re: Order {n} is late", "Any news?", sender, In_Reply_To=earlier
            )
            self._mailbox.receive(f"Parcel {n} is damaged", "It came crushed.", sender)

    def set_up(self, root: Path) -> None:
        before = Path(self._before.name, "team")
        shutil.copytree(before, root, ignore=shutil.ignore_patterns("triagedesk.db*"))
        (root / "triagedesk.db").touch(0o600)
        with connect(before) as source, connect(root) as copy:
            source.backup(copy)


class Sending(_Connected):
    """The outbox holds replies to tickets and mails, labels, an assignee and closures."""

    QUERIES = {  # noqa: RUF012
        "items": ITEMS["items"],
        "comments": about_items("its.author, body", "messages", "items.kind = 'ticket'"),
        "unsent": about_items("field, status", "outbox", "status not in ('sent', 'cancelled')"),
    }
    KILLS_A_RUN = 8
    EXPECTED_ERRORS = ("may or may not have been delivered",)

    def set_up(self, root: Path) -> None:
        self._open_upstream(issues=3, mails=2)
        self._repository.set_labels(self._issues[0], "question")
        self._servers.smtp.delivered.clear()
        with create(root, profile="maintainer") as desk:
            self._connect(desk)
            decide = desk.decisions
            first, second, third = (f"{self._repository.name}#{n}" for n in self._issues)
            steps = [
                lambda: decide.reply([first], "Which version is this?"),
                lambda: decide.reply([first, second], "Thank you for the report."),
                lambda: decide.reply(desk.items.ids("kind:mail sort:id"), "It left today."),
                lambda: decide.correct([first], "bug"),
                lambda: decide.assign([second], None, "me"),
                lambda: decide.reject([third]),
            ]
            for step in self.dice.sample(steps, len(steps)):
                step()

    def attend(self, root: Path) -> bool:
        """SMTP cannot be asked what it has taken, so a person is told, and looks."""
        sql = "select id, about from outbox where status = 'doubtful' and about like '%buyer%'"
        for number, recipient in (doubtful := rows(root, sql)):
            with Desk.open(root) as desk:
                arrived = any(to in recipient for to, _ in self._delivered())
                (desk.outbox.cancel if arrived else desk.outbox.retry)([number])
        return bool(doubtful)

    def outcome(self, root: Path) -> Outcome:
        repository = self._repository
        tickets = Counter(
            (
                each["title"],
                each["state"],
                *sorted(label["name"] for label in each["labels"]),
                *(user["login"] for user in each["assignees"] or ()),
            )
            for each in repository.ask("GET", "/issues?state=all")
        )
        comments = Counter(
            (each["issue_url"].rpartition("/")[2], each["body"])
            for each in repository.ask("GET", "/issues/comments")
        )
        there = {"tickets there": tickets, "comments there": comments}
        return super().outcome(root) | there | {"mails delivered": Counter(self._delivered())}

    def _delivered(self) -> list[tuple[str, str]]:
        return [(to, sent.get_content()) for (to,), sent in self._servers.smtp.delivered]
