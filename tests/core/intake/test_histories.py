"""Random histories of a tracker, exported in random styles and taken in in random orders."""

import csv
import io
import json
import random
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
TOPICS = ["Export fails", "Login is slow", "Cart crashes", "Invoice is wrong", "Add a dark theme"]


@dataclass
class Ticket:
    number: int
    title: str
    body: str
    created: datetime
    updated: datetime
    is_open: bool = True
    labels: list[str] = field(default_factory=list)
    comments: list[tuple[int, str, datetime, str]] = field(default_factory=list)

    @property
    def words(self):
        return [self.title, self.body, *(body for *_, body in self.comments)]

    @property
    def human_comments(self):
        return {number for number, author, *_ in self.comments if not author.endswith("[bot]")}


def gh(tickets):
    return "json", json.dumps(
        [
            {
                "number": t.number,
                "url": f"https://github.com/example/shop/issues/{t.number}",
                "title": t.title,
                "body": t.body,
                "state": "OPEN" if t.is_open else "CLOSED",
                "labels": [{"name": each} for each in t.labels],
                "createdAt": t.created.isoformat(),
                "updatedAt": t.updated.isoformat(),
                "comments": [
                    {"author": {"login": who}, "createdAt": at.isoformat(), "body": body}
                    for _, who, at, body in t.comments
                ],
            }
            for t in tickets
        ]
    )


def rest(tickets):
    """Comments are listed apart from their issues."""
    api = "https://api.github.com/repos/example/shop/issues"
    issues = [
        {
            "number": t.number,
            "html_url": f"https://github.com/example/shop/issues/{t.number}",
            "title": t.title,
            "body": t.body,
            "state": "open" if t.is_open else "closed",
            "comments": len(t.comments),
            "created_at": t.created.isoformat(),
            "updated_at": t.updated.isoformat(),
        }
        for t in tickets
    ]
    comments = [
        {"id": n, "issue_url": f"{api}/{t.number}", "user": {"login": who}, "body": body}
        | {"created_at": at.isoformat()}
        for t in tickets
        for n, who, at, body in t.comments
    ]
    return "jsonl", "\n".join(map(json.dumps, [*issues, *comments]))


def sheet(tickets, key="#", prefix=""):
    """No URLs, no seconds and no zone, with a column for each comment."""
    most = max(len(t.comments) for t in tickets)
    heading = [key, "Summary", "Description", "Status", "Created", "Updated", *["Comment"] * most]
    rows = [
        [
            *(f"{prefix}{t.number}", t.title, t.body, "To Do" if t.is_open else "Done"),
            *(f"{each:%d/%b/%y %H:%M}" for each in (t.created, t.updated)),
            *(f"{at:%d/%b/%y %H:%M};{who};{body}" for _, who, at, body in t.comments),
        ]
        for t in tickets
    ]
    text = io.StringIO()
    csv.writer(text).writerows([heading, *rows])
    return "csv", text.getvalue()


def jira_csv(tickets):
    return sheet(tickets, "Issue key", "OPS-")


def jira_api(tickets):
    def comment(number, who, at, body):
        return {"id": number, "author": {"name": who}, "created": at.isoformat(), "body": body}

    def status(ticket):
        name, category = ("Triaging", "new") if ticket.is_open else ("Shipped", "done")
        return {"name": name, "statusCategory": {"key": category}}

    issues = [
        {
            "key": f"OPS-{t.number}",
            "self": f"https://jira.example.com/rest/api/2/issue/{10000 + t.number}",
            "fields": {
                "summary": t.title,
                "description": t.body,
                "status": status(t),
                "created": t.created.isoformat(),
                "updated": t.updated.isoformat(),
                "comment": {"comments": [comment(*each) for each in t.comments]},
            },
        }
        for t in tickets
    ]
    return "json", json.dumps({"issues": issues})


