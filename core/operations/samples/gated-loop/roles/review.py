"""Three reviewers in one script, each with its own question about the diff."""

import json
import sys

diff = json.load(sys.stdin)["diff"].splitlines()
files = [line.removeprefix("+++ b/") for line in diff if line.startswith("+++ ")]
added = [line for line in diff if line.startswith("+") and not line.startswith("+++")]
new_tests = sum("def test_" in line for line in added)
documented = any('"""' in line for line in added)

approves, summary = {
    "scope": (len(files) <= 2 and len(added) < 40, f"{len(added)} lines in {len(files)} files"),
    "tests": (new_tests > 0, f"New tests: {new_tests}"),
    "docs": (documented, f"The docstring was {'' if documented else 'not '}brought up to date"),
}[sys.argv[1]]
print(json.dumps({"verdict": "yes" if approves else "no", "summary": summary}))
