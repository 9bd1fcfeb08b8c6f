"""Classification quality through the product: `teach` on one export, `add` of another.

    python -m tests.benchmarks.classification DATA [PART...]

Test rows reach the workspace without their label, and no row with its date.
"""

import csv
import json
import random
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median

from tests.benchmarks import short_queries
from triagedesk import Desk

FOLDS = 5


@contextmanager
def workspace(profile="maintainer", settings=""):
    with tempfile.TemporaryDirectory() as folder:
        Desk.create(Path(folder) / "desk", profile).close()
        with (Path(folder) / "desk" / "triagedesk.toml").open("a") as config:
            config.write(settings)
        with Desk.open(Path(folder) / "desk") as desk:
            yield desk


def export(desk, name, rows, columns):
    path = desk.workspace.root.parent / name
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def learn(desk, rows, **options):
    path = export(desk, "history.csv", rows, ["id", "repo", "title", "body", "label"])
    return desk.teacher.teach(path, "label", **options)


def predict(desk, rows):
    """Each row with the item that it became."""
    desk.intake.add([export(desk, "new.csv", rows, ["id", "repo", "title", "body"])])
    return shown(desk, rows)


def shown(desk, rows):
    items = {item.external_id: item for item in desk.items.list("is:any", limit=0)}
    return [(row, items[row["id"]]) for row in rows]


def trained(train, test, profile="maintainer", settings="", **options):
    with workspace(profile, settings) as desk:
        if train:
            learn(desk, train, **options)
        return predict(desk, test)


def f1(results, label):
    hits = sum(row["label"] == item.type == label for row, item in results)
    return 2 * hits / sum((row["label"] == label) + (item.type == label) for row, item in results)


def grouped(values, key):
    groups = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return groups


def report(name, results):
    projects = grouped(results, lambda result: result[0]["repo"]).values()
    scores = [
        fmean(f1(each, label) for label in {row["label"] for row, _ in each}) for each in projects
    ]
    print(
        f"{name:32} macro F1 {fmean(scores):.3f} ({min(scores):.2f} to {max(scores):.2f}); "
        f"{portion(results, 'confidence 0.9 or more', lambda item: item.confidence >= 0.9)}; "
        f"{portion(results, 'unsure', lambda item: item.unsure)}",
        flush=True,
    )


def portion(results, name, chosen):
    right = [row["label"] == item.type for row, item in results if chosen(item)]
    share = f"{name}: {len(right) / len(results):.0%}"
    return f"{share}, {fmean(right):.1%} right" if right else share


def folds(rows):
    """Stratified by project and label."""
    ordered = sorted(rows, key=lambda row: (row["repo"], row["label"]))
    for fold in range(FOLDS):
        yield [row for n, row in enumerate(ordered) if n % FOLDS != fold], ordered[fold::FOLDS]


def issues(data):
    csv.field_size_limit(2**24)
    with (data / "github_issues.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    random.Random(0).shuffle(rows)
    return [row | {"id": f"G{number}"} for number, row in enumerate(rows)]


def projects(data):
    return grouped(issues(data), lambda row: row["repo"]).values()


def no_labels(data):
    report("No labels", trained([], issues(data)))


def day_one(_):
    lines = Path(__file__).with_name("day_one.txt").read_text("utf-8").splitlines()[1:]
    rows = [
        dict(
            zip(("label", "title", "body"), line.split(" | "), strict=True),
            id=f"D{number}",
            repo="rnd",
        )
        for number, line in enumerate(lines)
    ]
    report("No labels, twelve types", trained([], rows, "rnd"))


def per_project(data):
    splits = (split for rows in projects(data) for split in folds(rows))
    report("A workspace per project", [each for split in splits for each in trained(*split)])


def pooled(data):
    settings = "[classifier]\nauto_accept = 0.9\n"
    results = [each for split in folds(issues(data)) for each in trained(*split, settings=settings)]
    report("One workspace", results)
    print(portion(results, "  auto-accepted at 0.9", lambda item: item.type_by == "auto"))


def curve(data):
    """An operator decides random items, and the same 200 others of each project are scored."""
    results = defaultdict(list)
    for rows in projects(data):
        with workspace() as desk:
            decided = predict(desk, rows)[:100]
            for count, (row, item) in enumerate(decided, 1):
                desk.decisions.correct([item.id], row["label"])
                if count in (10, 30, 100):
                    desk.classifier.refresh()
                    results[count] += shown(desk, rows[100:])
    for count, each in results.items():
        report(f"After {count} decisions", each)


def rare(data):
    """Taught on the older half of each project, tested on the newer."""
    halves = defaultdict(list)
    for number, line in enumerate((data / "apache_security.jsonl").read_text("utf-8").splitlines()):
        row = json.loads(line)
        title, _, body = row["text"].partition("    ")
        label = "security" if row["security"] else "bug"
        halves[row["split"]].append(
            {
                "id": f"A{number}",
                "repo": row["project"],
                "title": title,
                "body": body,
                "label": label,
            }
        )
    old = halves.pop("old")
    (new,) = halves.values()
    for name, train in (("Security, no labels", []), ("Security, taught", old)):
        results = trained(train, new)
        found = [item.type == "security" for row, item in results if row["label"] == "security"]
        right = [row["label"] == "security" for row, item in results if item.type == "security"]
        print(
            f"{name:32} F1 {f1(results, 'security'):.3f}; recall {fmean(found):.0%} of "
            f"{len(found)} among {len(new):,}; precision {fmean(right):.0%}"
        )


def many_types(_):
    queries = short_queries.generate(each=50)
    rows = [
        {"id": f"Q{number}", "repo": "support", "title": query, "body": "", "label": label}
        for number, (query, label) in enumerate(queries)
    ]
    for each in (10, 40):
        results = trained(rows[: 77 * each], rows[77 * 40 :], "rnd", add_types=True)
        accuracy = fmean(row["label"] == item.type for row, item in results)
        report(f"77 types x {each}, accuracy {accuracy:.3f}", results)


def speed(data):
    """10,000 lessons recombined from the issues, with 1,500 open items. Wall and CPU seconds."""
    real, chance = issues(data), random.Random(0)
    alike = grouped(real, lambda row: (row["repo"], row["label"]))
    history = []
    for number, row in enumerate(chance.choices(real, k=10_000)):
        other = chance.choice(alike[row["repo"], row["label"]])
        body = row["body"][:500] + other["body"][-500:]
        history.append(row | {"id": f"H{number}", "body": body})

    def timed(work):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        return time.perf_counter() - wall, time.process_time() - cpu

    with workspace() as desk:
        print(
            "teach of 10,000: {:.1f} s, CPU {:.1f} s".format(*timed(lambda: learn(desk, history)))
        )
        times = []
        for _, item in predict(desk, real)[:12]:
            desk.decisions.correct([item.id], "question" if item.type == "bug" else "bug")
            times.append(timed(desk.classifier.refresh))
        print("first refresh: {:.3f} s, CPU {:.3f} s".format(*times[0]))
        medians = map(median, zip(*times[1:], strict=True))
        print("later ones, median: {:.3f} s, CPU {:.3f} s".format(*medians))


PARTS = [no_labels, day_one, per_project, pooled, curve, rare, many_types, speed]

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]))
