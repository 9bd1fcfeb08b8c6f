"""Evidence, receipts and plans in words, the same on the screen and on the command line."""

import shlex

from triagedesk.core.base import times
from triagedesk.core.base.text import counted
from triagedesk.core.work.plan.plan import Plan
from triagedesk.core.work.proof.comparison import SuiteChange
from triagedesk.core.work.proof.receipts import Checked
from triagedesk.core.work.report import Report
from triagedesk.core.work.run.findings import NOTHING, Changed
from triagedesk.storage import purges
from triagedesk.storage.evidence import Evidence

Facts = list[tuple[str, str]]

MOST_LISTED = 50
UNCOVERED = "have the role report on each deliverable, or set `coverage = false` under [work]"
_JUDGED = {"check": "check", "vote": "votes", "adversary": "attack", "confirm": "confirmed"}


def took(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.1f}s" if seconds < 60 else times.short(seconds)


def tests(each: Evidence) -> str:
    return "" if each.tests_run is None else f"{each.tests_passed} of {each.tests_run} passed"


def of_evidence(each: Evidence) -> Facts:
    files = _listed([f"{change.how} {change.path}" for change in each.files])
    cost = "" if each.cost_usd is None else f", ${each.cost_usd:.4f}"
    return _stated(
        ("verdict", each.verdict),
        ("summary", each.summary),
        ("reproduce", each.reproduction),
        ("tests", tests(each)),
        ("in doubt", "\n".join(each.doubts or ())),
        ("vs base", str(SuiteChange(**each.compared)) if each.compared else ""),
        ("files" if each.kind == "work" else "discarded", files),
        ("by", f"{each.role} ({each.via}), as {each.actor}"),
        ("model", f"{each.model}{cost}" if each.model else ""),
        ("exit", "" if each.exit_status is None else str(each.exit_status)),
        ("took", took(each.duration_s)),
        ("hash", each.hash[:16]),
    )


def of_run(report: Report) -> Facts:
    item, run = report.item, report.run
    if item.gate == purges.GATE:
        return [("purged", "its content is erased, and only the hashes are left")]
    if not run:
        return _stated(("rejected", item.reason or "")) if item.state == "rejected" else []
    saved = f"the result of #{run.recalled_from}, saving {took(run.saved_ms / 1000)}"
    done = run.status == "completed"
    why = f"at the {item.gate} gate" + (f": {item.reason}" if item.reason else "")
    return _stated(
        ("rejected", why if item.state == "rejected" else ""),
        ("next", _next(report) if item.state == run.status == "rejected" else ""),
        ("recalled", saved if run.recalled_from else ""),
        ("graph", report.plan.graph or f"the chain of {item.type}"),
        ("round", report.rounds if not run.recalled_from else ""),
        ("branch", (run.branch or "") if done else ""),
        ("commit", (run.commit_id or "")[:12] if done else ""),
    )


def of_findings(report: Report) -> Facts:
    """What decides a merge: the files, each judge's last word, and what nobody looked at."""
    found = [("changed", _listed(list(map(_changed, report.changed))))]
    last = [each for each in report.last if each.kind not in ("work", "coverage")]
    for step in dict.fromkeys(each.step for each in last):
        given = sorted((each for each in last if each.step == step), key=lambda each: each.seat)
        lines = [line for each in given for line in _said(each)]
        if given[0].kind == "vote":
            task = next(task for task in report.tasks if task.id == given[0].task_id)
            lines.insert(0, str(report.tally(task)))
        found.append((_JUDGED[given[0].kind], "\n".join(lines)))
    return _stated(*found, ("unchecked", "\n".join(report.not_checked)))


def _said(each: Evidence) -> list[str]:
    who = each.actor if each.kind == "confirm" else each.role
    if each.kind == "vote" and each.via == "person":
        who += f", by {each.actor}"
    passed = each.verdict == "pass" and tests(each)
    compared = str(SuiteChange(**each.compared)).splitlines() if each.compared else []
    return [f"{who} ({each.verdict}): {passed or each.summary}", *compared]


def _changed(each: Changed) -> str:
    how = "" if each.how == "changed" else f" ({each.how})"
    return f"{each.path}{how}" + (" +{} -{}".format(*each.lines) if each.lines else "")


def _listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED:,} more"] if len(lines) > MOST_LISTED else []
    return "\n".join([*lines[:MOST_LISTED], *more])


def _next(report: Report) -> str:
    if report.item.gate == "triage":
        return ""
    failed = (report.plan.steps[t.step] for t in report.tasks if t.current and t.status == "failed")
    back = next((step.on_fail for step in failed if step.on_fail), None)
    again = f", or with `--from {shlex.quote(back)}` has the work done again" if back else ""
    resume = f"`triagedesk task retry {report.item.id}` resumes at the step that failed{again}"
    return f"{UNCOVERED}\n{resume}" if report.item.gate == "coverage" else resume


def of_receipt(checked: Checked) -> Facts:
    if not (receipt := checked.receipt):
        return [("altered", problem) for problem in checked.problems]
    route = f"type {receipt.type}, owner {receipt.owner}, {receipt.risk} risk"
    checkers = ", ".join(receipt.checked_by or ())
    covers = [
        "the text",
        *([route] if receipt.type else []),
        *(["the brief"] if receipt.brief else []),
    ]
    covers += [f"{counted(len(receipt.evidence), 'piece')} of evidence"]
    covers += (["the votes"] if receipt.votes else []) + (["the commit"] if receipt.commit else [])
    return _stated(
        *(("altered", problem) for problem in checked.problems),
        *(("outdated", change) for change in checked.since),
        ("checked", f"by {checkers}" if checkers else NOTHING * (receipt.checked_by == [])),
        ("signed", f"by {receipt.signer} at {receipt.completed_at}"),
        ("key", f"Ed25519 {str(receipt.key)[:16]}"),
        ("covers", ", ".join(covers)),
        ("approved", f"by {receipt.approved_by}" if receipt.approved_by else ""),
        ("reusable", f"until {receipt.expires_at}" if receipt.expires_at else ""),
    )


def of_plan(plan: Plan) -> Facts:
    """Each step with its roles and its edges."""
    found = []
    for step in (plan.steps[name] for name in plan.order):
        roles = [f"{role} ×{step.roles.count(role)}".removesuffix(" ×1") for role in step.roles]
        parts = [f"by {', '.join(dict.fromkeys(roles))}"] if roles != [step.name] else []
        if step.kind == "confirm":
            parts = ["by a person, if the evidence leaves a doubt"]
        if step.on_pass:
            parts.append(f"then {', '.join(step.on_pass)}")
        if step.on_fail:
            parts.append(f"on failure back to {step.on_fail}")
        found.append((step.name, "; ".join(parts) or "ends its branch"))
    return found


def _stated(*facts: tuple[str, str]) -> Facts:
    return [(label, value) for label, value in facts if value]
