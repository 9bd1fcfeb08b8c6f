"""Stopwatches, and the row in which every benchmark prints a figure beside its target."""

import os
import subprocess
import sys
import time
from statistics import quantiles


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def process(*command):
    """Seconds and peak megabytes of a whole process."""
    started = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        said = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{command} failed: {said.decode()}")
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def p95(times):
    return quantiles(times * 2, n=20, method="inclusive")[-1]


def heading(text):
    print(f"\n## {text}\n\n| Work | Measured | Target | Ratio to target |\n|---|---|---|---|")


def row(what, value, unit, target=None, note="", at_least=False):
    """The ratio is over 1 where the target is missed."""
    shown = f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}{unit}"
    cells = [what, f"{shown} ({note})" if note else shown, "", ""]
    if target:
        ratio = target / value if at_least else value / target
        cells[2:] = f"{target:,g}{unit}", f"{ratio:.2f}{' MISSED' * (ratio > 1)}"
    print(f"| {' | '.join(cells)} |", flush=True)


def latency(what, times, target_ms=None):
    row(f"{what}, p95", 1000 * p95(times), " ms", target_ms)
