"""Kills `sync` at random points while both sides keep changing, and then compares the two."""

import os
import random
import signal
import time
from collections import Counter
from itertools import count
from unittest.mock import patch

from tests.journeys import stage
from tests.servers import mail
from triagedesk import Desk
from triagedesk.core.connectors.syncing import Order
from triagedesk.core.operations.connect import settings_of
from triagedesk.storage import outbox

LABELS = {"bug": "bug", "feature": "enhancement", "question": "question"}
SETTLE_S = 2
"""The servers are on this machine, and finish with a request sooner than a remote one."""


class SyncOrdeal:
    def __init__(self, folder, gitea, mailbox, smtp, seed):
        self.root, self.log = folder / "team", folder / "log"
        self.repository, self.mailbox, self.smtp = gitea.repository(*LABELS.values()), mailbox, smtp
        self.secrets = {"GITEA_TOKEN": gitea.tokens["maintainer"], "MAIL_PASSWORD": mail.PASSWORD}
        self.dice, self.numbers = random.Random(seed), count(1)
        self.ours = [self.repository.open(f"Ours {n}") for n in range(6)]
        """Only we change these, so nothing about them is ever news."""
        self.theirs, self.subjects, self.replies = [], [], []
        self.caught = Counter()
        """The kills that left an entry begun and unfinished, by its field."""

    def run(self, kills):
        settle = patch("triagedesk.core.connectors.outbox.sending.SETTLE_S", SETTLE_S)
        with patch.dict(os.environ, self.secrets), settle:
            self.upstream()
            self.connect()
            landed, usual = 0, None
            while landed < kills:
                self.upstream()
                self.decide()
                # Some victims start by recovering from the last, and some from a clean slate.
                while landed < kills and self.interrupt(usual):
                    landed += 1
                    if self.dice.random() < 0.5:
                        self.interrupt(None)
                        break
                usual = usual or self.took
            with Desk.open(self.root) as desk:
                desk.connections.sync(order=Order(now=True))
                time.sleep(1)
                assert desk.connections.sync(order=Order(now=True)).tally.failures == []
                self.compare_tracker(desk)
                doubtful = self.compare_mail(desk)
        assert stage.ailments(self.root) == []
        assert "Traceback" not in self.log.read_text()
        return doubtful

    def connect(self):
        box, repository = self.mailbox, self.repository
        with Desk.create(self.root, "maintainer") as desk:
            desk.connecting.add(
                settings_of("gitea", repository.name, url=repository.url, write=True)
            )
            urls = {"url": box.url, "smtp": self.smtp.url}
            desk.connecting.add(settings_of("mail", box.address, write=True, **urls))

    def upstream(self):
        number = next(self.numbers)
        self.theirs.append(self.repository.open(f"Theirs {number}", "It crashes."))
        self.repository.comment(self.dice.choice(self.theirs), f"Remark {number}")
        state = self.dice.choice(("open", "closed"))
        self.repository.edit(self.dice.choice(self.theirs), state=state)
        self.subjects.append(f"Order {number} is late")
        self.mailbox.receive(self.subjects[-1], "Where is it?", f"buyer{number}@example.com")

    def decide(self):
        with Desk.open(self.root) as desk:
            decide, (first, second) = desk.decisions, self.dice.sample(self.ours, 2)
            one, other = self.item(desk, first), self.item(desk, second)
            for item in (one, self.dice.choice(desk.items.list("kind:mail"))):
                self.replies.append((item.kind, f"Answer {next(self.numbers)}"))
                decide.reply([item.id], self.replies[-1][1])
            decide.correct([one.id], self.dice.choice(list(LABELS)))
            (decide.reopen if other.closed else decide.reject)([other.id])
            if self.dice.random() < 0.3:
                decide.undo()

    def item(self, desk, number):
        return desk.items.get(f"{self.repository.name}#{number}")

    def interrupt(self, usual):
        started = time.monotonic()
        victim = stage.start(stage.command, self.log, "-w", self.root, "sync", "--now")
        victim.join(usual and self.dice.uniform(0, usual))
        if victim.exitcode is not None:
            self.took = time.monotonic() - started
            return False
        os.kill(victim.pid, signal.SIGKILL)
        victim.join()
        with Desk.open(self.root) as desk:
            self.caught.update(each.field for each in outbox.with_status(desk.store, ["sending"]))
        return True

    def compare_tracker(self, desk):
        repository, posted = self.repository, []
        assert desk.items.count("is:any kind:ticket") == len(self.ours + self.theirs)
        for number in self.ours + self.theirs:
            item, said = self.item(desk, number), repository.comments(number)
            assert repository.state(number) == item.upstream.state
            assert item.closed == (item.upstream.state == "closed")
            assert repository.labels(number) == set(item.labels)
            assert sorted(said) == sorted(
                (m.author, m.body) for m in desk.items.detail(item.id).messages
            )
            posted += (body for by, body in said if by == "maintainer")
            if number in self.ours:
                assert not item.unread
                assert set(item.labels) == ({LABELS[item.type]} if item.type_by else set())
        assert sorted(posted) == sorted(text for kind, text in self.replies if kind == "ticket")

    def compare_mail(self, desk):
        """A kill in the middle of handing a mail over leaves it in doubt, and listed so."""
        assert sorted(each.title for each in desk.items.list("kind:mail")) == sorted(self.subjects)
        delivered = Counter(sent.get_content().strip() for _, sent in self.smtp.delivered)
        doubtful = {each.entry.text for each in desk.outbox.troubled()}
        assert {each.entry.status for each in desk.outbox.troubled()} <= {"doubtful"}
        for text in (text for kind, text in self.replies if kind == "mail"):
            assert delivered[text] == 1 or (text in doubtful and not delivered[text])
        return len(doubtful)
