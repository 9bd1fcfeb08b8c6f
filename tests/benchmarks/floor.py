"""The least that intake can cost on this stack: a row, a full-text entry and a vector a ticket.

python -m tests.benchmarks.floor CORPUS.csv NEW.db
"""

import csv
import sys
from importlib import import_module
from importlib.util import find_spec
from itertools import count, islice

import sqlite_vec
from model2vec import StaticModel
from platformdirs import user_cache_path

sqlite = import_module("pysqlite3" if find_spec("pysqlite3") else "sqlean")
TABLES = {
    "table tickets (title, body)": "tickets (rowid, title, body) values (:n, :title, :body)",
    "virtual table words using fts5 (title, body, content = tickets)": (
        "words (rowid, title, body) values (:n, :title, :body)"
    ),
    "virtual table meanings using vec0 (v float[256])": "meanings (rowid, v) values (:n, :vector)",
}


def store(tickets, connection, model):
    numbers = count(1)
    while some := list(islice(tickets, 200)):
        vectors = model.encode([f"{each['title']} {each['body']}" for each in some])
        for ticket, vector in zip(some, vectors, strict=True):
            ticket.update(n=next(numbers), vector=vector.tobytes())
        for insert in TABLES.values():
            connection.executemany(f"insert into {insert}", some)
        connection.commit()


if __name__ == "__main__":
    connection = sqlite.connect(sys.argv[2])
    connection.enable_load_extension(True)
    sqlite_vec.load(connection)
    connection.execute("pragma journal_mode = wal")
    for table in TABLES:
        connection.execute(f"create {table}")
    folder = next((user_cache_path("triagedesk") / "models").glob("minilm-*[0-9]"))
    with open(sys.argv[1], newline="", encoding="utf-8") as file:  # noqa: PTH123
        store(csv.DictReader(file), connection, StaticModel.from_pretrained(folder))
