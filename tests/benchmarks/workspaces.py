"""Throwaway workspaces, which get their rows as an operator's would: through files."""

import csv
import gzip
import tempfile
from contextlib import contextmanager
from pathlib import Path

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


def _columns(rows):
    return [name for name in ("id", "created", "repo", "title", "body") if name in rows[0]]
