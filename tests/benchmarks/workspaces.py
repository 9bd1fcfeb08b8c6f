"""Throwaway workspaces, which get their rows as an operator's would: through files."""

import csv
import gzip
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

from triagedesk import Desk


def read(path):
    csv.field_size_limit(2**24)
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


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
    path = export(desk, "history.csv", rows, [*_columns(rows), "label"])
    return desk.teacher.teach(path, "label", **options)


def predict(desk, rows, encoded=True):
    """Each row with the item that it became. The desk never sees its label."""
    desk.intake.add([export(desk, "new.csv", rows, _columns(rows))])
    if encoded:
        desk.background.finish()
    return shown(desk, rows)


def shown(desk, rows):
    items = {item.external_id: item for item in desk.items.list("is:any", limit=0)}
    return [(row, items[row["id"]]) for row in rows]


def decide_the_top(desk, results, count=30):
    """Rightly decides the top of the inbox. Gives the other rows' results, before and after."""
    rest, taxonomy = (
        {item.id: (row, item) for row, item in results},
        desk.lifecycle.types.taxonomy(),
    )
    for item in desk.items.list(limit=count):
        if taxonomy.named(label := rest.pop(item.id)[0]["label"]):
            desk.decisions.correct([item.id], label)
    desk.classifier.refresh()
    return list(rest.values()), shown(desk, [row for row, _ in rest.values()])


def accuracy(results):
    return fmean(row["label"].casefold() == item.type.casefold() for row, item in results)


def _columns(rows):
    return [name for name in ("id", "created", "repo", "title", "body") if name in rows[0]]
