"""Reuses an earlier result for the very same request, and suggests those that come close."""

from __future__ import annotations

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from triagedesk.core.work import receipts as receipting
from triagedesk.core.work.plan import Plan
from triagedesk.core.work.receipts import Receipt
from triagedesk.core.work.wording import essence
from triagedesk.storage import briefs, clock, receipts, texts
from triagedesk.storage.evidence import digest

if TYPE_CHECKING:
    from triagedesk.core.brief.model import Brief
    from triagedesk.core.desk import Desk
    from triagedesk.storage.items import Item
    from triagedesk.storage.texts import Text

SOURCE = "submit"
CLOSE = 0.8
"""The least similarity at which an earlier result is worth a look."""
LONGEST_COMPARED = 2000


@dataclass(frozen=True, slots=True)
class Suggestion:
    item: int
    title: str
    similarity: float
    why_not: str


def key(desk: Desk, item: Item, text: Text, brief: Brief | None, plan: Plan) -> str | None:
    """Equal only for requests that say the same and would be worked in the same way.

    Equal wording has a similarity of 1, so looking the key up replaces a search for similar items.
    """
    if item.kind != "request" or item.source.partition(":")[0] != SOURCE:
        return None
    wanted = brief and sorted((each.name, each.priority) for each in brief.deliverables)
    version = briefs.latest(desk.store, item.id)
    amended = brief and version and [version.edits, [each.answer for each in brief.answers]]
    roles = desk.work.roles.fingerprint(plan.roles)
    facts = [item.type, wanted, amended, plan.encoded(), roles]
    return _stem(text) + digest(json.dumps(facts).encode())


def earlier_type(desk: Desk, item: Item) -> str | None:
    """The type that the same words had before. Filler, or later learning, can sway a suggestion.

    It is not given where it would spare the item an approval.
    """
    text = texts.get_many(desk.store, [item.id])[item.id]
    for signed in receipts.recallable(desk.store, _stem(text), limit=1):
        name = desk.items.get(signed.item_id).type
        route = desk.classifier.types().get(name)
        if route and route.requires_approval >= item.requires_approval:
            return name
    return None


def _stem(text: Text) -> str:
    """The start of a key: the request's words, its domain, constraints and requirements."""
    extras = {name: sorted(map(essence, value.splitlines())) for name, value in text.fields.items()}
    return digest(json.dumps([_wording(text), extras], sort_keys=True).encode())


def find(desk: Desk, recall_key: str, plan: Plan) -> Receipt | None:
    """An earlier receipt that was itself signed for this key, verifies, and has not expired."""
    if desk.work.graphs.repository(plan):
        return None
    now = datetime.now(UTC)
    oldest = clock.stamp(now - timedelta(days=desk.config.work.recall_days))
    for signed in receipts.recallable(desk.store, recall_key):
        checked = receipting.check(desk.store, desk.completion.keys, signed)
        if checked.problems or not (found := checked.receipt) or found.recall_key != recall_key:
            continue
        if found.completed_at > oldest and (found.expires_at or "") > clock.stamp(now):
            return found
    return None


def suggestions(desk: Desk, item: Item, limit: int = 3) -> list[Suggestion]:
    """Completed items that resemble this one, each with why its result was not simply reused."""
    done = [hit.id for hit in desk.memory.related(item.id, 20, ["item"]) if hit.status == "done"]
    signed = {number: receipts.latest(desk.store, number) for number in done}
    earlier = {number: receipting.read(each) for number, each in signed.items() if each}
    candidates = {n: each for n, each in earlier.items() if each and not each.recalled_from}
    if not candidates:
        return []
    words = texts.get_many(desk.store, [item.id, *candidates])
    own, *others = (_wording(words[number]) for number in (item.id, *candidates))
    found = [
        Suggestion(
            number, words[number].title, round(float(score), 3), _why_not(own, other, receipt)
        )
        for (number, receipt), other, score in zip(
            candidates.items(), others, _similarities(desk, own, others), strict=True
        )
        if score >= CLOSE
    ]
    return sorted(found, key=lambda each: (-each.similarity, -each.item))[:limit]


def _wording(text: Text) -> list[str]:
    return essence(
        text.body if text.kind == "request" and text.body else f"{text.title} {text.body}"
    )


def _similarities(desk: Desk, own: list[str], others: list[list[str]]) -> list[float]:
    from rapidfuzz.distance import Indel

    own, others = own[:LONGEST_COMPARED], [each[:LONGEST_COMPARED] for each in others]
    shared = [Indel.normalized_similarity(own, other) for other in others]
    vectors = desk.embedder.encode([" ".join(words) for words in (own, *others)])
    if vectors is None:
        return shared
    return [min(max(a, float(b)), 1) for a, b in zip(shared, vectors[1:] @ vectors[0], strict=True)]


def _why_not(own: list[str], other: list[str], receipt: Receipt) -> str:
    from rapidfuzz.distance import Levenshtein

    if own == other:
        if not receipt.recall_key:
            return "a person did it, or a role with side effects"
        if (receipt.expires_at or "") <= clock.now():
            return "its result has expired"
        return "its constraints, type or roles differ, or its receipt no longer verifies"
    if sorted(own) == sorted(other):
        return "the same words in another order"
    for change in Levenshtein.opcodes(other[:LONGEST_COMPARED], own[:LONGEST_COMPARED]):
        if change.tag != "equal":
            was = " ".join(other[change.src_start : change.src_end])[:40]
            now = " ".join(own[change.dest_start : change.dest_end])[:40]
            return f'"{was}" became "{now}"' if was and now else f'only one says "{was or now}"'
    return "the wording differs"
