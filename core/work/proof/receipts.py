"""What a receipt says, and the check that it and all that it cites are as they were signed."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from triagedesk.core.items.lifecycle import REROUTED, ROUTE
from triagedesk.core.work.proof.starring import Starring
from triagedesk.storage import events, evidence, items, receipts, runs, tasks, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.evidence import Evidence, digest
from triagedesk.storage.item import Item
from triagedesk.storage.receipts import Signed

if TYPE_CHECKING:
    from triagedesk.core.work.proof.keys import Keys


@dataclass
class Receipt:
    """The signed body. It names the item's text and the brief only by their hashes."""

    item: int
    revision: int
    text: str
    signer: str
    key: str
    completed_at: str
    evidence: list[dict[str, Any]]
    """Each with its id, item, step, role, verdict, actor and hash."""
    approved_by: str | None = None
    run: int | None = None
    brief: str | None = None
    votes: list[dict[str, Any]] = field(default_factory=list)
    commit: str | None = None
    graph: str | None = None
    duration_ms: int = 0
    recall_key: str | None = None
    """Set only if the result may be reused."""
    expires_at: str | None = None
    recalled_from: int | None = None
    type: str | None = None
    """This and the fields below are missing from the receipts of version 0.1.0."""
    owner: str | None = None
    risk: str | None = None
    checked_by: list[str] | None = None
    """The roles that passed the finished work. None where a person simply closed the item."""
    not_checked: list[str] | None = None

    def encoded(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))


@dataclass(frozen=True, slots=True)
class Checked:
    signed: Signed
    receipt: Receipt | None
    """None if it cannot even be read."""
    problems: list[str]
    since: list[str] = field(default_factory=list)
    """How the item has changed, on the record, since it was signed."""

    def to_json(self) -> dict[str, Any]:
        said = vars(self.receipt) if self.receipt else {}
        verdict = {"verified": not self.problems, "problems": self.problems, "since": self.since}
        return {**said, "body": self.signed.body, "signature": self.signed.signature, **verdict}


def citation(each: Evidence) -> dict[str, Any]:
    names = ("id", "item_id", "step", "role", "verdict", "actor", "hash")
    return {name: getattr(each, name) for name in names}


def text_hash(store: Store, item_id: int) -> str:
    text = texts.get_many(store, [item_id]).get(item_id)
    return digest(json.dumps([text.title, text.body] if text else None).encode())


def read(signed: Signed) -> Receipt | None:
    try:
        return Receipt(**json.loads(signed.body))
    except (TypeError, ValueError):
        return None


def check(store: Store, keys: Keys, signed: Signed) -> Checked:
    name = f"item {signed.item_id}"
    if not (receipt := read(signed)):
        return Checked(signed, None, [f"{name}: its receipt was altered and cannot be read"])
    since: list[str] = []
    body, signature = signed.body.encode(), signed.signature
    if problem := keys.problem("receipt", body, signature, receipt.signer, receipt.key):
        found = [f"its receipt {problem}"]
    elif receipt.item != signed.item_id:
        found = [f"its receipt was signed for item {receipt.item}"]
    elif not (item := items.get(store, receipt.item)):
        found = ["it has a receipt, but the item itself was removed"]
    else:
        found = list(_citation_problems(store, keys, receipt, since))
        if not events.has(store, item.id, "purge"):
            differences = [*_text(store, item, receipt), *_route(store, item, signed, receipt)]
            since += [what for what, on_record in differences if on_record]
            found += (what for what, on_record in differences if not on_record)
            found += _run_problems(store, receipt)
    return Checked(signed, receipt, [f"{name}: {problem}" for problem in found], since)


def _text(store: Store, item: Item, receipt: Receipt) -> Iterator[tuple[str, bool]]:
    if text_hash(store, item.id) == receipt.text:
        return
    if item.revision == receipt.revision:
        yield "its title or body was altered", False
    else:
        yield "the text has changed since: this receipt is for an earlier revision", True


def _route(
    store: Store, item: Item, signed: Signed, receipt: Receipt
) -> Iterator[tuple[str, bool]]:
    """Each difference from what was signed, and whether the event chain accounts for it."""
    differing = [
        name for name in ROUTE if getattr(receipt, name) not in (None, getattr(item, name))
    ]
    stands = item.state == "completed" and item.gate is None
    if signed.withdrawn or (stands and not differing) or receipts.latest(store, item.id) != signed:
        return
    history = events.of_item(store, item.id)
    if not stands:
        moves = [each.data.get("to") for each in history if each.kind == "transition"]
        if moves[-1:] == ["completed"] != [item.state]:
            yield "its state was altered; the receipt says completed", False
        return
    recorded = next((each.data for each in reversed(history) if each.kind == REROUTED), {})
    for name in differing:
        then, now = getattr(receipt, name), getattr(item, name)
        if recorded.get(name) == now:
            yield f"its {name} has changed since, from {then} to {now}", True
        else:
            yield f"its {name} was altered; the receipt says {then}", False


def _run_problems(store: Store, receipt: Receipt) -> Iterator[str]:
    if receipt.run is None:
        return
    if not (run := runs.get(store, receipt.run)):
        yield f"its run {receipt.run} was removed"
        return
    if (run.brief and digest(run.brief.encode())) != receipt.brief:
        yield "its brief was altered"
    if run.commit_id != receipt.commit:
        yield f"its commit was altered; the receipt says {receipt.commit}"


def _citation_problems(
    store: Store, keys: Keys, receipt: Receipt, since: list[str]
) -> Iterator[str]:
    found = evidence.get_many(store, (cited["id"] for cited in receipt.evidence))
    by_id = {each.id: each for each in found}
    for cited in receipt.evidence:
        name, each = f"evidence {cited['id']} ({cited['role']})", by_id.get(cited["id"])
        starring = Starring(store, keys, cited["item_id"])
        if each is None:
            yield f"{name} was removed"
        elif each.record is None:
            if not events.has(store, cited["item_id"], "purge"):
                yield f"{name} was erased with no purge"
        elif (
            not starring.matches(each.record.encode(), cited["hash"]) or each.hash != cited["hash"]
        ):
            yield f"{name} was altered"
        else:
            altered = altered_parts(store, each, starring.matches)
            yield from (f"{what} of {name} was altered" for what in altered)
        since += (f"{who} starred out words of {name}" for who in sorted(starring.by))


def altered_parts(
    store: Store,
    each: Evidence,
    matches: Callable[[bytes, str], bool] = lambda data, hashed: digest(data) == hashed,
) -> Iterator[str]:
    """The output, diff and files that no longer have the hashes in its record."""
    if each.task_id and each.output_hash:
        printed, _ = tasks.output(store, each.task_id)
        if not matches(printed, each.output_hash):
            yield "the output"
    kept = [("the diff", each.diff_hash)]
    if not each.base:
        kept += [(f"the file {change.path}", change.digest) for change in each.files]
    for what, hashed in kept:
        if hashed and not matches(evidence.content(store, each.item_id, hashed) or b"", hashed):
            yield what
