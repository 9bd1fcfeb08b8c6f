"""Times each reader on a small and a large generated file.

python -m tests.benchmarks.formats [--scale 0.1] [FORMAT...]

Each file is read in a process of its own. "first" includes importing the format's library,
"again" is the best of the reads after it, and "memory" is how far reading raised the peak.
"""

import argparse
import csv
import gzip
import io
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from triagedesk.core.readers.formats import read_file

WORDS = (
    "login export fails slow page error after upgrade the a when user cannot save report timeout "
    "database request returns wrong value expected customer invoice retry crash settings"
)


def sentences(count, length=150):
    """About 1 KB each."""
    rng, words = random.Random(0), WORDS.split()
    return [" ".join(rng.choices(words, k=length)) for _ in range(count)]


def tickets(count):
    bodies = sentences(min(count, 1000))
    for number in range(count):
        body = bodies[number % len(bodies)]
        yield {
            "Issue key": f"OPS-{number + 1}",
            "Summary": body[:60],
            "Status": "Open",
            "Priority": "Major",
            "Reporter": "support@example.com",
            "Created": f"{number % 28 + 1:02}/Mar/24 {number % 24:02}:{number % 60:02}",
            "Description": f"{body}\n{number}",
        }


def rows(count):
    return [list(next(tickets(1))), *(list(ticket.values()) for ticket in tickets(count))]


def delimited(count):
    text = io.StringIO()
    csv.writer(text).writerows(rows(count))
    return text.getvalue()


def alerts(count):
    common = {"status": "firing", "startsAt": "2024-03-15T10:00:00Z"}
    labels = ({"alertname": "DiskFull", "instance": f"db{n}"} for n in range(count))
    return json.dumps({"alerts": [common | {"labels": each} for each in labels]})


def writers():
    """File name: how to write `n` kilobytes of text, and `n` for the large file."""
    from tests import formats

    def prose(n, form="{}\n\n"):
        return "".join(form.format(each) for each in sentences(n))

    def mails(n):
        one = bytes(formats.mail("Export fails", prose(1), Message_ID="<NUMBER@example.com>"))
        return formats.mbox(one.replace(b"NUMBER", b"%d" % number) for number in range(n))

    def listed_in_xml(n):
        item = '<item><key id="{0}">AB-{0}</key><summary>A</summary><description>{1}</description>'
        items = (item.format(*each) + "</item>" for each in enumerate(sentences(n), 1))
        return f"<rss><channel>{''.join(items)}</channel></rss>"

    def pages(n):
        return formats.pdf([[(10, line) for line in sentences(12, 12)]] * n)

    return {
        "export.csv": (delimited, 100_000),
        "export.json": (lambda n: json.dumps({"issues": list(tickets(n))}), 100_000),
        "export.jsonl": (lambda n: "\n".join(map(json.dumps, tickets(n))), 100_000),
        "export.xlsx": (lambda n: formats.xlsx(Tickets=rows(n)), 20_000),
        "export.zip": (lambda n: formats.zipped({"export.csv": delimited(n)}), 20_000),
        "export.csv.gz": (lambda n: gzip.compress(delimited(n).encode(), 1), 20_000),
        "export.xml": (listed_in_xml, 20_000),
        "alerts.json": (alerts, 20_000),
        "support.mbox": (mails, 20_000),
        "mail.eml": (lambda n: bytes(formats.mail("Export fails", prose(n))), 5000),
        "mail.msg": (lambda n: formats.msg({0x37: "Export fails", 0x1000: prose(n)}), 5000),
        "note.txt": (prose, 5000),
        "note.md": (lambda n: f"---\ntitle: Export fails\n---\n{prose(n)}", 5000),
        "app.log": (lambda n: prose(n, "2024-03-15 10:00:00 INFO {}\n"), 5000),
        "page.html": (lambda n: prose(n, "<div><p>{}</p></div>"), 5000),
        "note.rtf": (lambda n: "{\\rtf1 " + prose(n, "{}\\par ") + "}", 1000),
        "report.docx": (lambda n: formats.docx(prose(n, formats.paragraph("{}"))), 5000),
        "report.pdf": (pages, 1000),
    }


def peak_megabytes():
    """Linux hands the parent's `ru_maxrss` down to a child, but not its VmHWM."""
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3


def measure(path):
    before, seconds = peak_megabytes(), []
    for _ in range(3):
        started = time.perf_counter()
        records = sum(1 for _ in read_file(path))
        seconds.append(time.perf_counter() - started)
    first, again = seconds[0], min(seconds[1:])
    print(
        f"| {path.name} | {path.stat().st_size / 1e3:,.0f} | {records:,} | {first * 1e3:,.1f} "
        f"| {again * 1e3:,.1f} | {again / records * 1e6:,.0f} | {peak_megabytes() - before:.0f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", help="suffixes, such as csv; all by default")
    parser.add_argument("--scale", type=float, default=1, help="of the large files")
    parser.add_argument("--file", type=Path, help="time only this file")
    options = parser.parse_args()
    if options.file:
        measure(options.file)
    else:
        table(options.formats, options.scale)


def table(suffixes=(), scale=1):
    print("| file | KB | records | first ms | again ms | µs a record | memory MB |")
    print("|---|--:|--:|--:|--:|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, (content, large) in writers().items():
            path = Path(folder, name)
            if suffixes and path.suffix[1:] not in suffixes:
                continue
            for size in (3, max(int(large * scale), 3)):
                data = content(size)
                path.write_bytes(data if isinstance(data, bytes) else data.encode())
                subprocess.run([sys.executable, "-m", __spec__.name, "--file", path], check=True)
            path.unlink()


if __name__ == "__main__":
    main()
