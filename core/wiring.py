"""Builds the parts of a desk, floor by floor, and hands each what it uses.

A part is imported and built when it is first used, so a quick command pays only for what it needs.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self, cast

from triagedesk.core.base.parts import (
    Background,
    Configured,
    Forgetting,
    Handles,
    Part,
    Rebuildable,
    part,
)
from triagedesk.core.base.progress import Progress
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.automation.hooks import Hooks
    from triagedesk.core.automation.rules import Rules
    from triagedesk.core.automation.telemetry import Telemetry
    from triagedesk.core.brief.briefs import Briefs
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.classify.reports.feedback import Feedback
    from triagedesk.core.config.profile import Profile
    from triagedesk.core.config.schema import Config
    from triagedesk.core.connectors.connections import Connections
    from triagedesk.core.connectors.outbox.outbox import Outbox
    from triagedesk.core.connectors.sources import Sources
    from triagedesk.core.connectors.syncing import Syncer
    from triagedesk.core.decisions.decisions import Decisions
    from triagedesk.core.decisions.mutes import Mutes
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.external.trust import Trust
    from triagedesk.core.intake.analysis import Analyst, Remote
    from triagedesk.core.intake.inbox.inbox import Inbox
    from triagedesk.core.intake.intake import Intake
    from triagedesk.core.intake.preview import Previews
    from triagedesk.core.intake.restating import Restater
    from triagedesk.core.intake.upstream import Interpreter
    from triagedesk.core.items.lifecycle import Lifecycle
    from triagedesk.core.items.lookup import Items
    from triagedesk.core.items.readiness import Readiness
    from triagedesk.core.items.taxonomy import Types
    from triagedesk.core.items.views import Views
    from triagedesk.core.memory.embedding import Embedder
    from triagedesk.core.memory.encoder import Encoder
    from triagedesk.core.memory.index import Index
    from triagedesk.core.memory.knowledge import Knowledge
    from triagedesk.core.memory.observations import Observations
    from triagedesk.core.memory.search import Memory
    from triagedesk.core.operations.agent import Agent
    from triagedesk.core.operations.catch_up import CatchUp
    from triagedesk.core.operations.connect import Connecting
    from triagedesk.core.operations.demo import Demo
    from triagedesk.core.operations.digest import Digests
    from triagedesk.core.operations.encoding import Encoding
    from triagedesk.core.operations.failures import Failures
    from triagedesk.core.operations.follow_up import FollowUp
    from triagedesk.core.operations.overview import Overview
    from triagedesk.core.operations.page import Pages
    from triagedesk.core.operations.replies import Replies
    from triagedesk.core.operations.service import Service
    from triagedesk.core.operations.split import Splitter
    from triagedesk.core.operations.submit import Requests
    from triagedesk.core.operations.switch_profile import Profiles
    from triagedesk.core.operations.teach import Teacher
    from triagedesk.core.operations.together import Surroundings
    from triagedesk.core.operations.worker_loop import WorkerLoop
    from triagedesk.core.trends.trends import Trends
    from triagedesk.core.upkeep.audit import Audit
    from triagedesk.core.upkeep.backup import Backups
    from triagedesk.core.upkeep.doctor import Doctor
    from triagedesk.core.upkeep.export import Exports
    from triagedesk.core.upkeep.leaks import Leaks
    from triagedesk.core.upkeep.purge import Purges
    from triagedesk.core.upkeep.upgrade import Upgrade
    from triagedesk.core.work.context import WorkContext
    from triagedesk.core.work.plan.graphs import Graphs
    from triagedesk.core.work.plan.roles import Roles
    from triagedesk.core.work.proof.completion import Completion
    from triagedesk.core.work.work import Work
    from triagedesk.core.workspace.presence import Presence
    from triagedesk.core.workspace.worker import BackgroundWorker
    from triagedesk.storage.item import Item


class Wiring(ABC):
    def __init__(self, workspace: Workspace, store: Store) -> None:
        self.workspace, self.store = workspace, store
        self.lazy = cast(Self, Handles(self))

    @abstractmethod
    def reload(self) -> None: ...

    @abstractmethod
    def follow_config(self) -> None: ...

    @property
    @abstractmethod
    def _remote(self) -> Remote: ...

    def having(self, duty: type) -> dict[str, Any]:
        """The parts that have this duty, lowest floor first."""
        return {each.name: getattr(self, each.name) for each in PARTS if duty in each.duties}

    def catch_up(self, progress: Progress | None = None) -> None:
        """Derives what follows from new items. Each step resumes where any process left it."""
        for each in self.having(Background).values():
            each.catch_up(progress)

    @part(lasting=True)
    def presence(self) -> Presence:
        from triagedesk.core.workspace.presence import Presence

        return Presence(self.store, self.workspace)

    @part(lasting=True)
    def worker(self) -> BackgroundWorker:
        from triagedesk.core.workspace.worker import BackgroundWorker

        return BackgroundWorker(self.workspace)

    @part()
    def config(self) -> Config:
        from triagedesk.core.config.schema import load

        return load(self.workspace.config_path)

    @part()
    def profile(self) -> Profile:
        from triagedesk.core.config.profile import load

        return load(self.config.profile, self.workspace.root)

    @part()
    def trust(self) -> Trust:
        from triagedesk.core.external.trust import Trust

        return Trust(self.workspace, self.lazy.config)

    @part()
    def types(self) -> Types:
        from triagedesk.core.items.taxonomy import Types

        return Types(self.store, self.profile)

    @part()
    def readiness(self) -> Readiness:
        from triagedesk.core.items.readiness import Readiness

        return Readiness(self.store, self.config, self.profile)

    @part()
    def lifecycle(self) -> Lifecycle:
        from triagedesk.core.items.lifecycle import Lifecycle

        def has_workers(item: Item) -> bool:
            graph = self.graphs.chosen({item.id: ""}).get(item.id)
            plan = self.graphs.named(graph) if graph else self.graphs.chain(item.type)
            return self.roles.any_bound(plan.roles)

        lazy = self.lazy
        return Lifecycle(self.store, lazy.profile, lazy.types, lazy.readiness, has_workers)

    @part()
    def items(self) -> Items:
        from triagedesk.core.items.lookup import Items

        return Items(self.store, self.workspace, self.lazy.types, self.lazy.entities)

    @part(Configured)
    def views(self) -> Views:
        from triagedesk.core.items.views import Views

        return Views(self.store, self.lazy.config, self.lazy.items)

    @part()
    def embedder(self) -> Embedder:
        from triagedesk.core.memory.embedding import Embedder

        return Embedder(self.store, self.workspace, self.config.memory)

    @part()
    def encoder(self) -> Encoder:
        from triagedesk.core.memory.encoder import Encoder

        return Encoder(self.config.memory, self.workspace.root)

    @part(Forgetting, Background, Rebuildable)
    def index(self) -> Index:
        from triagedesk.core.memory.index import Index

        return Index(
            self.store, self.config.memory, self.embedder, self.encoder, self.presence.items
        )

    @part()
    def knowledge(self) -> Knowledge:
        from triagedesk.core.memory.knowledge import Knowledge

        return Knowledge(self.store, self.workspace, self.lazy.embedder, self.lazy.index)

    @part()
    def memory(self) -> Memory:
        from triagedesk.core.memory.search import Memory

        return Memory(self.store, self.lazy.index, self.lazy.knowledge)

    @part(Forgetting)
    def observations(self) -> Observations:
        from triagedesk.core.memory.observations import Observations

        return Observations(self.store, self.lazy.embedder, self.lazy.index, self.lazy.memory)

    @part(Forgetting, Background, Rebuildable)
    def entities(self) -> Entities:
        from triagedesk.core.entities.entities import Entities

        return Entities(self.store, self.config.entities, self.worker)

    @part(Forgetting, Rebuildable)
    def classifier(self) -> Classifier:
        from triagedesk.core.classify.classifier import Classifier

        lazy = self.lazy
        return Classifier(
            self.store,
            lazy.config,
            lazy.types,
            lazy.lifecycle,
            lazy.embedder,
            lazy.index,
            lazy.memory,
            self.worker,
            self.reload,
        )

    @part()
    def feedback(self) -> Feedback:
        from triagedesk.core.classify.reports.feedback import Feedback

        return Feedback(self.store, self.lazy.config, self.lazy.types, self.lazy.classifier)

    @part()
    def briefs(self) -> Briefs:
        from triagedesk.core.brief.briefs import Briefs
        from triagedesk.core.brief.senses import Senses

        lazy, senses = self.lazy, Senses(self.config.memory, self.workspace.root)
        return Briefs(
            self.store, lazy.config, lazy.profile, lazy.trust, lazy.items, lazy.lifecycle, senses
        )

    @part(Configured)
    def graphs(self) -> Graphs:
        from triagedesk.core.work.plan.graphs import Graphs

        lazy = self.lazy
        return Graphs(self.workspace, lazy.config, lazy.profile, lazy.items, lazy.types)

    @part()
    def roles(self) -> Roles:
        from triagedesk.core.work.plan.roles import Roles

        return Roles(self.store, self.workspace, self.lazy.config, self.lazy.trust)

    @part()
    def completion(self) -> Completion:
        from triagedesk.core.work.proof.completion import Completion

        return Completion(self.store, self.workspace, self.lazy.observations)

    @part()
    def work_context(self) -> WorkContext:
        from triagedesk.core.work.context import WorkContext

        lazy = self.lazy
        return WorkContext(
            self.store,
            self.workspace,
            lazy.config,
            lazy.profile,
            lazy.trust,
            lazy.items,
            lazy.lifecycle,
            lazy.memory,
            lazy.embedder,
            lazy.observations,
            lazy.briefs,
            lazy.graphs,
            lazy.roles,
            lazy.completion,
        )

    @part(Forgetting, lasting=True)
    def work(self) -> Work:
        from triagedesk.core.work.work import Work

        return Work(self.work_context, lambda: self.requests.fire_cron())

    @part()
    def mutes(self) -> Mutes:
        from triagedesk.core.decisions.mutes import Mutes

        return Mutes(self.items, self.lifecycle, self.lazy.outbox)

    @part()
    def decisions(self) -> Decisions:
        from triagedesk.core.decisions.decisions import Decisions
        from triagedesk.core.decisions.ledger import Ledger

        return Decisions(
            Ledger(self.items, self.lifecycle, self.lazy.outbox),
            self.lazy.completion,
            self.lazy.mutes,
        )

    @part()
    def analyst(self) -> Analyst:
        from triagedesk.core.intake.analysis import Analyst

        return Analyst(
            self.lazy.embedder, self.lazy.classifier, self.lazy.readiness, self.lazy.index
        )

    @part()
    def interpreter(self) -> Interpreter:
        from triagedesk.core.intake.upstream import Interpreter

        return Interpreter(self.config.upstream)

    @part(Configured)
    def restater(self) -> Restater:
        from triagedesk.core.intake.restating import Restater

        return Restater(self.lifecycle, self.interpreter)

    @part()
    def previews(self) -> Previews:
        from triagedesk.core.intake.preview import Previews

        return Previews(self.store, self.workspace, self.interpreter)

    @part()
    def intake(self) -> Intake:
        from triagedesk.core.intake.batch import Writer
        from triagedesk.core.intake.intake import Intake

        writer = Writer(
            self.analyst,
            self.interpreter,
            self.lifecycle,
            self.lazy.index,
            self.lazy.entities,
            self.mutes,
        )
        return Intake(self.store, self.workspace, writer, self._remote, self.catch_up)

    @part()
    def inbox(self) -> Inbox:
        from triagedesk.core.intake.inbox.inbox import Inbox

        return Inbox(self.store, self.workspace, self.lazy.config, self.lazy.intake)

    @part()
    def sources(self) -> Sources:
        from triagedesk.core.connectors.sources import Sources

        return Sources(
            self.store, self.workspace, self.lazy.config, self.lazy.trust, self.lazy.intake
        )

    @part()
    def outbox(self) -> Outbox:
        from triagedesk.core.connectors.outbox.outbox import Outbox

        return Outbox(self.store, self.lazy.config, self.lazy.completion)

    @part()
    def syncer(self) -> Syncer:
        from triagedesk.core.connectors.syncing import Syncer

        lazy = self.lazy
        return Syncer(
            self.store,
            self.workspace,
            lazy.trust,
            lazy.lifecycle,
            lazy.intake,
            lazy.outbox,
            lazy.index,
            self.worker,
            lambda progress: self.follow_up.learn(progress),
            self.catch_up,
        )

    @part(Configured)
    def connections(self) -> Connections:
        from triagedesk.core.connectors.connections import Connections

        lazy = self.lazy
        return Connections(self.store, self.workspace, lazy.config, lazy.outbox, lazy.syncer)

    @part(Configured, Background)
    def rules(self) -> Rules:
        from triagedesk.core.automation.rules import Rules

        lazy = self.lazy
        return Rules(
            self.store, self.workspace, lazy.config, lazy.types, lazy.items, lazy.decisions
        )

    @part(Configured)
    def hooks(self) -> Hooks:
        from triagedesk.core.automation.hooks import Hooks

        return Hooks(self.store, self.workspace, self.lazy.config, self.lazy.trust, self.lazy.items)

    @part(Configured)
    def telemetry(self) -> Telemetry:
        from triagedesk.core.automation.telemetry import Telemetry

        return Telemetry(self.store, self.workspace, self.config.telemetry, self.lazy.trust)

    @part()
    def audit(self) -> Audit:
        from triagedesk.core.upkeep.audit import Audit

        return Audit(self.store, self.lazy.items, self.lazy.completion)

    @part()
    def backups(self) -> Backups:
        from triagedesk.core.upkeep.backup import Backups

        return Backups(self.store, self.workspace)

    @part()
    def exports(self) -> Exports:
        from triagedesk.core.upkeep.export import Exports

        return Exports(self.store, self.lazy.items)

    @part(Rebuildable)
    def secrets(self) -> Leaks:
        from triagedesk.core.upkeep.leaks import Leaks

        lazy = self.lazy
        return Leaks(self.store, self.workspace, lazy.index, lazy.entities, lazy.classifier)

    @part()
    def upgrade(self) -> Upgrade:
        from triagedesk.core.upkeep.upgrade import Upgrade

        lazy = self.lazy
        parts = lazy.config, lazy.index, lazy.lifecycle, lazy.interpreter, lazy.secrets
        return Upgrade(self.store, self.workspace, *parts, self.worker)

    @part()
    def purges(self) -> Purges:
        from triagedesk.core.upkeep.purge import Purges

        return Purges(
            self.store,
            self.workspace,
            self.config.inbox.archive_of(self.workspace.root),
            self.lazy.items,
            self.lazy.lifecycle,
            lambda: list(self.having(Forgetting).values()),
            lambda said: self.splitter.set_apart(said),
        )

    @part()
    def doctor(self) -> Doctor:
        from triagedesk.core.upkeep.doctor import Doctor

        lazy, derived = self.lazy, lambda: self.having(Rebuildable)
        return Doctor(
            self.store,
            self.workspace,
            lazy.config,
            lazy.profile,
            lazy.embedder,
            lazy.encoder,
            lazy.index,
            lazy.intake,
            lazy.audit,
            lazy.purges,
            self.reload,
            derived,
        )

    @part()
    def follow_up(self) -> FollowUp:
        from triagedesk.core.operations.follow_up import FollowUp

        lazy = self.lazy
        return FollowUp(
            self.store, lazy.classifier, lazy.index, lazy.hooks, lazy.telemetry, lazy.worker
        )

    @part()
    def trends(self) -> Trends:
        from triagedesk.core.trends.trends import Trends

        return Trends(self.store, self.lazy.index, self.lazy.embedder, self.lazy.entities)

    @part()
    def surroundings(self) -> Surroundings:
        from triagedesk.core.operations.together import Surroundings

        return Surroundings(self.store, self.lazy.index, self.lazy.entities)

    @part()
    def pages(self) -> Pages:
        from triagedesk.core.operations.page import Pages

        lazy = self.lazy
        return Pages(
            self.store,
            lazy.items,
            lazy.memory,
            lazy.observations,
            lazy.entities,
            lazy.classifier,
            lazy.briefs,
            lazy.work,
            lazy.surroundings,
            lazy.mutes,
            lazy.config,
        )

    @part()
    def failures(self) -> Failures:
        from triagedesk.core.operations.failures import Failures

        lazy = self.lazy
        return Failures(
            self.store,
            self.workspace,
            lazy.intake,
            lazy.sources,
            lazy.connections,
            lazy.outbox,
            lazy.hooks,
        )

    @part()
    def digests(self) -> Digests:
        from triagedesk.core.operations.digest import Digests

        return Digests(
            self.store, self.lazy.items, self.lazy.failures, self.lazy.mutes, self.lazy.trends
        )

    @part()
    def overview(self) -> Overview:
        from triagedesk.core.operations.overview import Overview

        return Overview(self.store)

    @part(Configured)
    def encoding(self) -> Encoding:
        from triagedesk.core.operations.encoding import Encoding

        lazy = self.lazy
        return Encoding(
            self.store,
            self.workspace,
            lazy.config,
            lazy.presence,
            lazy.types,
            lazy.encoder,
            lazy.index,
            lazy.classifier,
        )

    @part()
    def background(self) -> CatchUp:
        from triagedesk.core.operations.catch_up import CatchUp

        lazy = self.lazy
        return CatchUp(
            self.store,
            lazy.config,
            lazy.worker,
            lazy.entities,
            lazy.follow_up,
            lazy.encoding,
            self.catch_up,
        )

    @part()
    def worker_loop(self) -> WorkerLoop:
        from triagedesk.core.config.profile import load
        from triagedesk.core.operations.worker_loop import WorkerLoop

        def follow_config_and_profile() -> None:
            self.follow_config()
            if load(self.config.profile, self.workspace.root) != self.profile:
                self.reload()

        lazy = self.lazy
        return WorkerLoop(
            self.store,
            self.workspace,
            lazy.presence,
            lazy.entities,
            lazy.classifier,
            lazy.follow_up,
            lazy.encoding,
            follow_config_and_profile,
        )

    @part()
    def service(self) -> Service:
        from triagedesk.core.operations.service import Service

        lazy = self.lazy
        return Service(
            self.store,
            lazy.items,
            lazy.classifier,
            lazy.knowledge,
            lazy.intake,
            lazy.inbox,
            lazy.sources,
            lazy.connections,
            lazy.work,
            lazy.purges,
            lazy.follow_up,
            lazy.worker,
            lazy.background,
            self.catch_up,
            self.follow_config,
        )

    @part()
    def splitter(self) -> Splitter:
        from triagedesk.core.operations.split import Splitter

        return Splitter(self.store, self.items, self.lazy.intake, self.decisions, self.catch_up)

    @part()
    def teacher(self) -> Teacher:
        from triagedesk.core.operations.teach import Teacher

        lazy = self.lazy
        return Teacher(self.store, lazy.profile, lazy.types, lazy.classifier, lazy.intake)

    @part()
    def connecting(self) -> Connecting:
        from triagedesk.core.operations.connect import Connecting

        lazy = self.lazy
        return Connecting(
            self.store,
            self.workspace,
            lazy.trust,
            lazy.types,
            lazy.interpreter,
            lazy.classifier,
            lazy.connections,
            lazy.syncer,
            lazy.teacher,
            self.reload,
        )

    @part()
    def replies(self) -> Replies:
        from triagedesk.core.operations.replies import Replies

        return Replies(self.store, self.lazy.config, self.lazy.briefs)

    @part()
    def profiles(self) -> Profiles:
        from triagedesk.core.operations.switch_profile import Profiles

        return Profiles(
            self.store, self.workspace, self.lazy.types, self.lazy.classifier, self.reload
        )

    @part()
    def requests(self) -> Requests:
        from triagedesk.core.operations.submit import Requests

        lazy = self.lazy
        return Requests(
            self.work_context,
            lazy.work,
            lazy.classifier,
            lazy.decisions,
            lazy.intake,
            self.catch_up,
        )

    @part()
    def agent(self) -> Agent:
        from triagedesk.core.operations.agent import Agent

        return Agent(self.pages, self.types, self.decisions, self.follow_up)

    @part()
    def demo(self) -> Demo:
        from triagedesk.core.operations.demo import Demo

        lazy = self.lazy
        return Demo(
            self.workspace,
            lazy.trust,
            lazy.embedder,
            lazy.knowledge,
            lazy.intake,
            lazy.work,
            lazy.views,
            self.catch_up,
            self.reload,
        )


PARTS = [each for each in vars(Wiring).values() if isinstance(each, Part)]
