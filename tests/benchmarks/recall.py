"""How often recall hits on harmless rewordings and on changed requests.

The requests are real issue titles. Usage: python -m tests.benchmarks.recall DATA [REQUESTS]
"""

import csv
import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.benchmarks.timing import latency, seconds
from triagedesk import Desk
from triagedesk.core.work.plan.plan import decoded
from triagedesk.core.work.recall import recall
from triagedesk.storage import runs

SETTINGS = """
[roles."*"]
command = ["true"]
side_effects = false

[graphs.answer]
query = ""
coverage = false
steps.answer = {}
"""
FRAME = "Summarise in 200 words for Berlin before Paris what is known about this report: {}"

HARMLESS = {
    "identical": lambda text: text,
    "case": str.lower,
    "punctuation": lambda text: text.replace(":", ",", 1) + "!",
    "filler": lambda text: f"Hi, could you please {text}. Thanks!",
}
CHANGED = {
    "name": lambda text: text.replace("Berlin", "Lisbon", 1),
    "number": lambda text: text.replace("200", "500", 1),
    "negation": lambda text: text.replace("is known", "is not known", 1),
    "order": lambda text: text.replace("Berlin before Paris", "Paris before Berlin", 1),
}


def main(data: Path, count: int) -> None:
    csv.field_size_limit(sys.maxsize)
    with (data / "github_issues.csv").open(encoding="utf-8", newline="") as file:
        titles = sorted({row["title"] for row in csv.DictReader(file)})
    hits, similar, suggested, tried = Counter(), Counter(), Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        with Desk.create(Path(folder, "desk")) as desk:
            desk.workspace.config_path.write_text(SETTINGS)
            desk.reload()
            for title in random.Random(1).sample(titles, count):
                first = desk.submit(text := FRAME.format(title), approve=True)
                if first.state != "completed":
                    continue
                tried += 1
                for name, reword in (HARMLESS | CHANGED).items():
                    done = desk.submit(reword(text), approve=True)
                    one, other = desk.embedder.encode([text, reword(text)])
                    hits[name] += done.cache_hit
                    similar[name] += bool(one @ other > 0.95)
                    suggested[name] += first.id in [each.item for each in done.suggestions]
    print(f"{tried} of {count} requests completed")
    print(f"{'rewording':<12} {'reused':>7} {'suggested':>10} {'similarity over 0.95':>21}")
    for name in HARMLESS | CHANGED:
        print(f"{name:<12} {hits[name]:>7} {suggested[name]:>10} {similar[name]:>21}")


def measure(workspace):
    """What a hit costs in a workspace that is already filled."""
    path = workspace / "triagedesk.toml"
    settings, text = path.read_text(), FRAME.format("the nightly export stops halfway")
    path.write_text(settings + SETTINGS.replace('query = ""', 'query = "kind:request"'))
    with Desk.open(workspace) as desk:
        run = runs.latest(desk.store, desk.submit(text, approve=True).id)
        assert desk.submit(text, approve=True).cache_hit
        finds = [seconds(recall.find, desk, run.recall_key, decoded(run.plan)) for _ in range(40)]
        latency("Recall: finding and verifying an earlier result", finds, 10)
        hits = [seconds(lambda: desk.submit(text, approve=True)) for _ in range(40)]
        latency("Recall: the whole `submit`, with its new item and receipt", hits, 10)
    path.write_text(settings)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 50)
