"""How the work is going: roles, triggers, workers, limits and recall."""

import shlex
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from triagedesk.core.base import cron
from triagedesk.core.base.errors import Refused
from triagedesk.core.base.times import HOUR
from triagedesk.core.external import confinement
from triagedesk.core.work import report
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.roles import EVERY_OTHER
from triagedesk.core.work.run import claims, leases, repeats, starting
from triagedesk.storage import clock, runs, tasks

MOST_TOLD = 5
MOST_LOOKED_AT = 200


@dataclass(frozen=True, slots=True)
class RoleStatus:
    name: str
    binding: str
    """command, model or person."""
    runs: str
    """The command, or the model."""
    description: str
    side_effects: bool
    timeout: float
    used_by: list[str]
    """The types and graphs that name it."""
    running: int
    waiting: int
    last_hour: int
    last_day: int
    last_at: str | None
    per_hour: int | None
    obstacle: str | None


@dataclass(frozen=True, slots=True)
class Trigger:
    graph: str
    query: str | None
    cron: str | None
    next_at: str | None


@dataclass(frozen=True, slots=True)
class Worker:
    actor: str
    process: str
    alive: bool
    tasks: list[str]


@dataclass(frozen=True, slots=True)
class RecallFigures:
    asked: int
    hits: int
    hit_rate: float | None
    saved_ms: int
    """How long the runs took whose results were reused."""


@dataclass(frozen=True, slots=True)
class Status:
    roles: list[RoleStatus]
    """Those that are bound, or have had work in the last day."""
    triggers: list[Trigger]
    workers: list[Worker]
    queued: int
    """Accepted items that have yet to start."""
    held_up: list[str]
    runs_last_hour: int
    runs_per_hour: int
    recall: RecallFigures
    confinement: str


def of(context: WorkContext) -> Status:
    asked, hits, saved = runs.recall_counts(context.store)
    unconfined = "off" if not context.config.work.confine else confinement.unavailable()
    return Status(
        roles=[r for r in roles(context) if r.binding != "person" or r.waiting or r.last_day],
        triggers=_triggers(context),
        workers=_workers(context),
        queued=len(starting.waiting(context)),
        held_up=held_up(context),
        runs_last_hour=runs.unattended_since(context.store, time.time() - HOUR),
        runs_per_hour=context.config.work.runs_per_hour,
        recall=RecallFigures(asked, hits, round(hits / asked, 3) if asked else None, saved),
        confinement=unconfined or "Landlock",
    )


def held_up(context: WorkContext) -> list[str]:
    """A line for each of the first items whose work waits for a person, and a count of the rest."""
    ids = dict.fromkeys(task.item_id for task in claims.open_tasks(context))
    ids |= dict.fromkeys(starting.held_back(context))
    queued = context.items.get_many(starting.waiting(context)[:MOST_LOOKED_AT])
    ids |= dict.fromkeys(item.id for item in queued if repeats.hold(context, item))
    lines = [
        why if why.startswith(f"item {each} ") else f"item {each}: {why}"
        for each in islice(ids, MOST_TOLD)
        for why in map(str, report.gather(context, context.items.get(each)).waiting[:1])
    ]
    return lines + ([f"and {len(ids) - MOST_TOLD:,} more"] if len(ids) > MOST_TOLD else [])


def roles(context: WorkContext) -> list[RoleStatus]:
    """Every role that a type, a graph, a risk flag or the workspace names. Bound ones first."""
    store, users = context.store, _users(context)
    live = Counter((task.role, task.status == "running") for task in tasks.live(store))
    hour, day = (tasks.started_since(store, time.time() - HOUR * n) for n in (1, 24))
    found = []
    for name in sorted({*users, *context.config.roles} - {EVERY_OTHER}):
        role, (count, last) = context.roles.named(name), day.get(name, (0, None))
        model = f"{role.provider} {role.model}" if role.provider else ""
        found.append(
            RoleStatus(
                name=name,
                binding=role.binding,
                runs=shlex.join([*role.launcher, *role.command, *role.args]) or model,
                description=role.description,
                side_effects=role.side_effects,
                timeout=role.timeout,
                used_by=users.get(name, []),
                running=live[name, True],
                waiting=live[name, False],
                last_hour=hour.get(name, (0, 0))[0],
                last_day=count,
                last_at=clock.stamp(datetime.fromtimestamp(last, UTC)) if last else None,
                per_hour=role.per_hour,
                obstacle=None if role.binding == "person" else _obstacle(context, name),
            )
        )
    return sorted(found, key=lambda each: each.binding == "person")


def _users(context: WorkContext) -> dict[str, list[str]]:
    graphs = context.graphs
    named = {
        name: (*each.chain, *each.parallel) for name, each in context.lifecycle.types.all().items()
    }
    named |= {name: tuple(graphs.named(name).roles) for name in graphs.declared}
    named |= {f"{name} flag": (f.role,) for name, f in graphs.flags.items() if f.role and f.cues}
    named |= {"set-up": tuple(filter(None, map(graphs.setup, (None, *graphs.declared))))}
    users: dict[str, list[str]] = {}
    for user, names in named.items():
        for name in dict.fromkeys(names):
            users.setdefault(name, []).append(user)
    return users


def _obstacle(context: WorkContext, name: str) -> str | None:
    try:
        context.roles.permit(name)
        context.roles.check_rate(name)
    except Refused as refusal:
        return str(refusal)
    return None


def _triggers(context: WorkContext) -> list[Trigger]:
    now = datetime.now(UTC)
    return [
        Trigger(name, each.query, each.cron, each.cron and cron.slot_after(each.cron, now))
        for name, each in context.graphs.declared.items()
        if each.cron or each.query is not None
    ]


def _workers(context: WorkContext) -> list[Worker]:
    found: dict[str, Worker] = {}
    for task in tasks.live(context.store, "running"):
        name = task.worker or ""
        new = Worker(task.actor or "", leases.process_of(name), not leases.abandoned(task), [])
        found.setdefault(name, new).tasks.append(f"#{task.item_id} {task.step}")
    return list(found.values())
