"""Keeps work with side effects from being done again unless a person has said so."""

from contextlib import suppress
from pathlib import Path

from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import Plan
from triagedesk.storage import clock, decisions, events, files, restores, runs, tasks
from triagedesk.storage.item import Item
from triagedesk.storage.restores import Restore

RESTORED = "the workspace was restored from a backup, and its work may have run since that was made"
_GO_AHEAD = ("accept", "approve")


def hold(context: WorkContext, item: Item) -> str | None:
    """Why the item's work must not start unattended."""
    store, earlier = context.store, runs.of_item(context.store, item.id)
    if earlier and earlier[-1].held and earlier[-1].decision == item.last_decision:
        return "its work was stopped"
    done = [task for task in tasks.of_item(store, item.id) if context.roles.had_effects(task)]
    if done and not decisions.by_a_person(store, item.id, _GO_AHEAD, earlier[-1].decision + 1):
        return f"{done[-1].role} has worked on it before, and has side effects"
    if is_in_doubt(context, item) and _has_effects(context, context.graphs.of(item)):
        return RESTORED
    return None


def is_in_doubt(context: WorkContext, item: Item) -> bool:
    """Whether it was there before the last restore, and nobody has asked for its work since."""
    store = context.store
    if not (restored := restores.last(store)) or not _dates_from(context, item, restored):
        return False
    if decisions.by_a_person(store, item.id, _GO_AHEAD, restored.next_decision):
        return False
    if (run := runs.latest(store, item.id)) and run.attended and run.id >= restored.next_run:
        return False
    since = (each for each in events.of_item(store, item.id) if each.id >= restored.next_event)
    return not any(each.kind == "task retried" for each in since)


def _dates_from(context: WorkContext, item: Item, restored: Restore) -> bool:
    """What arrived after the backup is taken in again, and then only its own date tells."""
    if item.id < restored.next_item or (
        item.dated and clock.moment(item.created_at).timestamp() + 1 < restored.at
    ):
        return True
    if file := files.get(context.store, item.file_id):
        with suppress(OSError):
            written = (context.workspace.root / Path(file.path)).stat().st_mtime
            return written < restored.at
    return False


def _has_effects(context: WorkContext, plan: Plan) -> bool:
    roles = map(context.roles.named, plan.roles)
    return any(role.side_effects and role.binding != "person" for role in roles)
