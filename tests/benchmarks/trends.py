"""Replays a tracker week by week, and tries `trends` on it.

    python -m tests.benchmarks.trends ISSUES.csv[.gz] MODE FIRST_DAY LAST_DAY

The file has the columns id, created, title, body, area and originals.

read      prints every fourteenth week's lines, for someone to judge
real      moves five real reports of one fault into one hour, and counts the bursts found
tuned     plants the bursts of bursts.toml instead, as does held_out
shuffled  deals the dates out at random, so that every line is an invented one
new_desk  gives new desks some tickets of those days in one hour, and held_out bursts in the next
"""

import csv
import gzip
import random
import re
import sys
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from triagedesk import Desk
from triagedesk.core.base.toml import read_toml
from triagedesk.core.readers.records import Record
from triagedesk.core.trends.trends import HISTORY

WEEK = timedelta(weeks=1)
BURST = 5


def read(path):
    csv.field_size_limit(sys.maxsize)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [row | {"created": datetime.fromisoformat(row["created"])} for row in rows]


def real_bursts(rows, ends):
    """The first five reports of each fault whose fifth came in these weeks."""
    reports = {row["id"]: [row] for row in rows}
    for row in rows:
        for original in re.findall(r"\d+", row["originals"])[:1]:
            reports.setdefault(original, []).append(row)
    bursts = (each[:BURST] for each in reports.values() if len(each) >= BURST)
    return [each for each in bursts if ends[0] - WEEK < each[-1]["created"] <= ends[-1]]


def written_bursts(rows, name):
    faults = read_toml(Path(__file__).with_name("bursts.toml"))[name]
    bursts = [[{"id": None, "title": t, "body": "", "area": ""} for t in each] for each in faults]
    rows += (row for burst in bursts for row in burst)
    return bursts


def plant(bursts, ends, chance):
    """Each gets one hour of some week."""
    planted = defaultdict(list)
    for burst in bursts:
        end = chance.choice(ends)
        start = end - timedelta(hours=chance.uniform(1, 167))
        for row in burst:
            row["created"] = start + timedelta(minutes=chance.uniform(0, 59))
        planted[end].append(burst)
    return planted


def replay(rows, ends):
    """Yields each week's end and the desk as it then stands, having seen nothing later."""
    with tempfile.TemporaryDirectory() as folder, Desk.create(Path(folder, "desk")) as desk:
        start = ends[0] - WEEK * (HISTORY + 2)
        for end in ends:
            week = sorted(
                (r for r in rows if start < r["created"] <= end), key=lambda r: r["created"]
            )
            for row, item_id in zip(week, desk.intake.take([*map(record, week)]), strict=True):
                row["item"] = item_id
            start = end
            yield end, desk


def record(row):
    fields = {"area": row["area"]} if row["area"] else {}
    return Record(
        row["title"], row["body"], external_id=row["id"], created_at=row["created"], fields=fields
    )


def lines(desk, end):
    report = desk.trends.report("7d", end.isoformat())
    return [*report.new, *report.growing]


def new_desks(rows, chance):
    bursts = written_bursts([], "held_out")
    for size in (5, 10, 20, 50, 150):
        invented = found = 0
        for burst in bursts:
            with tempfile.TemporaryDirectory() as folder, Desk.create(Path(folder, "d")) as desk:
                take_in_an_hour(desk, chance.sample(rows, size), 1, chance)
                invented += bool(desk.trends.emerging())
                ids = {*take_in_an_hour(desk, burst, 0, chance)}
                found += any(holds(each, ids) for each in desk.trends.emerging())
        print(f"{size} tickets: {invented} of {len(bursts)} desks invent, and {found} find a burst")


def take_in_an_hour(desk, rows, hours_ago, chance):
    times = (datetime.now(UTC) - timedelta(hours=hours_ago + chance.random()) for _ in rows)
    dated = (row | {"created": at} for row, at in zip(rows, times, strict=True))
    return desk.intake.take([*map(record, dated)])


def holds(line, burst):
    return len(burst & {*line.items}) >= max(3, line.count / 3)


def main(path, mode, first, last):
    rows, chance = read(Path(path)), random.Random(0)
    first, last = (datetime.fromisoformat(each).replace(tzinfo=UTC) for each in (first, last))
    if mode == "new_desk":
        new_desks([row for row in rows if first < row["created"] <= last], chance)
        return
    ends = [first + WEEK * number for number in range(1, (last - first) // WEEK + 1)]
    bursts = real_bursts(rows, ends) if mode == "real" else []
    bursts += written_bursts(rows, mode) if mode in ("tuned", "held_out") else []
    planted = plant(bursts, ends, chance)
    if mode == "shuffled":
        rows = [row for row in rows if first - WEEK * (HISTORY + 2) < row["created"] <= last]
        dates = chance.sample([row["created"] for row in rows], len(rows))
        rows = [row | {"created": date} for row, date in zip(rows, dates, strict=True)]
    total = found = 0
    for number, (end, desk) in enumerate(replay(rows, ends)):
        if planted and end not in planted:
            continue
        total += len(told := lines(desk, end))
        for burst in planted.get(end, ()):
            ids = {row["item"] for row in burst}
            found += (hit := any(holds(each, ids) for each in told))
            print("found " if hit else "missed", " | ".join(row["title"][:45] for row in burst))
        for each in told if mode == "shuffled" or (mode == "read" and number % 14 == 7) else ():
            print(f"{end:%F} {each.kind}: {each.name} ({each.words})")
            print(*(f"      {i.title[:90]}" for i in desk.items.get_many(each.items[:8])), sep="\n")
    if planted:
        print(f"{found} of {len(bursts)} bursts found")
    else:
        print(f"{total} lines in {len(ends)} weeks")


if __name__ == "__main__":
    main(*sys.argv[1:])
