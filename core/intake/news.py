"""The one table of what follows when a source has news of an item.

|                           | Inbox or active | Snoozed       | Done or rejected               |
|---------------------------|-----------------|---------------|--------------------------------|
| A person wrote            | Unread          | Wakes, unread | Back, unless closed upstream   |
| Priority rose to urgent   | Reordered       | Wakes         | Updated                        |
| Closed upstream; resolved | Closes          | Closes        | Updated                        |
| Reopened; fired anew      | Unread          | Wakes, unread | Back as a regression           |

Anything else is kept, and disturbs nobody. A muted item goes through the same, out of sight, until
its source raises its priority. A ticket that waits for its reporter is not woken by other people's
comments, though they make it unread.
"""

from dataclasses import dataclass

from triagedesk.core.decisions.kinds import TRIAGING
from triagedesk.core.intake.arrivals import TRACKED
from triagedesk.core.items.lifecycle import Changes
from triagedesk.storage import clock, decisions, evidence, items
from triagedesk.storage.driver import Store
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.item import BY_SOURCE, PRIORITIES, Item, Upstream


@dataclass(frozen=True, slots=True)
class News:
    upstream: Upstream | None
    wrote: bool = False
    recurred: bool = False
    """It was reopened or fired anew, even if it has closed again since."""
    history: bool = False
    """It came with the item itself, in a later part of one import, so nobody has missed it."""
    echo: bool = False
    """Its state is our own write, coming back."""
    by_reporter: bool = False


def follow(store: Store, changes: Changes, item: Item, news: News) -> str | None:
    """Gives the words for a change of its upstream state, if there was one."""
    was, was_closed, was_urgent = item.upstream, item.closed_upstream, item.priority == "urgent"
    ruled = item.priority_by == "rule"
    severity = PRIORITIES.index(item.severity or "normal")
    changes.set_upstream(item, news.upstream)
    if item.muted and PRIORITIES.index(item.severity or "low") < severity:
        changes.release(item, "it got worse")
    closes = item.closed_upstream and not was_closed and not news.echo
    reopens = news.recurred and not item.closed_upstream
    moved = _standing(was) != _standing(item.upstream) or (ruled and not item.priority_by)
    if reopens or (moved and not decisions.by_a_person(store, item.id, TRIAGING, item.rules_from)):
        item.rules_from = decisions.next_id(store)
    told = news.wrote or news.recurred
    if closes and not item.closed:
        if item.started or item.assignee:
            told = True  # whoever has it in hand decides
        else:
            close(store, changes, item, news.history)
            if item.status == "duplicate":  # its source may have kept the one that we merged
                for merged in items.merged_into(store, item.id):
                    if merged.upstream and not merged.closed_upstream:
                        _bring_back(store, changes, merged, f"#{item.id} was closed upstream")
    if item.priority == "urgent" and not was_urgent:
        changes.snooze(item, None)
    if told:
        # What is said of a duplicate is said of its original.
        target = items.original_of(store, item)
        if target.closed and target.closed_upstream and not item.closed_upstream:
            target = item
        if target is not item:
            changes.log("updated", changes.touch(target), what=f"news on #{item.id}")
        _tell(store, changes, target, news, reopens, item.closed_upstream)
    if item.kind in TRACKED and (closes or reopens):
        return "closed upstream" if closes else "reopened upstream"
    return None


def close(store: Store, changes: Changes, item: Item, history: bool) -> None:
    """Closes it as its source did, with the source's word as the evidence."""
    assert item.upstream
    why = f"{item.source} says: {item.upstream.words}"
    done = item.upstream.closed_as == "done"
    changes.close(item, "completed" if done else "rejected", BY_SOURCE[history], why)
    if not history:
        word = Evidence(item.id, item.owner, why, actor=store.actor, via="upstream", at=clock.now())
        word.seal()
        evidence.add(store, word)


def _tell(
    store: Store, changes: Changes, item: Item, news: News, reopens: bool, closed_upstream: bool
) -> None:
    item.active_at = clock.now()
    item.news += not news.history
    if not item.closed:
        bystander = item.kind != "mail" and item.author and not (news.by_reporter or reopens)
        if not (item.waiting_since and bystander):
            changes.snooze(item, None)
    elif reopens or (news.wrote and not closed_upstream and not item.closed_upstream):
        item.regression |= reopens and not news.history
        _bring_back(store, changes, item, "reopened at its source" if reopens else "someone wrote")


def _bring_back(store: Store, changes: Changes, item: Item, why: str) -> None:
    changes.reopen(item, why)
    item.rules_from = decisions.next_id(store)


def _standing(upstream: Upstream | None) -> tuple[str, str] | None:
    return (upstream.state, upstream.status) if upstream else None
