"""The [work], [roles.NAME] and [graphs.NAME] tables, and a profile's [work]."""

from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from triagedesk.core.config import presets
from triagedesk.core.config.brief import Provider
from triagedesk.core.config.tables import Name, Risk, Settings

Argument = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]

VOTES: dict[Risk, Fraction] = {
    "low": Fraction(2, 3),
    "medium": Fraction(2, 3),
    "high": Fraction(3, 4),
    "critical": Fraction(1),
}
SCRATCH = (
    *(".aider*", ".claude/", ".codex/", ".gemini/", ".cursor/", "__pycache__/", "*.pyc"),
    *(".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/", ".tox/", ".coverage"),
    *("*.egg-info/", ".venv/", "node_modules/", "*.orig", "*.rej", "*.bak", "*.swp", "*~"),
    *(".DS_Store", "nohup.out"),
)
TEST_FILES = (
    *("test/", "tests/", "spec/", "__tests__/", "testdata/", "__snapshots__/", "test_*"),
    *("*_test.*", "*_tests.*", "*_spec.*", "*.test.*", "*.spec.*", "*Test.*", "*Tests.*"),
    *("tests.py", "test.*", "conftest.py"),
)


class RoleSettings(Settings):
    """One [roles.NAME] table; "*" stands for every role not named. Unbound, a role is a person."""

    description: str = ""
    """One line on what the role does."""
    preset: Name | None = None
    """Binds it in one line: aider, claude-code, codex, ollama or llama-cpp."""
    command: tuple[Argument, ...] = ()
    """A program and its arguments. "{prompt}" and "{task}" stand for the files of its task."""
    args: tuple[Argument, ...] = ()
    """Further arguments, for a preset's command."""
    stdin: Literal["json", "prompt", "nothing"] = "json"
    """How the task arrives on standard input."""
    provider: Provider | None = None
    """Binds the role to a model instead, which sends the task's text to this provider."""
    model: str | None = None
    """The name of the model, for a provider or a preset."""
    base_url: str | None = None
    """Another address that speaks the provider's protocol, such as a local server."""
    price: tuple[float, float] | None = None
    """US dollars per million input and output tokens, for recording the cost."""
    instructions: str = ""
    """Standing instructions, which go with every task."""
    timeout: float = Field(default=300, gt=0, le=7 * 86400)
    """Seconds until the command and everything that it started are ended."""
    side_effects: bool = True
    """False lets its results be recalled and its tasks be run again unasked. False for a model."""
    retries: int | None = Field(default=None, ge=0, le=10)
    """Further attempts after an error. Left out, it is 0 with side effects and 1 without."""
    per_hour: int | None = Field(default=None, ge=1)
    """The most tasks that it may start in any hour. The rest wait."""
    max_output: int = Field(default=10_000_000, ge=1000, le=200_000_000)
    """Bytes of output to keep. Past this, the start and the end are kept."""
    env: tuple[Argument, ...] = ()
    """Names of further environment variables to pass on, such as an API key."""
    read: tuple[Argument, ...] = ()
    """Credential folders that it may read after all, such as "~/.ssh"."""
    write: tuple[Argument, ...] = ()
    """Paths that it may write, besides its own folder."""
    launcher: tuple[Argument, ...] = ()
    """Goes before the command, to run it elsewhere: ["ssh", "builder"], ["srun"]."""
    confine: bool | None = None
    """Overrides `confine` of [work] for this role."""

    @model_validator(mode="before")
    @classmethod
    def _a_model_only_answers(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("command"), str):
            raise ValueError('command must be a list of arguments, such as ["./fix.sh", "--fast"]')
        if isinstance(data, dict) and isinstance(data.get("preset"), str):
            data = _with_preset(data)
        if isinstance(data, dict) and data.get("provider"):
            return {"side_effects": False, **data}
        return data

    @model_validator(mode="after")
    def _has_one_binding(self) -> Self:
        if self.command and self.provider:
            raise ValueError("a role is a command or a model, not both; remove one")
        preset = presets.named(self.preset)
        if self.preset and self.provider and not self.model:
            raise ValueError(f"name the `model` that {self.preset} serves")
        if self.preset and self.command and self.base_url and not preset.base_url:
            raise ValueError(f"{self.preset} takes no `base_url`; pass its own setting by `env`")
        if bool(self.provider) != bool(self.model) and not preset.model:
            raise ValueError("a model role needs both `provider` and `model`")
        if self.launcher and not self.command:
            raise ValueError("a launcher needs a `command` to launch")
        return self

    @property
    def binding(self) -> Literal["command", "model", "person"]:
        return "command" if self.command else "model" if self.provider else "person"

    @property
    def attempts(self) -> int:
        return 1 + (int(not self.side_effects) if self.retries is None else self.retries)


def _with_preset(given: dict[str, Any]) -> dict[str, Any]:
    defaults = dict(presets.named(given["preset"].strip()).defaults)
    if given.get("write") or given.get("read") or given.get("launcher"):
        defaults.pop("side_effects", None)  # it now reaches beyond its own folder
    return defaults | given


