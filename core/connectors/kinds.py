"""Finds the connector of a kind: one that is built in, or an installed package's."""

from functools import cache
from pkgutil import resolve_name

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.connectors.connector import Connector

GROUP = "triagedesk.connectors"
_BUILT_IN = {
    "github": "github:GitHub",
    "gitea": "gitea:Gitea",
    "forgejo": "gitea:Gitea",
    "jira": "jira:Jira",
    "mail": "mail:Mail",
    "alertmanager": "alertmanager:Alertmanager",
}


@cache
def named(kind: str) -> type[Connector]:
    found: type[Connector] = resolve_name(_place_of(kind))
    return found


def _place_of(kind: str) -> str:
    if kind in _BUILT_IN:
        return f"triagedesk.core.connectors.services.{_BUILT_IN[kind]}"
    from importlib.metadata import entry_points

    installed = entry_points(group=GROUP)
    if kind not in installed.names:
        known = [*_BUILT_IN, *sorted(installed.names)]
        raise UsageError(f'there is no connector "{kind}"; {advice(kind, known)}')
    return installed[kind].value
