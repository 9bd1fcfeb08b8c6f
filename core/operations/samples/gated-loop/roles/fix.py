"""Stands in for a coding agent, with two prepared edits: a hasty one, and one for an objection."""

import json
import sys
from pathlib import Path

HASTY = """\
    parts = re.findall(r"(\\d+)([dhms])", text)
    return sum(int(number) * SECONDS[unit] for number, unit in parts)
"""
GUARD = """\
    if not re.fullmatch(r"(\\d+[dhms])+", text):
        raise ValueError(f"not a duration: {text!r}")
"""
SUM_TEST = """
    def test_hours_and_minutes(self):
        self.assertEqual(parse_duration("1h30m"), 5400)
"""
REFUSAL_TEST = """
    def test_nonsense_is_refused(self):
        for text in ("", "soon", "-5m", "1.5h"):
            self.assertRaises(ValueError, parse_duration, text)
"""

task = json.load(sys.stdin)
code, tests = Path("durations.py"), Path("test_durations.py")
source = code.read_text()
if not task["feedback"]:
    code.write_text(source[: source.index("    found = ")] + HASTY)
    tests.write_text(tests.read_text() + SUM_TEST)
    print(json.dumps({"summary": "Fixed by adding up every part, with a test for 1h30m"}))
else:
    for objection in task["feedback"]:
        print(f"{objection['role']} said: {objection['summary']}")
    code.write_text(source.replace(HASTY, GUARD + HASTY))
    tests.write_text(tests.read_text() + REFUSAL_TEST)
    lesson = {"summary": "findall skips what it cannot match, so check with fullmatch first"}
    summary = "Fixed by checking the whole text before adding up its parts"
    print(json.dumps({"summary": summary, "observations": [lesson | {"category": "pattern"}]}))
