"""The built-in coverage check: whether the work so far addresses each must-have deliverable."""

from collections.abc import Sequence

from triagedesk.core.brief import coverage
from triagedesk.core.brief.model import Brief
from triagedesk.core.brief.rules.clauses import marks
from triagedesk.core.brief.rules.outline import MOST_TEXT
from triagedesk.core.language.phrases import Tokens
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import decoded
from triagedesk.core.work.run import assignment
from triagedesk.core.work.run.workbench import Workbench
from triagedesk.storage import evidence
from triagedesk.storage.evidence import Evidence

SUCCEEDED = "exited with status 0"


def check(context: WorkContext, bench: Workbench, found: Evidence) -> None:
    if bench.repository:
        bench.pin()
    plan = decoded(bench.run.plan)
    if not context.graphs.covers(plan.graph):
        found.summary = "it has been turned off since the work began"
        return
    steps = plan.steps
    work = [
        each
        for each in evidence.of_run(context.store, bench.run.id)
        if (each.kind, each.verdict) == ("work", "pass") and steps[each.step or ""].delivers
    ]
    brief = Brief.model_validate_json(bench.run.brief or "")
    own = [each for each in work if not _repeats(each.result, brief)]
    said = [SUCCEEDED] if len(coverage.named_outright(brief)) == 1 and _vouched_for(own) else []
    said += [each.summary for each in own] + [each.result for each in work]
    result = "\n".join([*said, assignment.diff_so_far(context, bench)])
    covered = coverage.check(brief, result, context.profile.brief)
    # What was only guessed at may never have been asked for, and so cannot refuse the work.
    missing = [each for each in covered.missing if each.name not in brief.inferred]
    unseen = [each.name for each in covered.missing if each not in missing]
    named = ", ".join(each.name for each in missing or covered.addressed) or "nothing certain"
    found.verdict = "fail" if missing else "pass"
    found.summary = f"the result is missing {named}" if missing else f"addressed: {named}"
    found.result = "\n".join(f"{each.name}: {each.raw_phrase}" for each in missing)
    found.gaps = [f"{name} seems to be asked for, and was not found" for name in unseen] or None


def _vouched_for(work: Sequence[Evidence]) -> bool:
    """A script may do its work elsewhere and print only "ok", so its exit status speaks for it."""
    said = (Tokens(f"{each.summary}\n{each.result}"[:MOST_TEXT]) for each in work)
    put_off = (mark.label == "evasion" for words in said for mark in marks().find(words))
    return any(each.exit_status == 0 for each in work) and not any(put_off)


def _repeats(result: str, brief: Brief) -> bool:
    """Whether it only gives back the request, or the JSON that the role was handed."""
    return '"raw_query"' in result or result.split() == brief.raw_query.split()
