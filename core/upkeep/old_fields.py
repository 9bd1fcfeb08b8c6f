"""Format 10 kept a ticket's comments and its state only as fields. This brings them out."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.decisions.kinds import TRIAGING
from triagedesk.core.intake import arrivals, news, originals, threads
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.core.items.lifecycle import Changes, Lifecycle
from triagedesk.core.readers import comments, ids
from triagedesk.core.readers.dates import Dates
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock, decisions, files, identities, index, items, messages, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.identities import Identity
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message
from triagedesk.storage.texts import Text

_BATCH = 1000

Said = Mapping[tuple[str | None, str], list[Sequence[Message]]]
"""The comments of each ticket in a file that has this id and title."""


def convert(lifecycle: Lifecycle, interpreter: Interpreter, progress: Progress | None) -> None:
    store = lifecycle.store
    said_in = lru_cache(1)(partial(_read_again, store, progress))  # the items come file by file
    for batch in batches(items.unmigrated(store), _BATCH, progress):
        with lifecycle.changing() as changes:
            stored = texts.get_many(store, mine := items.take_unmigrated(store, batch))
            for item in items.get_many(store, mine):
                if _talk(text := stored[item.id]):
                    _converse(store, interpreter, item, text, said_in(item.file_id))
                _restate(store, interpreter, changes, item, text)


def _talk(text: Text) -> dict[str, str]:
    """The fields that hold its comments, and not just how many there are."""
    found = {name: value for name, value in text.fields.items() if comments.is_field(name)}
    return found if text.kind == "ticket" and not all(map(str.isdecimal, found.values())) else {}


def _read_again(store: Store, progress: Progress | None, file_id: int | None) -> Said:
    """The stored file still tells one comment from the next, and who wrote it when."""
    said: dict[tuple[str | None, str], list[Sequence[Message]]] = {}
    if file := files.get(store, file_id):
        with suppress(Exception):  # its bytes may be gone with a purge, or have a fault part way
            read = arrivals.keyed(originals.records(store, file), "", None, None)
            for done, each in enumerate(read, 1):
                if progress and done % _BATCH == 0:
                    progress(done, file.records)
                if each.record.messages:
                    named = each.text.external_id, each.text.title
                    said.setdefault(named, []).append(each.record.messages)
    return said


def _converse(store: Store, interpreter: Interpreter, item: Item, text: Text, said: Said) -> None:
    talk = _talk(text)
    kept = "".join("".join(talk.values()).split())
    lists = said.get((text.external_id, text.title), ())
    whole = (each for each in lists if all("".join(m.body.split()) in kept for m in each))
    found = max(whole, key=lambda each: sum(len(m.body) for m in each), default=None) or [
        message
        for name, value in talk.items()
        if comments.holds_words(name)
        for message in comments.in_cell(value, Dates())
    ]
    if found:
        received = clock.moment(item.received_at).timestamp()
        own = (interpreter.marked(each) for each in found if each.body != text.body)
        filed = (replace(m, item_id=item.id, ticket_id=item.id, received_at=received) for m in own)
        messages.put(store, filed)
        fields = {name: value for name, value in text.fields.items() if name not in talk}
        texts.put(store, {item.id: replace(text, fields=fields)})
        index.mark_stale(store, [item.id])


def _restate(
    store: Store, interpreter: Interpreter, changes: Changes, item: Item, text: Text
) -> None:
    dates = [each.updated_at for each in identities.of_items(store, [item.id]) if each.updated_at]
    keys = threads.subject_keys(text) if item.kind == "mail" else arrivals.hints(text, item.dated)
    sent = item.created_at if item.kind == "mail" else None
    identities.put(store, (Identity(key, item.id, "", sent) for key in keys))
    if item.kind == "ticket":
        item.history_until = min(max(dates, default=item.received_at), clock.now())
        ids.identify_by_url(seen := Record("", external_id=item.external_id), item.url or "")
        item.kind = seen.kind
    changes.set_upstream(item, interpreter.read(text, resolved=item.resolved))
    if item.closed or item.started or decisions.by_a_person(store, item.id, [*TRIAGING, "snooze"]):
        return
    if item.closed_upstream:
        news.close(store, changes, item, history=True)
    elif item.kind == "pull_request" and item.in_triage:
        changes.set_aside(item)
