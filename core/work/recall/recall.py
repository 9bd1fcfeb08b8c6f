"""Reuses an earlier result for the very same request, and suggests those that come close."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from triagedesk.core.brief.model import Brief
from triagedesk.core.readers.records import Record
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import Plan
from triagedesk.core.work.proof import receipts as receipting
from triagedesk.core.work.proof.receipts import Receipt
from triagedesk.core.work.recall.normalise_request import normalise_request
from triagedesk.storage import briefs, clock, receipts, texts
from triagedesk.storage.evidence import digest
from triagedesk.storage.item import Item
from triagedesk.storage.texts import Text

SOURCE = "submit"
CLOSE = 0.8
"""The least similarity at which an earlier result is worth a look."""
LONGEST_COMPARED = 2000


@dataclass(frozen=True, slots=True)
class NearMiss:
    item: int
    title: str
    similarity: float
    why_not: str


def key(
    context: WorkContext, item: Item, text: Text, brief: Brief | None, plan: Plan
) -> str | None:
    """Equal only for requests that say the same and would be worked in the same way.

    Equal wording has a similarity of 1, so looking the key up replaces a search for similar items.
    Deliverables are compared by what they follow from: the words, the type, the vocabulary and
    people's amendments. The list in the brief would not do, as a comma or a "please" can sway it.
    """
    if item.kind != "request" or item.source.partition(":")[0] != SOURCE:
        return None
    version = brief and briefs.latest(context.store, item.id)
    amended = brief and version and [version.edits, [each.answer for each in brief.answers]]
    # Whether there is a coverage step depends on that list too, so its setting stands in for it.
    graphs = context.graphs
    steps = [
        [vars(step), step.name in plan.start]
        for step in plan.steps.values()
        if step.kind != "coverage"
    ]
    worked = [plan.graph, steps, plan.rounds, str(plan.threshold), graphs.covers(plan.graph)]
    facts = [item.type, graphs.vocabulary, amended, worked, context.roles.fingerprint(plan.roles)]
    return _stem(text.body, text.fields) + digest(json.dumps(facts).encode())


def earlier_item(context: WorkContext, request: Record) -> Item | None:
    """The latest request in the same words that left a reusable result."""
    found = receipts.recallable(context.store, _stem(request.body, request.fields), limit=1)
    return context.items.get(found[0].item_id) if found else None


def _stem(words: str, fields: Mapping[str, str]) -> str:
    """The start of a key: the request's words, its domain, constraints and requirements."""
    extras = {
        name: sorted(map(normalise_request, value.splitlines())) for name, value in fields.items()
    }
    return digest(json.dumps([normalise_request(words), extras], sort_keys=True).encode())


def find(context: WorkContext, recall_key: str, plan: Plan) -> Receipt | None:
    """An earlier receipt that was itself signed for this key, verifies, and has not expired."""
    if context.graphs.repository(plan):
        return None
    now = datetime.now(UTC)
    oldest = clock.stamp(now - timedelta(days=context.config.work.recall_days))
    for signed in receipts.recallable(context.store, recall_key):
        checked = receipting.check(context.store, context.completion.keys, signed)
        if checked.problems or not (found := checked.receipt) or found.recall_key != recall_key:
            continue
        if found.completed_at > oldest and (found.expires_at or "") > clock.stamp(now):
            return found
    return None


def suggestions(context: WorkContext, item: Item, limit: int = 3) -> list[NearMiss]:
    """Completed items that resemble this one, each with why its result was not simply reused."""
    done = [hit.id for hit in context.memory.related(item.id, 20, ["item"]) if hit.status == "done"]
    signed = {number: receipts.latest(context.store, number) for number in done}
    earlier = {number: receipting.read(each) for number, each in signed.items() if each}
    candidates = {n: each for n, each in earlier.items() if each and not each.recalled_from}
    if not candidates:
        return []
    words = texts.get_many(context.store, [item.id, *candidates])
    own, *others = (_wording(words[number]) for number in (item.id, *candidates))
    found = [
        NearMiss(number, words[number].title, round(float(score), 3), _why_not(own, other, receipt))
        for (number, receipt), other, score in zip(
            candidates.items(), others, _similarities(context, own, others), strict=True
        )
        if score >= CLOSE
    ]
    return sorted(found, key=lambda each: (-each.similarity, -each.item))[:limit]


def _wording(text: Text) -> list[str]:
    return normalise_request(
        text.body if text.kind == "request" and text.body else f"{text.title} {text.body}"
    )


def _similarities(context: WorkContext, own: list[str], others: list[list[str]]) -> list[float]:
    from rapidfuzz.distance import Indel

    own, others = own[:LONGEST_COMPARED], [each[:LONGEST_COMPARED] for each in others]
    shared = [Indel.normalized_similarity(own, other) for other in others]
    vectors = context.embedder.encode([" ".join(words) for words in (own, *others)])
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
