"""A purge may star out words in another item's evidence. Its user signs for exactly that change."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from triagedesk.storage import events, rewording
from triagedesk.storage.driver import Store
from triagedesk.storage.evidence import digest

if TYPE_CHECKING:
    from triagedesk.core.work.proof.keys import Keys

_PURPOSE = "starring"


def statement(keys: Keys, item_id: int, hashes: list[tuple[str, str]]) -> dict[str, Any]:
    """The data of the event. Each pair is the hash of some bytes before, and after."""
    signature = keys.sign(_PURPOSE, json.dumps([item_id, hashes]).encode())
    return {"hashes": hashes, "signer": keys.user, "key": keys.public, "signature": signature}


class Starring:
    """What the signed statements about one item's evidence account for."""

    def __init__(self, store: Store, keys: Keys, item_id: int) -> None:
        self._store, self._keys, self._item_id = store, keys, item_id
        self.by: set[str] = set()
        """Who signed the statements that were needed."""

    def matches(self, data: bytes, hashed: str) -> bool:
        """Whether these are the bytes with that hash, as they were or as purges left them."""
        if (now := digest(data)) == hashed:
            return True
        signers = set()
        for event in events.of_item(self._store, self._item_id):
            is_signed = event.kind == rewording.STARRED and self._is_signed(event.data)
            if is_signed and (after := dict(event.data["hashes"]).get(hashed)):
                hashed = after
                signers.add(event.data["signer"])
        if now == hashed:
            self.by |= signers
        return now == hashed

    def _is_signed(self, said: dict[str, Any]) -> bool:
        data = json.dumps([self._item_id, said.get("hashes")]).encode()
        signature, signer, key = (str(said.get(each)) for each in ("signature", "signer", "key"))
        return not self._keys.problem(_PURPOSE, data, signature, signer, key)
