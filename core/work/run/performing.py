"""Has a command or a model do a task, and judges what it said and did."""

import json
import re
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.text import one_line, storable
from triagedesk.core.external import process, providers
from triagedesk.core.external.process import Finished
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.proof import envelopes, non_results, replies
from triagedesk.core.work.proof.suites import Suite
from triagedesk.core.work.run import assignment, coverage_check, prompt
from triagedesk.core.work.run.against_base import AgainstBase
from triagedesk.core.work.run.command import Command, Halted
from triagedesk.core.work.run.workbench import Workbench, count_tests
from triagedesk.storage.evidence import GOOD, Evidence

NOT_RUN = (126, 127)
"""A shell's exit statuses for a command that it could not run, which is no verdict on the work."""

_DENIED = re.compile(rb"Permission denied|EACCES")
_CONFINED = "; a role may write only in its own folder, unless its `write` names more"
_HOMELESS = '; a role has an empty $HOME, unless it says `env = ["HOME"]`'
_MISREAD = (
    "it used {} from your own checkout, and not the changed copy; "
    "name a `setup` role that installs the project in each worktree"
)


@dataclass
class Performance:
    _context: WorkContext
    _bench: Workbench
    _heard: Callable[[bytes], None]
    _should_stop: Callable[[], bool]

    def give(self) -> Evidence:
        """Raises Halted if it is stopped. Whatever else goes wrong is in the evidence."""
        bench, role = self._bench, self._context.roles.of(self._bench.task)
        built_in = bench.task.kind == "coverage"
        found = bench.draft("triagedesk" if built_in else role.binding)
        try:
            if built_in:
                coverage_check.check(self._context, bench, found)
            elif role.command:
                self._run_command(found)
            else:
                self._ask_model(found)
        except (DeskError, OSError, replies.Unclear) as error:
            found.verdict, found.summary = "error", storable(one_line(str(error)))
        if found.verdict == "error":
            found.lessons = []
        return found

    def _run_command(self, found: Evidence) -> None:
        bench, folder = self._bench, self._bench.folder
        bench.lay_out()
        assignment.leave(self._context, bench)
        command = Command(self._context, bench, self._heard, self._should_stop)
        done = command.run(folder)
        found.exit_status = done.status
        bench.gather(found)
        suite = command.tests(folder, done)
        if done.problem:
            self._read_failure(found, command, done)
        else:
            self._read_success(found, command.answer(done), done, suite)
        count_tests(found, suite)
        if found.verdict not in GOOD and (original := command.misread(done)):
            raise DeskError(_MISREAD.format(original))
        if (found.kind, found.verdict) == ("check", "pass"):
            AgainstBase(command).prove(found, suite)

    def _read_success(
        self, found: Evidence, said: str, done: Finished, suite: Suite | None
    ) -> None:
        role, aside = self._context.roles.of(self._bench.task), done.stderr.decode(errors="replace")
        found.cost_usd = envelopes.cost(said)
        # An agent exits with 0 whatever it found, so only a program's status is a verdict.
        wrapped = list(filter(envelopes.is_envelope, envelopes.objects(said)))
        spoke = role.preset or wrapped
        implied = found.kind == "work" or (found.kind == "check" and not spoke)
        words = (
            any(envelopes.messages(wrapped)) if wrapped and said.startswith("{") else said.strip()
        )
        words = words and not non_results.is_hollow(said)
        silent = not (words or suite or (found.kind == "work" and found.files))
        if silent and (why := non_results.why(aside)):
            raise replies.Unclear(why)
        if silent and spoke:
            raise replies.Unclear("it said nothing, and changed nothing")
        self._read(found, "" if silent else said, implied, aside, tested=bool(suite))
        found.summary = found.summary or coverage_check.SUCCEEDED

    def _read_failure(self, found: Evidence, command: Command, done: Finished) -> None:
        role, said = self._context.roles.of(self._bench.task), command.answer(done)
        ran = done.status not in (None, *NOT_RUN)
        judged = found.kind == "check" and ran and not role.preset
        found.verdict, found.summary = "fail" if judged else "error", done.problem or ""
        found.result = (done.stdout + done.stderr)[-replies.LONGEST :].decode(errors="replace")
        try:
            reply = replies.parse(said, self._bench.task.kind)
            verdict = replies.verdict(reply, self._bench.task.kind, implied=True)
        except replies.Unclear as unclear:
            found.summary += f": {unclear}" if role.preset else ""
        else:
            if ran and reply.verdict and verdict not in GOOD and found.kind != "work":
                self._read(found, said, implied=False)
            elif judged and not done.stderr.strip() and said.strip():
                found.summary += f": {replies.summary(reply, 'check')}"
        denied = done.status and _DENIED.search(done.stderr[-2000:])
        if found.verdict == "error" and denied and self._context.roles.confined(role):
            found.summary += _CONFINED
        elif bytes(self._bench.folder.home) in done.stderr[-2000:]:
            found.summary += _HOMELESS

    def _ask_model(self, found: Evidence) -> None:
        bench, role, kind = self._bench, self._context.roles.of(self._bench.task), found.kind
        assert role.provider and role.model
        self._context.roles.permit(bench.task.role)
        if bench.repository:
            bench.pin()
        endpoint = providers.Endpoint(
            role.provider, role.model, role.base_url, role.timeout, role.price
        )
        system = prompt.for_a_model(bench.task)
        given = json.dumps(assignment.write(self._context, bench), ensure_ascii=False)
        shape = None if kind == "work" else replies.Judgement
        # A call cannot be cut short, so a cancelled one is left to end by itself.
        asked = providers.in_background(lambda: providers.ask(endpoint, system, given, shape))
        while not wait([asked], process.TICK_S).done:
            if self._should_stop():
                raise Halted
        found.model, found.cost_usd = role.model, getattr(asked.exception(), "cost_usd", None)
        reply = asked.result()
        found.model, found.cost_usd = reply.model, reply.cost_usd
        self._heard(storable(reply.text).encode())
        if non_results.is_hollow(reply.text):
            raise replies.Unclear("it said nothing")
        self._read(found, reply.text, implied=kind == "work")

    def _read(
        self, found: Evidence, said: str, implied: bool, aside: str = "", tested: bool = False
    ) -> None:
        kind = self._bench.task.kind
        reply = replies.parse(
            said, kind, assignment.item_lines(self._context, found.item_id), aside, tested
        )
        found.result, found.reproduction = reply.result or "", reply.reproduction or ""
        found.lessons = [observation.model_dump() for observation in reply.observations]
        if not tested:
            replies.require_a_result(reply, kind, changed_files=bool(found.files))
        settled = tested and implied and not reply.verdict
        found.verdict = "pass" if settled else replies.verdict(reply, kind, implied)
        if kind == "check" and not reply.verdict and replies.is_reserved(reply, tested):
            found.doubts = [f"{found.role} gave no verdict, and its words are no plain pass"]
        found.summary = replies.summary(reply, kind) or (found.verdict if reply.verdict else "")
