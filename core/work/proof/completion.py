"""Closes items with evidence and a signed receipt, and checks receipts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from triagedesk.core.items.lifecycle import Changes
from triagedesk.core.work.proof import receipts as receipting
from triagedesk.core.work.proof.receipts import Checked, Receipt
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock, evidence, receipts
from triagedesk.storage.driver import Store
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.item import Item

if TYPE_CHECKING:
    from triagedesk.core.memory.observations import Observations
    from triagedesk.core.work.proof.keys import Keys


@dataclass
class Completion:
    _store: Store
    _workspace: Workspace
    _observations: Observations

    @cached_property
    def keys(self) -> Keys:
        from triagedesk.core.work.proof.keys import Keys

        return Keys(self._workspace.root)

    def prepare(self) -> None:
        """Loads or makes the signing key, which is too slow to do under the write lock."""
        _ = self.keys.public

    def close(self, changes: Changes, item: Item, note: str) -> None:
        """Completes an item on a person's word."""
        previous = evidence.last(self._store)
        noted = Evidence(item.id, item.owner, note, actor=self._store.actor, at=clock.now())
        noted.seal()
        evidence.add(self._store, noted)
        is_new = not _same_action(previous, noted) and self._observations.worth_keeping(
            note, item.title
        )
        observation = self._remember(item, noted) if is_new else None
        self.sign(self.draft(item, [noted]), observation)
        changes.close(item, "completed", None)

    def withdraw(self, item_id: int) -> None:
        """Takes back a `close`. The note and its receipt stay on record, marked as withdrawn."""
        if signed := receipts.latest(self._store, item_id):
            receipts.withdraw(self._store, signed.id)
            if receipt := receipting.read(signed):
                evidence.withdraw(self._store, (cited["id"] for cited in receipt.evidence))
            if signed.observation_id:
                self._observations.remove(signed.observation_id)

    def draft(self, item: Item, cited: Sequence[Evidence]) -> Receipt:
        return Receipt(
            item=item.id,
            revision=item.revision,
            text=receipting.text_hash(self._store, item.id),
            signer=self.keys.user,
            key=self.keys.public,
            completed_at=clock.now(),
            evidence=[receipting.citation(each) for each in cited],
            approved_by=item.approved_by,
            type=item.type,
            owner=item.owner,
            risk=item.risk,
        )

    def sign(self, receipt: Receipt, observation_id: int | None = None) -> None:
        body = receipt.encoded()
        signature = self.keys.sign("receipt", body.encode())
        receipts.add(self._store, receipt.item, body, signature, receipt.recall_key, observation_id)

    def receipt(self, item_id: int) -> Checked | None:
        """An item's latest receipt, checked now."""
        signed = receipts.latest(self._store, item_id)
        return receipting.check(self._store, self.keys, signed) if signed else None

    def verify(self) -> list[str]:
        """What has been altered under any receipt."""
        problems = [
            f"item {item_id}: it is completed, but its receipt is missing"
            for item_id in receipts.missing(self._store)
        ]
        for signed in receipts.stream(self._store):
            problems += receipting.check(self._store, self.keys, signed).problems
        return problems

    def _remember(self, item: Item, noted: Evidence) -> int:
        return self._observations.add(
            noted.summary,
            f"Closed #{item.id}: {item.title}",
            role=item.owner,
            category="decision",
            tags=[item.type],
            item_id=item.id,
            evidence_id=noted.id,
        ).id


def _same_action(previous: Evidence | None, noted: Evidence) -> bool:
    """One note that closes a thousand items is one observation, not a thousand."""
    if previous is None or previous.withdrawn or previous.item_id == noted.item_id:
        return False
    if (previous.summary, previous.actor) != (noted.summary, noted.actor):
        return False
    return (clock.moment(noted.at) - clock.moment(previous.at)).total_seconds() <= 2
