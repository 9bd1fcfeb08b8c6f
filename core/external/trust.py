"""Commands that someone else could have written run only once this user has trusted them.

Trust is given to content: a table of triagedesk.toml and the scripts that its command names. It
is kept with the user, since a colleague can write anything in the workspace.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from triagedesk.core.base.atomic_file import write_once
from triagedesk.core.base.errors import Refused
from triagedesk.core.workspace import private
from triagedesk.core.workspace.paths import Workspace

if TYPE_CHECKING:
    from triagedesk.core.config.schema import Config
    from triagedesk.core.config.tables import Settings

DATA = (".json", ".jsonl", ".csv", ".tsv", ".txt", ".log", ".md", ".eml", ".mbox", ".xml")
"""Arguments with these endings are read or written by a command, and are no part of it."""


@dataclass(frozen=True, slots=True)
class Permit:
    """What to run and where, in place of the command as it was written."""

    command: list[str]
    folder: Path


@dataclass(frozen=True, slots=True)
class Terms:
    """All that a user agrees to in trusting one source, hook, role or repository."""

    what: str
    settings: dict[str, Any]
    scripts: dict[Path, bytes]
    """The files that it names and that others can change."""
    exposed: bool
    digest: str

    def to_json(self) -> dict[str, Any]:
        scripts = {str(path): sha256(data).hexdigest() for path, data in self.scripts.items()}
        return {"what": self.what, "settings": self.settings, "scripts": scripts}


@dataclass
class Trust:
    _workspace: Workspace
    _config: Config

    def __post_init__(self) -> None:
        self._root = self._workspace.root

    def require(self, command: Sequence[str], what: str, table: Settings | None = None) -> Permit:
        """Raises Refused unless `what`, a table such as "hooks.notify", may run its command.

        Shared scripts run from a private copy of the trusted bytes, and in a private folder, so
        that neither a swap after this check nor a module planted beside them is ever run.
        """
        located = self.located(command)
        terms = self._terms(what, located, table)
        self._check(terms)
        copies = {str(path): str(_pinned(path, data)) for path, data in terms.scripts.items()}
        folder = private.folder("commands") if self._exposed(self._root) else self._root
        return Permit([copies.get(argument, argument) for argument in located], folder)

    def require_repository(self, path: Path) -> None:
        """A repository's own configuration can name commands, which git then runs."""
        self._check(self._repository(path))

    def require_address(self, url: str) -> None:
        """Whoever can edit an address could otherwise collect this user's API key."""
        self._check(self._address(url))

    def pending(self) -> list[Terms]:
        """What is waiting for this user's trust."""
        config, found = self._config, []
        for table in ("sources", "hooks", "roles"):
            for name, each in getattr(config, table).items():
                command = (*getattr(each, "launcher", ()), *(each.command or ()))
                command += getattr(each, "args", ())
                if command or getattr(each, "provider", None):
                    found.append(self._terms(f"{table}.{name}", self.located(command)))
        for name, connection in config.connections.items():
            found.append(
                self._terms(f"connections.{name}", self.located(connection.secret_command))
            )
        named = [config.work.repository, *(graph.repository for graph in config.graphs.values())]
        found += [self._repository(self.path(each)) for each in dict.fromkeys(named) if each]
        addresses = (config.brief.base_url, config.telemetry.endpoint)
        found += [self._address(each) for each in addresses if each]
        return [terms for terms in found if not self._holds(terms)]

    def grant(self, shown: Iterable[Terms]) -> None:
        """Trusts the content as it was shown, whatever has been written since."""
        for terms in shown:
            write_once(private.folder("trust") / terms.digest, terms.what.encode())
        if (mark := private.once_shared(self._root)).exists() and not self.pending():
            mark.unlink(missing_ok=True)

    def grant_own(self, command: Sequence[str], what: str, table: Settings) -> None:
        """Trusts a table that this user has just typed."""
        self.grant([self._terms(what, self.located(command), table)])

    def path(self, written: str) -> Path:
        """A path in triagedesk.toml is taken from the workspace."""
        return self._root / os.path.expanduser(written)  # noqa: PTH111 (Path raises on ~unknown)

    def located(self, command: Sequence[str]) -> list[str]:
        """The command with a full path for each argument that names a file."""
        located = [str(self.path(each)) if _is_file(self.path(each)) else each for each in command]
        if command and "/" not in command[0]:
            located[0] = command[0]
        return located

    def _terms(self, what: str, command: list[str], given: Settings | None = None) -> Terms:
        table, _, name = what.partition(".")
        found = given or getattr(self._config, table, {}).get(name)
        settings = found.model_dump(mode="json", exclude_defaults=True) if found else {}
        if table == "roles" and not self._config.work.confine:
            settings.setdefault("confine", False)
        for grant in {"read", "write"} & settings.keys() if table == "roles" else ():
            # A link planted in the workspace must not widen what was granted.
            settings[grant] = [str(self.path(each).resolve()) for each in settings[grant]]
        return self._weigh(what, settings, command, scripts_of(command))

    def _address(self, url: str) -> Terms:
        return self._weigh(f"the address {url}", {}, [], [])

    def _repository(self, path: Path) -> Terms:
        own = (path / ".git/config", path / ".git", path / "config")
        files = [each for each in own if _is_file(each)][:1]
        return self._weigh(f"the repository {path}", {}, [], files)

    def _weigh(
        self, what: str, settings: dict[str, Any], command: list[str], files: list[Path]
    ) -> Terms:
        try:
            scripts = {path: path.read_bytes() for path in files if self._exposed(path)}
            exposed = bool(scripts) or self._exposed(self._workspace.config_path)
        except OSError as error:
            raise Refused(f"{what}: {error.filename}: {error.strerror}") from error
        hashes = [(str(path), sha256(data).hexdigest()) for path, data in scripts.items()]
        program = [each for each in command if not each.endswith(DATA)]
        content = json.dumps([str(self._root), what, settings, program, hashes], sort_keys=True)
        return Terms(what, settings, scripts, exposed, sha256(content.encode()).hexdigest())

    def _exposed(self, path: Path) -> bool:
        was_shared = path.is_relative_to(self._root) and private.once_shared(self._root).exists()
        return was_shared or private.exposed(path)

    def _holds(self, terms: Terms) -> bool:
        return not terms.exposed or (private.folder("trust") / terms.digest).exists()

    def _check(self, terms: Terms) -> None:
        if not self._holds(terms):
            file = next(iter(terms.scripts), self._workspace.config_path)
            raise Refused(
                f"{terms.what} comes from a file that others could write ({file}), and you have "
                "not trusted it as it now reads; review it with `triagedesk trust`"
            )


def scripts_of(located: Sequence[str]) -> list[Path]:
    """The files that a command is made of."""
    paths = [Path(each) for each in located if each.startswith("/") and not each.endswith(DATA)]
    return [path for path in paths if _is_file(path)]


def _is_file(path: Path) -> bool:
    # Unlike Path.is_file, this does not raise for an argument that is too long to be a name.
    return os.path.isfile(path)  # noqa: PTH113


def _pinned(path: Path, data: bytes) -> Path:
    copy = private.folder("scripts") / sha256(data).hexdigest() / path.name
    if not copy.exists():
        copy.parent.mkdir(mode=0o700, exist_ok=True)
        write_once(copy, data, 0o500)
    return copy
