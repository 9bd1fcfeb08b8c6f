"""Finds the stored files that hold a purged item.

A record that arrives again unchanged leaves no link to the file that repeated it, so the files
that could have done so are read again.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from triagedesk.core.base.errors import InputError
from triagedesk.core.base.progress import Progress
from triagedesk.core.intake import identity, originals
from triagedesk.core.intake.originals import Options
from triagedesk.core.readers.formats import read_file
from triagedesk.storage import files, identities, purges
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
    arrived = [each for each in identities.of_item(store, item.id) if each.digest]
    known = purges.files_of(store, item.id)
    bars: list[Bar] = [("record", each.digest) for each in arrived]
    if item.kind != "alert":  # which must still be heard when it fires anew
        bars += [("key", each.key) for each in arrived]
        bars += [("key", file.last_key) for file in known if file.last_key and _alone(file)]
    purges.bar(store, item.id, bars)
    purges.taint(store, (file.digest for file in known))
    return [Path(file.path) for file in known]


def search(store: Store, progress: Progress | None) -> list[Path]:
    """Taints every stored file that holds a barred record, and bars each version that it finds."""
    stored, found = purges.stored_files(store), []
    tainted = purges.tainted(store)
    with tempfile.TemporaryDirectory(prefix="triagedesk-") as scratch:
        for done, file in enumerate(stored, 1):
            suspect = file.digest in tainted or _may_hold(store, file)
            held = purges.barring(store, _names(store, file, Path(scratch))) if suspect else {}
            if held or file.digest in tainted:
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
    lines = [line.strip() for line in (text.title, *text.body.splitlines())]
    return [line.encode() for line in lines if len(line) >= _TELLING][:_MOST_LINES]


def _alone(file: File) -> bool:
    return file.status == "read" and file.records == 1


def _may_hold(store: Store, file: File) -> bool:
    """Not a file whose one record still leads to an item, since a purge removes identities."""
    return not (_alone(file) and file.last_key and identities.lookup(store, [file.last_key]))


def _names(store: Store, file: File, scratch: Path) -> Iterator[tuple[str, str]]:
    options = Options.of(file)
    with suppress(InputError), originals.restored(store, file, scratch) as path:
        records = read_file(path, options.columns)
        with suppress(Exception):  # intake has already told of what this file's reader raises
            for arrival in identity.keyed(records, file.source or "", options.source, file):
                yield arrival.key, arrival.digest
