"""The credentials that items are known to have, which need no label when they are said again."""

from collections.abc import Iterable

from triagedesk.core.base.credentials import Credential, is_distinctive
from triagedesk.storage import secrets
from triagedesk.storage.driver import Store


def of(store: Store, item_ids: Iterable[int]) -> dict[int, list[Credential]]:
    """With those of their duplicates. An item that has none is left out."""
    found: dict[int, list[Credential]] = {}
    for item_id, marker, value in secrets.with_duplicates(store, item_ids):
        if is_distinctive(value):
            found.setdefault(item_id, []).append(Credential.marked(marker, value))
    return found
