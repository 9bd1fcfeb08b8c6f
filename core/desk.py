"""The front door of the engine: a workspace and the named parts that act on it.

Each part is imported when it is first used, so that a quick command pays only for what it needs.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from triagedesk.core import access
from triagedesk.core.errors import UsageError
from triagedesk.core.workspace import Workspace, find, unix_user
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.audit import Audit
    from triagedesk.core.automation.hooks import Hooks
    from triagedesk.core.automation.rules import Rules
    from triagedesk.core.automation.telemetry import Telemetry
    from triagedesk.core.brief.briefs import Briefs
    from triagedesk.core.brief.readiness import Readiness
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.classify.feedback import Feedback
    from triagedesk.core.config import Config
    from triagedesk.core.decisions.decisions import Decisions
    from triagedesk.core.digest import Digests
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.failures import Failures
    from triagedesk.core.inbox.inbox import Inbox
    from triagedesk.core.inbox.sources import Sources
    from triagedesk.core.intake.intake import Intake
    from triagedesk.core.items import Items
    from triagedesk.core.memory.embedding import Embedder
    from triagedesk.core.memory.index import Index
    from triagedesk.core.memory.observations import Observations
    from triagedesk.core.memory.search import Memory
    from triagedesk.core.overview import Overview
    from triagedesk.core.pipeline import Pipeline
    from triagedesk.core.presence import Presence
    from triagedesk.core.profile import Profile
    from triagedesk.core.query.views import Views
    from triagedesk.core.routing import Routing
    from triagedesk.core.service import Service
    from triagedesk.core.trust import Trust
    from triagedesk.core.upkeep.backup import Backups
    from triagedesk.core.upkeep.export import Exports
    from triagedesk.core.upkeep.purge import Purges
    from triagedesk.core.work.completion import Completion
    from triagedesk.core.work.dispatch import Work
    from triagedesk.core.work.submission import Submitted

T = TypeVar("T")


class Part(Generic[T]):
    """An attribute that is built from the desk on first use, once, whichever thread asks."""

    def __init__(self, builder: str) -> None:
        self._module, _, self._builder = f"triagedesk.core.{builder}".rpartition(".")
        self._lock = threading.RLock()

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, desk: Desk, owner: type | None = None) -> T:
        build = getattr(import_module(self._module), self._builder)
        with self._lock:
            if self._name not in vars(desk):
                vars(desk)[self._name] = build(desk)
        part: T = vars(desk)[self._name]
        return part


class Desk:
    """An open workspace. Its parts may be used from any thread."""

    config: Part[Config] = Part("config.of")
    profile: Part[Profile] = Part("config.profile_of")

    items: Part[Items] = Part("items.Items")
    views: Part[Views] = Part("query.views.Views")
    decisions: Part[Decisions] = Part("decisions.decisions.Decisions")
    pipeline: Part[Pipeline] = Part("pipeline.Pipeline")
    routing: Part[Routing] = Part("routing.Routing")

    intake: Part[Intake] = Part("intake.intake.Intake")
    inbox: Part[Inbox] = Part("inbox.inbox.Inbox")
    sources: Part[Sources] = Part("inbox.sources.Sources")

    classifier: Part[Classifier] = Part("classify.classifier.Classifier")
    feedback: Part[Feedback] = Part("classify.feedback.Feedback")

    embedder: Part[Embedder] = Part("memory.embedding.Embedder")
    index: Part[Index] = Part("memory.index.Index")
    memory: Part[Memory] = Part("memory.search.Memory")
    observations: Part[Observations] = Part("memory.observations.Observations")
    entities: Part[Entities] = Part("entities.entities.Entities")

    briefs: Part[Briefs] = Part("brief.briefs.Briefs")
    readiness: Part[Readiness] = Part("brief.readiness.Readiness")

    work: Part[Work] = Part("work.dispatch.Work")
    completion: Part[Completion] = Part("work.completion.Completion")
    trust: Part[Trust] = Part("trust.Trust")

    rules: Part[Rules] = Part("automation.rules.Rules")
    hooks: Part[Hooks] = Part("automation.hooks.Hooks")
    telemetry: Part[Telemetry] = Part("automation.telemetry.Telemetry")
    service: Part[Service] = Part("service.Service")
    failures: Part[Failures] = Part("failures.Failures")
    audit: Part[Audit] = Part("audit.Audit")
    digests: Part[Digests] = Part("digest.Digests")
    overview: Part[Overview] = Part("overview.Overview")
    presence: Part[Presence] = Part("presence.Presence")

    backups: Part[Backups] = Part("upkeep.backup.Backups")
    exports: Part[Exports] = Part("upkeep.export.Exports")
    purges: Part[Purges] = Part("upkeep.purge.Purges")

    def __init__(self, workspace: Workspace) -> None:
        access.check(workspace)
        self.workspace = workspace
        self.actor = unix_user()
        self.store = Store(workspace.database)
        self._adopted = ""

    @classmethod
    def open(cls, folder: Path | str | None = None) -> Self:
        """Opens the named workspace, else TRIAGEDESK_WORKSPACE, else the nearest one upward."""
        desk = cls(find(folder))
        try:
            desk._adopt_config()
        except BaseException:
            desk.close()
            raise
        return desk

    @classmethod
    def create(cls, folder: Path | str, profile: str = "rnd", shared: str | None = None) -> Self:
        """Makes a workspace and opens it. It is private, unless `shared` names a Unix group."""
        from triagedesk.core.creation import create

        return cls.open(create(folder, profile, shared).root)

    def submit(
        self,
        text: str,
        *,
        domain: str | None = None,
        constraints: Sequence[str] = (),
        requirements: Sequence[str] = (),
        approve: bool = False,
        graph: str | None = None,
    ) -> Submitted:
        """Runs one request through the pipeline."""
        from triagedesk.core.work import submission

        extras = {"domain": domain or "", "constraints": constraints, "requirements": requirements}
        return submission.submit(self, text, extras, approve=approve, graph=graph)

    @property
    def outdated(self) -> bool:
        """Whether triagedesk.toml has been edited since it was read."""
        return self._config_digest() != self._adopted

    def reload(self) -> None:
        """Reads the configuration and the profile again. If they are wrong, the old ones stay."""
        with self.open(self.workspace.root) as fresh:
            self.config, self.profile, self._adopted = fresh.config, fresh.profile, fresh._adopted

    def close(self) -> None:
        if "presence" in vars(self):
            self.presence.leave()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _adopt_config(self) -> None:
        """Checks the configuration once after each edit, since pydantic costs more than a list."""
        digest = self._config_digest()
        if self.store.fact("config") != digest:
            import_module("triagedesk.core.config").adopt(self)
            self.store.set_fact("config", digest)
        self._adopted = digest

    def _config_digest(self) -> str:
        path = self.workspace.config_path
        try:
            return sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}; ask its owner for access") from error