class StepSettings(Settings):
    """One [graphs.NAME.steps.NAME] table."""

    kind: Literal["work", "check", "vote", "adversary"] = "work"
    """Only work changes files. A check passes or fails, a vote is counted, an adversary attacks."""
    roles: tuple[Name, ...] = Field(default=(), max_length=25)
    """One task for each, side by side. Left out, it is the role with the step's own name."""
    instructions: str = ""
    """What to tell the roles at this step."""
    on_pass: tuple[Name, ...] = ()
    """The steps that follow, side by side. A step waits for all that lead to it."""
    on_fail: Name | None = None
    """Where a new round begins: a step that leads to this one. With none, failure rejects."""
    must_change: bool = False
    """Whether the step fails unless it changes a file."""
    delivers: bool = True
    """Whether its work counts toward the deliverables. A plan for them does not."""

    @field_validator("roles", "on_pass", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given


class GraphSettings(Settings):
    """One [graphs.NAME] table. It is laid over the built-in or profile graph of the same name."""

    description: str = ""
    """One line on what the graph is for."""
    extends: Name | None = None
    """Another graph to start from, such as "gated-loop"."""
    query: str | None = None
    """Accepted items that match take this graph in place of their type's chain."""
    cron: str | None = None
    """A five-field cron expression in local time. Each slot makes an item of `request`."""
    request: str = ""
    """The text of the item that a cron slot makes."""
    repository: Argument | None = None
    """Overrides `repository` of [work] for this graph."""
    setup: Name | None = None
    """Overrides `setup` of [work] for this graph."""
    drop: tuple[Name, ...] = ()
    """Inherited steps to leave out. What led to one leads to what followed it."""
    rounds: int | None = Field(default=None, ge=1, le=20)
    """Overrides `rounds` of [work] for this graph."""
    flags: bool = True
    """Whether risk flags add their checks."""
    coverage: bool | None = None
    """In place of `[work] coverage`."""
    start: tuple[Name, ...] = ()
    """The steps that begin, side by side. Left out, it is the first."""
    steps: dict[Name, StepSettings] = Field(default_factory=dict, max_length=50)
    """The steps by name."""


class FlagSettings(Settings):
    """One [work.flags.NAME] table: words in an item that call for a further check."""

    role: Name | None = None
    """Who checks the work."""
    cues: tuple[Name, ...] | None = None
    """Whole words or phrases, in any case; a final * stands for any ending. [] turns it off."""


class WorkProfile(Settings):
    """The [work] table of a profile."""

    graphs: dict[Name, GraphSettings] = Field(default_factory=dict)
    """Graphs that come with the profile."""
    flags: dict[Name, FlagSettings] = Field(default_factory=dict)
    """Risk flags, laid over the built-in ones."""
    judges: dict[Name, Literal["work", "check", "vote", "adversary"]] = Field(default_factory=dict)
    """The kind of step that a role has in a type's chain: qa checks, and reviewer votes."""

    @field_validator("graphs")
    @classmethod
    def _names_no_repository(cls, graphs: dict[str, GraphSettings]) -> dict[str, GraphSettings]:
        if any(graph.repository for graph in graphs.values()):
            raise ValueError("a profile cannot name a repository; set it in triagedesk.toml")
        return graphs


class WorkSettings(Settings):
    """How accepted work is run."""

    workers: int = Field(default=4, ge=1, le=64)
    """How many tasks one process runs at a time."""
    runs_per_hour: int = Field(default=60, ge=1)
    """The most items that start unattended in any hour. The rest wait, most urgent first."""
    rounds: int = Field(default=3, ge=1, le=20)
    """How many times work is tried against its checks before the item is rejected."""
    coverage: bool = True
    """Whether a result must address each of the brief's must-have deliverables."""
    votes: dict[Risk, Annotated[Fraction, Field(gt=0, le=1)]] = VOTES
    """The share of reviewers who must say yes at each risk, such as "2/3"."""
    repository: Argument | None = None
    """A git repository. Tasks then run in clones of it, and changes end on a new branch."""
    base: str = Field(default="HEAD", pattern=r"^\w[^\s\x00]*$")
    """The branch or commit that work starts from."""
    setup: Name | None = None
    """A role whose command prepares each clone, such as by installing dependencies."""
    scratch: tuple[Argument, ...] = SCRATCH
    """New files that are no change: an agent's own notes, and caches. Folders end in a slash."""
    test_files: tuple[Argument, ...] = TEST_FILES
    """Which files are tests, for running them against the base. Folders end in a slash."""
    confine: bool = True
    """False runs commands without the kernel's path policy, with all of this user's rights."""
    recall_days: float = Field(default=30, ge=0, le=36500)
    """How long a result may be reused for the same request. 0 turns recall off."""
    flags: dict[Name, FlagSettings] = Field(default_factory=dict)
    """Risk flags, laid over the profile's."""

    @field_validator("votes")
    @classmethod
    def _every_risk_is_voted(cls, given: dict[Risk, Fraction]) -> dict[Risk, Fraction]:
        return VOTES | given
