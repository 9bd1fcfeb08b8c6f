"""The top entities of the public data, and what linking and browsing cost.

    python -m tests.benchmarks.entities DATA [--corpus FILE.csv]

With --corpus, that file is measured instead: use a large one for the timings.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from triagedesk import Desk
from triagedesk.core.entities.entities import Entities
from triagedesk.storage import entities_mentions


def milliseconds(work, inputs):
    spent = []
    for each in inputs:
        started = time.process_time()
        work(each)
        spent.append(1000 * (time.process_time() - started))
    return f"median {statistics.median(spent):.0f} ms, worst {max(spent):.0f} ms"


def unlink(desk):
    """Back to the state in which intake leaves the items."""
    with desk.store.write():
        desk.store.execute("insert into mentions (mentions, rank) values ('secure-delete', 0)")
        for table in ("mentions", "entity_names", "entities"):
            desk.store.execute(f"delete from {table}")
        desk.store.execute("insert into mentions (mentions) values ('rebuild')")
        desk.store.execute("insert into mentions (mentions, rank) values ('secure-delete', 1)")
        entities_mentions.enqueue(desk.store, desk.store.column("select id from items"))


def measure(desk):
    unlink(desk)
    entities = Entities(desk)
    started = time.process_time()
    linked = entities.catch_up()
    each = 1e6 * (time.process_time() - started) / linked
    print(f"linking {linked:,} items: {each:.0f} us of CPU each")
    top = entities.top(limit=40)
    print(f"{len(entities.top(limit=0)):,} entities; top:", ", ".join(each.name for each in top))
    print("page:", milliseconds(entities.page, top))
    print("one ring:", milliseconds(lambda each: entities.around([each], [14]), top))
    print("two rings:", milliseconds(lambda each: entities.around([each], [14, 3]), top))
    print("filter:", milliseconds(lambda each: desk.items.count(f'entity:"{each.name}"'), top))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", type=Path)
    args = parser.parse_args()
    public = [args.data / "hadoop_bugs.csv", args.data / "github_issues.csv"]
    for path in [args.corpus] if args.corpus else public:
        with tempfile.TemporaryDirectory() as folder, Desk.create(Path(folder, "desk")) as desk:
            print(path.name)
            desk.intake.add([path])
            measure(desk)


if __name__ == "__main__":
    main()
