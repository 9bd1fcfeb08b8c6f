"""Graphs as they are written: laid over one another, extended, and checked."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

from triagedesk.core.base.spelling import advice
from triagedesk.core.config.tables import Settings
from triagedesk.core.config.work import GraphSettings
from triagedesk.core.work.plan.plan import Plan, Step
from triagedesk.storage import clock

S = TypeVar("S", bound=Settings)


def layered(*layers: Mapping[str, S]) -> dict[str, S]:
    merged: dict[str, S] = {}
    for layer in layers:
        for name, above in layer.items():
            merged[name] = _over(merged[name], above) if name in merged else above
    return merged


def _over(below: S, above: S) -> S:
    given: dict[str, Any] = {name: getattr(above, name) for name in above.model_fields_set}
    if isinstance(below, GraphSettings) and "steps" in given:
        given["steps"] = layered(below.steps, given["steps"])
    return below.model_copy(update=given)


def extended(
    declared: Mapping[str, GraphSettings], name: str, heirs: tuple[str, ...] = ()
) -> GraphSettings:
    graph = declared[name]
    if not (parent := graph.extends):
        return _dropping(name, graph)
    if parent in (*heirs, name):
        raise ValueError(f"graphs.{name}.extends: a graph cannot extend itself")
    if parent not in declared:
        raise ValueError(f'graphs.{name}.extends: no graph "{parent}"; {advice(parent, declared)}')
    inherited = extended(declared, parent, (*heirs, name))
    return _dropping(name, _over(inherited.model_copy(update={"query": None, "cron": None}), graph))


def _dropping(name: str, graph: GraphSettings) -> GraphSettings:
    steps, start = dict(graph.steps), graph.start or tuple(graph.steps)[:1]
    for gone in dict.fromkeys(graph.drop):
        if gone not in steps:
            raise ValueError(f'graphs.{name}.drop: no step "{gone}"; {advice(gone, steps)}')
        following = steps.pop(gone).on_pass
        start = _replacing(start, gone, following)
        for step, each in steps.items():
            back = each.on_fail
            if back == gone:
                back = next((one for one in following if one in steps and one != step), None)
            edges = {"on_pass": _replacing(each.on_pass, gone, following), "on_fail": back}
            steps[step] = each.model_copy(update=edges)
    return (
        graph.model_copy(update={"steps": steps, "start": start, "drop": ()})
        if graph.drop
        else graph
    )


def _replacing(names: tuple[str, ...], gone: str, others: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(new for name in names for new in (others if name == gone else [name]))
    )


def checked(name: str, graph: GraphSettings) -> Plan:
    key, steps = f"graphs.{name}", graph.steps
    if not steps:
        raise ValueError(f'{key}: it has no steps; add some, or `extends = "gated-loop"`')
    edges = [("start", target) for target in graph.start]
    for step, each in steps.items():
        edges += [(f"steps.{step}.on_pass", target) for target in each.on_pass]
        edges += [(f"steps.{step}.on_fail", each.on_fail)] if each.on_fail else []
    for where, target in edges:
        if target not in steps:
            raise ValueError(f'{key}.{where}: no step "{target}"; {advice(target, steps)}')
    try:
        TopologicalSorter({step: each.on_pass for step, each in steps.items()}).prepare()
    except CycleError as error:
        circle = " -> ".join(reversed(error.args[1]))
        raise ValueError(f"{key}: on_pass never ends ({circle}); loop with on_fail") from error
    built = {n: replace(Step(n, **vars(s)), roles=s.roles or (n,)) for n, s in steps.items()}
    plan = Plan(name, built, graph.start or (next(iter(steps)),))
    _check_paths(key, plan)
    if graph.cron:
        _check_cron(key, graph.cron, graph.request)
    return plan


def _check_paths(key: str, plan: Plan) -> None:
    detours = [step.on_fail for step in plan.steps.values() if step.on_fail]
    reached = plan.reached_from([*plan.start, *detours])
    for step in plan.steps.values():
        where = f"{key}.steps.{step.name}"
        if step not in reached:
            raise ValueError(f"{where}: nothing leads here; name it in an `on_pass` or in `start`")
        if step.on_fail and step not in plan.reached_from([step.on_fail]):
            raise ValueError(
                f'{where}.on_fail: "{step.on_fail}" never leads back here; give it an `on_pass`'
            )
        if step.must_change and step.kind != "work":
            raise ValueError(f"{where}.must_change: only work changes files; remove it")


def _check_cron(key: str, expression: str, request: str) -> None:
    from triagedesk.core.base import cron

    if problem := cron.problem(expression):
        raise ValueError(f"{key}.cron: {problem}")
    if cron.slot_after(expression, datetime.now(UTC)) == clock.NEVER:
        raise ValueError(f"{key}.cron: it never fires; name a day that occurs")
    if not request.strip():
        raise ValueError(f"{key}: a cron slot makes an item; give its text as `request`")
