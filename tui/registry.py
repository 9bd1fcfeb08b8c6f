"""Every action of every screen, for the key reference and for checking a user's own keys."""

from textual.keys import Keys

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.tui import preferences
from triagedesk.tui.frame.common import Common
from triagedesk.tui.kit.actions import Action, Actions, declared
from triagedesk.tui.screens import (
    accuracy,
    brief,
    brief_versions,
    compare,
    digest,
    evidence,
    failures,
    graph,
    graph_edits,
    mutes,
    outbox,
    overview,
    request,
    rules,
    search,
    search_reading,
    trends,
)
from triagedesk.tui.triage.main import GROUPS

OWNERS: tuple[type[Actions], ...] = (
    Common,
    *GROUPS,
    accuracy.AccuracyScreen,
    brief.BriefScreen,
    brief_versions.VersionsScreen,
    compare.CompareScreen,
    digest.DigestScreen,
    evidence.EvidenceScreen,
    failures.FailuresScreen,
    graph.GraphScreen,
    graph_edits.Editing,
    mutes.MutesScreen,
    outbox.OutboxScreen,
    overview.OverviewScreen,
    request.RequestScreen,
    rules.RulesScreen,
    search.SearchScreen,
    search_reading.ReadingScreen,
    trends.TrendsScreen,
)
"""Every class that declares actions, in the order of the key reference."""
_NAMED_KEYS = {key.value for key in Keys}


def every() -> dict[str, list[Action]]:
    scopes: dict[str, list[Action]] = {}
    for owner in OWNERS:
        scopes.setdefault(owner.SCOPE, []).extend(declared(owner))
    return scopes


def check(chosen: preferences.Preferences) -> None:
    """Refuses the name of an action or a key that does not exist."""
    keys = {f"keys.{name}": given for name, given in chosen.keys.items()}
    known = [f"keys.{each.id}" for scope in every().values() for each in scope]
    for name in keys.keys() - known:
        raise UsageError(f"{preferences.path()}: {name}: no such action; {advice(name, known)}")
    keys |= {
        f"commands.{name}.key": (each.key,) for name, each in chosen.commands.items() if each.key
    }
    for name, given in keys.items():
        for key in given:
            if len(bare := key.removeprefix("alt+")) != 1 and bare not in _NAMED_KEYS:
                raise UsageError(
                    f'{preferences.path()}: {name}: "{key}" is not a key; '
                    'write a character, or a name such as "ctrl+g", "f5" or "space"'
                )
