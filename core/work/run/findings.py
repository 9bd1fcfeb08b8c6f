"""What someone who is to merge the work needs to know: the change, its proof, and the gaps."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from triagedesk.core.base.errors import DeskError
from triagedesk.core.external.git import Repository
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan import gates
from triagedesk.core.work.plan.plan import Plan
from triagedesk.core.work.run.workbench import made_files, repository_of
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.runs import Run

NOTHING = "nothing checked it: it rests on the word of the roles that did it"


@dataclass(frozen=True, slots=True)
class Changed:
    path: str
    how: str
    lines: tuple[int, int] | None = None
    """How many it gained and lost."""


def changed(context: WorkContext, run: Run, left: Sequence[Evidence]) -> list[Changed]:
    """From start to finish where git can still say, and otherwise by the evidence."""
    if not run.base:
        return [Changed(name, "added") for name in sorted(made_files(context, run))]
    with suppress(DeskError):
        if (repository := repository_of(context, run)) and (head := run.commit_id or run.head):
            return _between(repository.path, run.base, head)
    files = {c.path: c.how for each in reversed(left) if each.head for c in each.files}
    return [Changed(*each) for each in sorted(files.items())]


def gaps(plan: Plan, last: Sequence[Evidence], has_repository: bool) -> list[str]:
    """What was not checked. This goes into receipts, so it quotes neither item nor code."""
    passed = gates.judges(plan, last)
    general = _gaps(passed, has_repository) if passed else [NOTHING]
    return list(dict.fromkeys([*general, *(gap for each in last for gap in each.gaps or ())]))


def _gaps(passed: Sequence[Evidence], has_repository: bool) -> Iterator[str]:
    kinds = {each.kind for each in passed}
    compared = [each.compared for each in passed if each.compared]
    if not any(each.tests_run for each in passed):
        yield "no check reported any tests"
    elif not has_repository:
        yield "there is no repository, so the tests had no base to be compared with"
    elif not any(each["proving"] for each in compared):
        yield "no test was seen to fail without the change"
    if not kinds & {"vote", "confirm"}:
        yield "nobody reviewed it"
    if has_repository and "adversary" not in kinds:
        yield "nobody tried to break it"


@lru_cache(maxsize=32)
def _between(path: Path, base: str, head: str) -> list[Changed]:
    repository = Repository(path)
    lines = repository.line_counts(base, head)
    return [Changed(e.path, e.how, lines.get(e.path)) for e in repository.changes(base, head)]
