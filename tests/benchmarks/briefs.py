"""Precision and recall of deliverables, and the cost of a brief.

    python -m tests.benchmarks.briefs [DATA] [--misses SET] [--model MODEL]

The requests in requests/ are model-written and model-labelled. A label such as `~swot` stands for
a deliverable outside the vocabulary whose phrase contains that text. With DATA, the briefs of
github_issues.csv are timed too.

    indirect    Indirect wording, for every profile. Its misses are never looked at.
    oblique     Like `indirect`, without sight of the example sentences. Nor are its misses read.
    practice    Written like `indirect`. Matching by meaning was tuned on it.
    tuned       The rules were changed to fit these.
    held-out    Written like `tuned`, without sight of the rules. Its misses are never looked at.
    later       Written after the rules, with sight of them. Never tuned on either.
    regression  What the rules grew up on. It guards them in the tests, and is no measure of them.
"""

import argparse
import csv
import statistics
import time
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path

from triagedesk.core.brief.rules import writer
from triagedesk.core.brief.senses import Senses
from triagedesk.core.config import profile
from triagedesk.core.config.memory import MemorySettings
from triagedesk.core.items import completeness
from triagedesk.storage.texts import Text

REQUESTS = Path(__file__).with_name("requests")
TUNED, UNSEEN = ("tuned", "regression", "practice"), ("indirect", "oblique", "held-out", "later")
SENSES = {"encoder": Senses(), "static": Senses(MemorySettings(encoder="none")), "none": None}


@cache
def vocabulary(name):
    return profile.load(name, Path.cwd()).brief


def requests(name):
    return tomllib.loads((REQUESTS / f"{name}.toml").read_text(encoding="utf-8"))["requests"]


def judge(request, senses=None):
    """Counts for one request, and what went wrong in it."""
    words = vocabulary(request.get("profile", "research"))
    found = writer.write(
        Text("", request["text"], kind="request"), words, senses=senses
    ).deliverables
    labels = dict.fromkeys(request["must"], "must_have")
    labels |= dict.fromkeys(request.get("nice", []), "nice_to_have")
    counts, faults = Counter(found=len(found), wanted=len(labels)), []
    for each in found:
        own = each.name not in words.deliverables
        fitting = (n for n in labels if n[0] == "~" and own and n[1:] in each.raw_phrase.lower())
        label = each.name if each.name in labels else next(fitting, None)
        if label is None:
            faults.append(f"extra {each.name} ({each.raw_phrase})")
            continue
        counts["right"] += 1
        if labels.pop(label) == each.priority:
            counts["ranked"] += 1
        else:
            faults.append(f"priority of {each.name}")
    return counts, faults + [f"missed {label}" for label in labels]


def score(chosen, senses=None):
    counts = sum((judge(request, senses)[0] for request in chosen), Counter())
    right = counts["right"]
    return right / counts["found"], right / counts["wanted"], counts["ranked"] / right


def microseconds(work, inputs):
    work(inputs[0])
    spent = []
    for each in inputs:
        started = time.process_time()
        work(each)
        spent.append(1e6 * (time.process_time() - started))
    return f"median {statistics.median(spent):,.0f} us, mean {statistics.mean(spent):,.0f} us"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--misses", choices=TUNED, help="score one set and list its faults")
    parser.add_argument("--model", choices=SENSES, default="encoder", help="the best to use")
    options = parser.parse_args()
    senses = SENSES[options.model]
    if options.model == "encoder" and not senses.contextual:
        parser.error("the encoder is not on disk; `triagedesk catch-up` fetches it")
    for name in [options.misses] if options.misses else ("tuned", *UNSEEN):
        chosen = requests(name)
        russian = [each for each in chosen if "о" in each["text"]]
        english = [each for each in chosen if each not in russian]
        parts = {"all": chosen, "English": english, "Russian": russian}
        for each in chosen if name in ("indirect", "practice") else ():
            parts.setdefault(each["profile"], []).append(each)
        for label, part in parts.items():
            figures = "precision {:.3f}  recall {:.3f}  priority {:.3f}".format(
                *score(part, senses)
            )
            print(f"{name:10} {label:10} {len(part):3} requests  {figures}")
    for request in requests(options.misses) if options.misses else ():
        if faults := judge(request, senses)[1]:
            print(f"\n{request['text']}\n  " + "\n  ".join(faults))

    def brief_by(name):
        return lambda text: writer.write(text, vocabulary(name), senses=senses)

    texts = [Text("", each["text"], kind="request") for each in requests("regression")]
    print("brief of a request:", microseconds(brief_by("research"), texts))
    if options.data:
        csv.field_size_limit(2**30)
        with (options.data / "github_issues.csv").open(encoding="utf-8", newline="") as file:
            texts = [Text(row["title"], row["body"]) for row in csv.DictReader(file)]
        print("brief of an issue:", microseconds(brief_by("maintainer"), texts))
        print("completeness of a bug:", microseconds(_completeness_of_a_bug, texts))


def _completeness_of_a_bug(text):
    completeness.substance(text)
    completeness.unmet(text, ("steps", "expected", "version"))


if __name__ == "__main__":
    main()
