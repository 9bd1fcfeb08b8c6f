import json
import os
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from triagedesk import Desk
from triagedesk.cli.main import cli
from triagedesk.core.readers.records import Record
from triagedesk.core.workspace import worker

pytest_plugins = ["tests.servers.fixtures"]

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ[worker.OFF] = "1"  # a test that wants one asks for it


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """Keys, trust and preferences are each test's own. The model's cache is shared."""
    home = tmp_path_factory.mktemp("user")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(home / name.lower()))
    for name in ("TRIAGEDESK_WORKSPACE", "INTAKE_PROVIDER", "INTAKE_MODEL", "INTAKE_DISABLED"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def desk(tmp_path):
    with closing(Desk.create(tmp_path / "team")) as desk:
        yield desk


@pytest.fixture
def reopen(desk, monkeypatch):
    """Opens the workspace again: with these settings in place of its own, or as someone else."""
    opened = []

    def reopen(settings=None, actor=None):
        if settings is not None:
            desk.workspace.config_path.write_text(settings)
        with monkeypatch.context() as patch:
            patch.setattr("triagedesk.core.desk.unix_user", lambda: actor or desk.actor)
            opened.append(Desk.open(desk.workspace.root))
        return opened[-1]

    yield reopen
    for each in opened:
        each.close()


@pytest.fixture
def add(desk):
    """Takes in one item, with any other fields of a Record, and returns it."""
    numbers = count(1)

    def add(title, body="", into=desk, **more):
        more.setdefault("external_id", f"T-{next(numbers)}")
        (item_id,) = into.intake.take([Record(title, body, **more)], source="tests")
        return into.items.get(item_id)

    return add


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file outside the workspace, and returns its path."""

    def write(name, content) -> Path:
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(desk):
    """Runs a command on the workspace, in this process."""

    def run(*args, input=None):
        arguments = ["-w", str(desk.workspace.root), *map(str, args)]
        result = CliRunner().invoke(cli, arguments, input=input, catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def with_worker(desk, monkeypatch):
    """Commands and consoles start real workers, as they do outside the tests."""
    monkeypatch.delenv(worker.OFF)
    yield
    desk.worker.dismiss()
