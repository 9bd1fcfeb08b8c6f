"""Runs a role's command in a task's folder, within its bounds."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from triagedesk.core.base.errors import DeskError
from triagedesk.core.config import presets
from triagedesk.core.external import process
from triagedesk.core.external.process import Finished
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import decoded
from triagedesk.core.work.proof import suites
from triagedesk.core.work.proof.suites import Suite
from triagedesk.core.work.run import folders, surroundings
from triagedesk.core.work.run.folders import Folder
from triagedesk.core.work.run.workbench import Workbench


class Halted(Exception):
    """The task was cancelled, or its worker is stopping."""


@dataclass
class Command:
    context: WorkContext
    bench: Workbench
    heard: Callable[[bytes], None]
    should_stop: Callable[[], bool]

    def __post_init__(self) -> None:
        self._task = self.bench.task
        self._role = self.context.roles.of(self._task)

    def run(self, folder: Folder) -> Finished:
        """After the graph's set-up step, if the folder is a worktree."""
        setup = self.context.graphs.setup(decoded(self.bench.run.plan).graph)
        if setup and self.bench.repository:
            if problem := self._start(setup, folder).problem:
                raise DeskError(f"the worktree could not be set up: {setup} {problem}")
            folder.note_setup()
        folder.note_reports()
        return self._start(self._task.role, folder)

    def answer(self, done: Finished) -> str:
        """Its standard output, without a preset's own chatter."""
        said, preset = done.stdout.decode(errors="replace"), presets.named(self._role.preset)
        if preset.turn:
            said = "".join(re.split(rf"(?m)^{preset.turn}.*", said)[-2:])
        return (
            re.sub(rf"(?m)^(?:{'|'.join(preset.noise)}).*\n?", "", said) if preset.noise else said
        )

    def tests(self, folder: Folder, done: Finished) -> Suite | None:
        """An agent's talk of tests is not counted: it may be quoting any run."""
        if (reported := suites.reported(folder.new_reports())) or self._role.preset:
            return reported
        output = (done.stdout + b"\n" + done.stderr).decode(errors="replace")
        return suites.printed(output, last_only=self._task.kind != "check")

    def misread(self, done: Finished) -> Path | None:
        """The user's own copy of a changed file, if the command failed for being denied it."""
        output = (done.stdout + done.stderr).decode(errors="replace")
        lines = [line for line in output.splitlines() if "denied" in line or "EACCES" in line]
        return next((path for path in self._stale() for e in lines if str(path) in e), None)

    def _start(self, name: str, folder: Folder) -> Finished:
        roles, given = self.context.roles, self.bench.folder
        role = roles.named(name)
        if self.should_stop():
            raise Halted
        files = {"{prompt}": given.prompt, "{task}": given.task}
        fed = {"json": given.task, "prompt": given.prompt}.get(role.stdin)
        command = [*roles.permit(name).command, *self._arguments(name)]
        for path, text in presets.named(role.preset).home.items():
            folders.write(folder.home, path, text.encode())
        own = [folder.work, folder.scratch, folder.home]
        done = process.run(
            [str(files.get(each, each)) for each in command],
            cwd=folder.work,
            stdin=fed.read_bytes() if fed else b"",
            timeout=role.timeout,
            env=self._environment(name, folder),
            limit=role.max_output,
            policy=roles.policy(name, own, [given.root], self._stale()),
            heard=self.heard,
            stop=self.should_stop,
        )
        if done.status is None and self.should_stop():
            raise Halted
        return done

    def _arguments(self, name: str) -> list[str]:
        role = self.context.roles.named(name)
        preset = presets.named(role.preset)
        options = ((preset.model, role.model), (preset.base_url, role.base_url))
        chosen = [word for option, value in options if option and value for word in (option, value)]
        return [*(preset.working if self._task.kind == "work" else preset.judging), *chosen]

    def _environment(self, name: str, folder: Folder) -> dict[str, str]:
        role, task, given = self.context.roles.named(name), self._task, self.bench.folder
        found = process.environment() | presets.named(role.preset).variables
        if not role.launcher:
            found |= surroundings.home(
                folder.home, map(self.context.trust.path, (*role.read, *role.write))
            )
        found |= {
            "TMPDIR": str(folder.scratch),
            "XDG_CACHE_HOME": str(folder.scratch / "cache"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "TRIAGEDESK_ITEM": str(task.item_id),
            "TRIAGEDESK_ROLE": name,
            "TRIAGEDESK_STEP": task.step,
            "TRIAGEDESK_ROUND": str(task.round),
            "TRIAGEDESK_TASK": str(given.task),
            "TRIAGEDESK_PROMPT": str(given.prompt),
            "TRIAGEDESK_BRIEF": str(given.brief),
            "TRIAGEDESK_HANDED": str(given.handed),
            "TRIAGEDESK_JUNIT": str(folder.junit),
        }
        found |= {each: os.environ[each] for each in role.env if each in os.environ}
        if self.bench.repository and name != task.role:
            found["TRIAGEDESK_REPOSITORY"] = str(self.bench.repository.path)
        if self.context.graphs.setup(decoded(self.bench.run.plan).graph):
            _prepend(found, "PATH", surroundings.programs(folder.work))
        if self._exercises_the_work and not role.preset:
            _prepend(
                found, "PYTHONPATH", surroundings.import_roots(folder.work, self.bench.changed)
            )
        if task.kind == "check" and not (role.preset or role.launcher):
            report = f'"--junitxml={folder.junit}"'
            found["PYTEST_ADDOPTS"] = f"{report} {found.get('PYTEST_ADDOPTS', '')}".strip()
        return found

    @property
    def _exercises_the_work(self) -> bool:
        return bool(self.bench.repository) and self._task.kind in ("check", "adversary")

    def _stale(self) -> list[Path]:
        if not (self.bench.repository and self._exercises_the_work):
            return []
        return list(surroundings.stale_copies(self.bench.repository.path, self.bench.changed))


def _prepend(variables: dict[str, str], name: str, first: Sequence[str]) -> None:
    if first:
        variables[name] = os.pathsep.join([*first, *filter(None, [variables.get(name)])])
