"""How well earlier reports of the same problem are found, and how far the mark can be trusted.

    python -m tests.benchmarks.duplicates DATA [--model NAME] [--encoder NAME]

DATA holds hadoop_bugs.csv and hadoop_duplicates.csv from GitBugs (Patil, arXiv:2504.09651,
CC BY 4.0). Each recorded link is one query: the later report must find the earlier one among all
that came before it. The desk sees only ids, dates, summaries and descriptions.
"""

import argparse
import csv
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from triagedesk import Desk

SEEN = ("Issue id", "Created", "Summary", "Description")
DEPTH = 30


def read(path):
    csv.field_size_limit(2**24)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def export(reports, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, SEEN, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(reports)
    return path


def originals(links, items):
    """For each later report, the earlier ones that it is linked to."""
    found = defaultdict(set)
    for link in links:
        for other in link["Duplicate id"].split(","):
            pair = [items.get(name.strip()) for name in (link["Issue id"], other)]
            if all(pair):
                earlier, later = sorted(pair, key=lambda item: (item.created_at, item.external_id))
                found[later.external_id].add(earlier.external_id)
    return found


def ranking(name, find, wanted, items):
    ranks = []
    for query, answers in wanted.items():
        item = items[query]
        hits = [h for h in find(item) if h.id != item.id and h.created_at <= item.created_at]
        places = [place for place, hit in enumerate(hits, 1) if hit.external_id in answers]
        ranks.append(min(places, default=float("inf")))
    mrr, recall = fmean(1 / rank for rank in ranks), fmean(rank <= 5 for rank in ranks)
    print(f"{name:<24} MRR {mrr:.3f}  recall@5 {recall:.3f}  ({len(ranks)} queries)")


def marking(items, wanted, reports):
    by_id = {item.id: item for item in items.values()}
    closed_so = {report["Issue id"] for report in reports if report["Resolution"] == "Duplicate"}
    pairs = [
        (item, by_id[item.likely_duplicate]) for item in by_id.values() if item.likely_duplicate
    ]
    linked = {
        one.id for one, other in pairs if other.external_id in wanted.get(one.external_id, ())
    }
    confirmed = linked | {a.id for a, b in pairs if {a.external_id, b.external_id} & closed_so}
    retitled = confirmed | {a.id for a, b in pairs if a.title.casefold() == b.title.casefold()}
    print(f"marked {len(pairs)} of {len(items)}, and found {len(linked)} of {len(wanted)} links")
    for what, right in (
        ("linked by the project", linked),
        ("or one of the two closed as a duplicate", confirmed),
        ("or filed twice under the same title", retitled),
    ):
        print(f"  precision {len(right) / max(1, len(pairs)):.2f}: {len(right)} {what}")
    for one, other in pairs:
        if one.id not in retitled:
            print(f"  unconfirmed: {one.title} | {other.title}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default", help='as memory.model; try "none"')
    parser.add_argument("--encoder", default="default", help="as memory.encoder")
    options = parser.parse_args()
    reports = read(options.data / "hadoop_bugs.csv")

    with tempfile.TemporaryDirectory() as scratch:
        with Desk.create(Path(scratch, "team")) as desk:
            desk.workspace.config_path.write_text(
                f"[memory]\nmodel = '{options.model}'\nencoder = '{options.encoder}'\n"
            )
        with Desk.open(desk.workspace.root) as desk:
            desk.intake.add([export(reports, Path(scratch, "reports.csv"))])
            desk.background.finish()
            items = {item.external_id: item for item in desk.items.list("is:any")}
            wanted = originals(read(options.data / "hadoop_duplicates.csv"), items)

            def pasted(item):
                body = desk.items.detail(item.id).text.body
                return desk.memory.search(f"{item.title}\n{body}", DEPTH)

            ranking("related", lambda item: desk.memory.related(item.id, DEPTH), wanted, items)
            ranking("search, report pasted", pasted, wanted, items)
            ranking(
                "search, title typed", lambda i: desk.memory.search(i.title, DEPTH), wanted, items
            )
            marking(items, wanted, reports)


if __name__ == "__main__":
    main()