def history(rng, weeks):
    """The tracker as it stood at the end of each week."""
    numbers, tickets = count(1), {}

    def word():
        return "zq" + "".join(chr(97 + int(digit)) for digit in str(next(numbers))) + "x"

    for week in range(weeks):
        for step in range(rng.randint(3, 7)):
            now = START + timedelta(weeks=week, minutes=67 * step, seconds=rng.randint(1, 59))
            if not tickets or rng.random() < 0.3:
                n = len(tickets) + 1
                tickets[n] = Ticket(n, rng.choice(TOPICS), f"It began with {word()}.", now, now)
                continue
            ticket = rng.choice(list(tickets.values()))
            ticket.updated, change = now, rng.random()
            if change < 0.3:
                ticket.is_open = not ticket.is_open
            elif change < 0.7:
                who = rng.choice(["reporter", "maintainer", "stale[bot]"])
                ticket.comments.append((next(numbers), who, now, f"I saw {word()} today."))
            elif change < 0.8:
                ticket.title = f"{ticket.title.partition(' at ')[0]} at {word()}"
            elif change < 0.9:
                ticket.body = f"{ticket.body} Also {word()}."
            else:
                ticket.labels.append(word())
        yield deepcopy(list(tickets.values()))


def exports(rng, weeks, desk, write):
    """Takes in parts of each week's tracker, some late and some twice, and gives each after."""
    styles = rng.choice([[gh, rest, sheet], [jira_csv, jira_api], [sheet]])
    snapshots = list(history(rng, weeks))
    order = sorted([*range(weeks), rng.randrange(weeks)], key=lambda n: n + rng.gauss(0, 1))
    for week in order:
        part = rng.sample(snapshots[week], rng.randint(1, len(snapshots[week])))
        suffix, text = rng.choice(styles)(part)
        name = rng.choice(["export", f"export 2026-04-{week + 1:02}", f"export ({week})"])
        assert not desk.intake.add([write(f"{name}.{suffix}", text)]).failures
        yield part


def number_of(item):
    return int(item.external_id.removeprefix("OPS-"))


@pytest.mark.parametrize("seed", range(8))
def test_every_text_that_arrived_can_be_found_on_its_own_ticket(desk, write, seed):
    arrived = [t for part in exports(random.Random(seed), 6, desk, write) for t in part]
    assert sorted(map(number_of, desk.items.list("is:any"))) == sorted({t.number for t in arrived})
    for number, text in {(t.number, text) for t in arrived for text in t.words}:
        assert number in map(number_of, desk.items.list(f'is:any "{text}"')), text
    for item in desk.items.list("is:any"):
        said = {c[3] for t in arrived if t.number == number_of(item) for c in t.comments}
        assert sorted(each.body for each in desk.items.detail(item.id).messages) == sorted(said)


@pytest.mark.parametrize("seed", [*range(100, 108), 457, 513])
def test_open_here_is_open_upstream_less_closed_here_plus_news_since(desk, write, seed):
    rng = random.Random(seed)
    newest, heard, closed_here = {}, set(), set()
    for part in exports(rng, 8, desk, write):
        for ticket in part:
            was = newest.get(ticket.number, ticket)
            newest[ticket.number] = now = max(was, ticket, key=lambda each: each.updated)
            if ticket.human_comments - heard or now.is_open != was.is_open:
                closed_here.discard(ticket.number)
            heard |= ticket.human_comments
        is_open = {number for number, ticket in newest.items() if ticket.is_open} - closed_here
        found = desk.items.list("is:open")
        assert sorted(map(number_of, found)) == sorted(is_open)
        for item in found:
            if (choice := rng.random()) < 0.3:
                (desk.decisions.reject if choice < 0.15 else desk.decisions.done)([item], "Here")
                closed_here.add(number_of(item))
            elif choice < 0.6:
                (desk.decisions.snooze if choice < 0.45 else desk.decisions.accept)([item])
    assert desk.completion.verify() == []
