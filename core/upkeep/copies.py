"""Finds the stored files that hold a purged item.

A record that arrives again unchanged leaves no link to the file that repeated it, so the files
that could have done so are read again.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

from triagedesk.core.base.errors import InputError
from triagedesk.core.base.progress import Progress
from triagedesk.core.intake import arrivals, bars, originals
from triagedesk.core.intake.arrivals import Arrival
from triagedesk.core.intake.originals import Options
from triagedesk.core.readers.formats import read_file
from triagedesk.storage import events, files, identities, messages, purges, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.files import File
from triagedesk.storage.items import Item
from triagedesk.storage.purges import Bar
from triagedesk.storage.texts import Text

_TELLING = 12
"""The fewest characters in a line by which a file that cannot be parsed is known to hold it."""
_MOST_LINES = 50


def bar(store: Store, item: Item) -> list[Path]:
    """Inside a transaction: bars the item's records, and gives the files known to hold them."""
    arrived = [each for each in identities.of_items(store, [item.id]) if each.digest]
    known = purges.files_of(store, item.id)
    found: list[Bar] = [("record", each.digest) for each in arrived]
    said = [each for each in messages.of_ticket(store, item.id) if each.item_id == item.id]
    tickets = texts.get_many(store, {item.id, *(each.ticket_id for each in said)})
    found += (mark for each in said for mark in bars.of_message(tickets[each.ticket_id], each))
    if item.kind != "alert":  # which must still be heard when it fires anew
        keys = {each.key for each in arrived}
        keys |= {file.last_key for file in known if file.last_key and _alone(file)}
        text, earlier = tickets[item.id], texts.revisions(store, item.id)
        versions = [text, *(replace(text, title=each.title, body=each.body) for each in earlier)]
        for key, version in product((key for key in keys if not key.startswith("was:")), versions):
            found += bars.of_version(key, version, item.dated)
    purges.bar(store, item.id, found)
    purges.taint(store, (file.digest for file in known))
    return [Path(file.path) for file in known]


def search(store: Store, progress: Progress | None) -> list[Path]:
    """Taints every stored file that holds a barred record, and bars each version that it finds."""
    stored, found = purges.stored_files(store), []
    tainted = purges.tainted(store)
    with tempfile.TemporaryDirectory(prefix="triagedesk-") as scratch:
        for done, file in enumerate(stored, 1):
            suspect = file.digest in tainted or _may_hold(store, file)
            held, quotes = {}, False
            for each in _arrivals(store, file, Path(scratch)) if suspect else ():
                if item_id := purges.barring(store, bars.against(each)):
                    held[each.key, each.digest] = item_id
                said = (bars.of_message(each.text, one) for one in each.record.messages or ())
                quotes = quotes or any(purges.barring(store, marks) for marks in said)
            if held or quotes or file.digest in tainted:
                found.append(Path(file.path))
                with store.write():
                    purges.taint(store, [file.digest])
                    for (_, digest), item_id in held.items():
                        purges.bar(store, item_id, [("record", digest)])
                    if file.status == "read" and file.records <= max(len(held), 1):
                        purges.unname(store, file.digest)
            if progress:
                progress(done, len(stored))
    return found


def unread(store: Store, doomed: Iterable[Text]) -> list[str]:
    """The digests of files that could not be read to their end, and have a line of these texts."""
    lines = [line for text in doomed for line in _telling_lines(text)]
    found = []
    for digest in purges.unread_digests(store) if lines else ():
        data = b"".join(files.original(store, digest))
        if any(line in data for line in lines):
            found.append(digest)
    return found


def _telling_lines(text: Text) -> list[bytes]:
    lines = [line.strip() for line in f"{text.title}\n{text.body}\n{text.replies}".splitlines()]
    return [line.encode() for line in lines if len(line) >= _TELLING][:_MOST_LINES]


def _alone(file: File) -> bool:
    return file.status == "read" and file.records == 1


def _may_hold(store: Store, file: File) -> bool:
    """Not a file whose one record can only be an item that is still here, and whole."""
    key = file.last_key if _alone(file) else None
    if not key or key.startswith(arrivals.INFERRED):
        return True
    names = identities.lookup(store, [key]).get(key)
    return not names or events.has(store, names[0].item_id, "split off")


def _arrivals(store: Store, file: File, scratch: Path) -> Iterator[Arrival]:
    options = Options.of(file)
    with suppress(InputError), originals.restored(store, file, scratch) as path:
        records = read_file(path, options.columns)
        with suppress(Exception):  # intake has already told of what this file's reader raises
            yield from arrivals.keyed(records, file.source or "", options.source, file)
