"""Classification quality through the product: `teach` on one export, `add` of another.

    python -m tests.benchmarks.classification DATA [PART...]

Test rows reach the workspace without their label, and no row with its date.
"""

import json
import random
import sys
import time
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean, median

from tests.benchmarks import short_queries
from tests.benchmarks.workspaces import (
    accuracy,
    decide_the_top,
    learn,
    predict,
    read,
    shown,
    workspace,
)

FOLDS = 5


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
    rows = read(data / "github_issues.csv")
    random.Random(0).shuffle(rows)
    return [row | {"id": f"G{number}"} for number, row in enumerate(rows)]


def projects(data):
    return grouped(issues(data), lambda row: row["repo"]).values()


def no_labels(data):
    report("No labels", [each for rows in projects(data) for each in trained([], rows)])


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


def inbox_order(data):
    """The top 30 of the inbox are rightly decided. How does accuracy on the rest change?

    The file is sorted by label and its dates follow the label, so they make the hardest orders.
    """
    orders = {
        "as in the file": lambda rows: rows,
        "reversed": lambda rows: rows[::-1],
        "with their dates": lambda rows: [row | {"created": row["created_at"]} for row in rows],
        "shuffled": lambda rows: random.Random(0).sample(rows, len(rows)),
        "after history": lambda rows: [row for n, row in enumerate(rows) if n % 5 > 1],
    }
    numbered = [row | {"id": f"G{n}"} for n, row in enumerate(read(data / "github_issues.csv"))]
    for (name, order), encoded in product(orders.items(), (False, True)):
        changes, expected, scored = [], [], []
        for rows in grouped(numbered, lambda row: row["repo"]).values():
            with workspace() as desk:
                if name == "after history":
                    learn(desk, rows[0::5] + rows[1::5])
                before, after = decide_the_top(desk, predict(desk, order(rows), encoded))
                scored.append(accuracy(after))
                changes.append(100 * (scored[-1] - accuracy(before)))
                expected.append(desk.feedback.accuracy().inbox.accuracy)
        print(
            f"Top 30, {name}{', encoded' * encoded}: {fmean(changes):+.1f} points, "
            f"{min(changes):+.1f} at worst; "
            f"{fmean(scored):.2f} right, {fmean(expected):.2f} expected",
            flush=True,
        )


def caution(data):
    """With no labels: security reports in plain words, real ones, and ordinary issues."""
    later = security_halves(data)[1]
    sets = {
        "real security reports": [row for row in later if row["label"] == "security"],
        "issues": issues(data)[:500],
        "titles": [{"id": row["id"], "title": row["title"]} for row in issues(data)],
    }
    for name in ("security_reports", "security_reports_later", "ordinary_reports"):
        lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()[1:]
        sets[name] = [{"id": f"S{number}", "title": line} for number, line in enumerate(lines)]
    profiles = ("rnd", "maintainer", "operations", "research", "creative")
    for profile, (name, rows) in product(profiles, sets.items()):
        with workspace(profile) as desk:
            first = _cautions(predict(desk, rows, encoded=False))
            desk.background.finish()
            print(
                f"Caution, {profile}, {len(rows):,} {name}: {first}; "
                f"encoded {_cautions(shown(desk, rows))}",
                flush=True,
            )


def _cautions(results):
    items = [item for _, item in results]
    warned = sum("security matter" in item.rationale or item.type == "security" for item in items)
    low, last = (sum(getattr(item, key) == "low" for item in items) for key in ("risk", "priority"))
    return f"{warned} warned of, {low} of low risk, {last} of low priority"


def security_halves(data):
    """The older half of each project, and the newer."""
    halves = defaultdict(list)
    for number, line in enumerate((data / "apache_security.jsonl").read_text("utf-8").splitlines()):
        row = json.loads(line)
        title, _, body = row["text"].partition("    ")
        label = "security" if row["security"] else "bug"
        halves[row["split"] == "old"].append(
            {
                "id": f"A{number}",
                "repo": row["project"],
                "title": title,
                "body": body,
                "label": label,
            }
        )
    return halves[True], halves[False]


def rare(data):
    """Taught on the older half of each project, tested on the newer."""
    old, new = security_halves(data)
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
    for each in (3, 10, 40):
        results = trained(rows[: 77 * each], rows[77 * 40 :], "rnd", add_types=True)
        report(f"77 types x {each}, accuracy {accuracy(results):.3f}", results)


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


PARTS = [
    no_labels,
    day_one,
    per_project,
    pooled,
    curve,
    inbox_order,
    caution,
    rare,
    many_types,
    speed,
]

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]))
