"""Turns the brief into a specification. A role's task is JSON on its standard input."""

import json
import sys

task = json.load(sys.stdin)
brief = task["brief"] or {}
bug = brief.get("bug") or {}
lines = [f"Objective: {task['item']['title']}"]
lines += [f"Reproduce: {step}" for step in bug.get("steps", [])]
lines += [f"Expected: {bug['expected']}"] if bug.get("expected") else []
lines += [f"Deliver: {each['name']}" for each in brief.get("deliverables", [])]
lines += ["Out of scope: any other change in behaviour"]
print("\n".join(lines))
print(json.dumps({"summary": f"A specification of {len(lines)} points"}))
