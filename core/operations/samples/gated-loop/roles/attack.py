"""The adversary: holds the changed code to its contract, on inputs that the tests left out."""

import json
import runpy
import sys
from itertools import product

parse_duration = runpy.run_path("durations.py")["parse_duration"]
cases = {
    f"{hours}h{minutes}m{seconds}s": hours * 3600 + minutes * 60 + seconds
    for hours, minutes, seconds in product((0, 1, 25), (0, 30, 90), (0, 59))
}
cases |= dict.fromkeys(["soon", "", "-5m", "1.5h", "h", "1h and a bit"], "ValueError")

for text, expected in cases.items():
    try:
        got = parse_duration(text)
    except ValueError:
        got = "ValueError"
    print(f"parse_duration({text!r}) -> {got}")
    if got != expected:
        call = f"import durations; print(durations.parse_duration({text!r}))"
        summary = f"parse_duration({text!r}) gives {got}, not {expected}"
        reply = {"verdict": "broke", "summary": summary, "reproduction": f'python -c "{call}"'}
        print(json.dumps(reply))
        sys.exit()
print(json.dumps({"verdict": "held", "summary": f"All {len(cases)} inputs behaved"}))
