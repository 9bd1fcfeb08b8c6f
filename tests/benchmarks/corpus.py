"""Tickets of about 1 KB for timing: real words and lengths, shuffled out of all meaning."""

import csv
import random
from datetime import datetime, timedelta
from pathlib import Path
from pydoc_data.topics import topics

from triagedesk.core.readers.formats import read_file

BODY = 800
TYPES = ("bug", "requirement", "ops", "user-signal", "research", "security")


def material(data: Path | None):
    """Titles and paragraphs from the CSV exports in a folder, or else from Python's own manual."""
    if data is None:
        paragraphs = [" ".join(p.split()) for text in topics.values() for p in text.split("\n\n")]
        return [p[:80] for p in paragraphs if len(p) > 60], [p for p in paragraphs if len(p) > 30]

    exports = (path for path in sorted(data.glob("*.csv")) if path.stat().st_size > 100_000)
    records = [record for path in exports for record in read_file(path)]
    pieces = (piece for record in records for piece in record.body.split("\n\n"))
    return [record.title for record in records], [p[:600] for p in pieces if len(p) > 30]


def tickets(count, source, seed):
    titles, paragraphs = source
    chance = random.Random(seed)
    for number in range(1, count + 1):
        opening, ending = (title.split() for title in chance.sample(titles, 2))
        body = []
        while sum(map(len, body)) < BODY:
            body.append(chance.choice(paragraphs))
        yield {
            "id": f"B{seed}-{number}",
            "created": (datetime(2024, 1, 1) + timedelta(minutes=number)).isoformat(),
            "title": " ".join(opening[:6] + ending[-4:]),
            "body": "\n\n".join(body),
        }


def export(path, count, source, seed, labelled=False):
    """A label follows from the title's first word, so that there is something to learn."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "created", "title", "body", *["verdict"] * labelled])
        for ticket in tickets(count, source, seed):
            label = TYPES[sum(ticket["title"].encode()[:3]) % len(TYPES)]
            writer.writerow([*ticket.values(), *[label] * labelled])
    return path


def notes(folder, count, source, seed):
    for ticket in tickets(count, source, seed):
        text = f"# {ticket['title']}\n\n{ticket['body']}\n"
        (folder / f"{ticket['id']}.md").write_text(text, encoding="utf-8")
