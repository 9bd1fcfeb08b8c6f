"""Evidence, receipts and plans in words, the same on the screen and on the command line."""

from triagedesk.core.base import times
from triagedesk.core.base.text import counted
from triagedesk.core.work.plan.plan import Plan
from triagedesk.core.work.proof.receipts import Checked
from triagedesk.core.work.report import Report
from triagedesk.storage import purges
from triagedesk.storage.evidence import Evidence

Facts = list[tuple[str, str]]

MOST_LISTED = 50
UNCOVERED = "have the role report on each deliverable, or set `coverage = false` under [work]"


def took(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.1f}s" if seconds < 60 else times.short(seconds)


def tests(each: Evidence) -> str:
    return "" if each.tests_run is None else f"{each.tests_passed} of {each.tests_run} passed"


def of_evidence(each: Evidence) -> Facts:
    files = [f"{change.how} {change.path}" for change in each.files[:MOST_LISTED]]
    if len(each.files) > MOST_LISTED:
        files.append(f"and {len(each.files) - MOST_LISTED:,} more")
    cost = "" if each.cost_usd is None else f", ${each.cost_usd:.4f}"
    return _stated(
        ("verdict", each.verdict),
        ("summary", each.summary),
        ("reproduce", each.reproduction),
        ("tests", tests(each)),
        ("files" if each.kind == "work" else "discarded", "\n".join(files)),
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
    votes = {task.step: task for task in report.tasks if task.kind == "vote" and task.current}
    saved = f"the result of #{run.recalled_from}, saving {took(run.saved_ms / 1000)}"
    done = run.status == "completed"
    why = f"at the {item.gate} gate" + (f": {item.reason}" if item.reason else "")
    return _stated(
        ("rejected", why if item.state == "rejected" else ""),
        ("next", UNCOVERED if item.gate == "coverage" else ""),
        ("recalled", saved if run.recalled_from else ""),
        ("graph", report.plan.graph or f"the chain of {item.type}"),
        ("round", f"{run.round} of {report.plan.rounds}" if not run.recalled_from else ""),
        *(("votes", str(report.tally(task))) for task in votes.values()),
        ("branch", (run.branch or "") if done else ""),
        ("commit", (run.commit_id or "")[:12] if done else ""),
    )


def of_receipt(checked: Checked) -> Facts:
    if not (receipt := checked.receipt):
        return [("altered", problem) for problem in checked.problems]
    covers = ["the text", *(["the brief"] if receipt.brief else [])]
    covers += [f"{counted(len(receipt.evidence), 'piece')} of evidence"]
    covers += (["the votes"] if receipt.votes else []) + (["the commit"] if receipt.commit else [])
    return _stated(
        *(("altered", problem) for problem in checked.problems),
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
        if step.on_pass:
            parts.append(f"then {', '.join(step.on_pass)}")
        if step.on_fail:
            parts.append(f"on failure back to {step.on_fail}")
        found.append((step.name, "; ".join(parts) or "ends its branch"))
    return found


def _stated(*facts: tuple[str, str]) -> Facts:
    return [(label, value) for label, value in facts if value]
