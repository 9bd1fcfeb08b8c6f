"""Finds the stored files that hold a purged item, or a credential.

A record that arrives again unchanged leaves no link to the file that repeated it, so the files
that could have done so are read again.
"""

import html
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import file_digest
from itertools import product
from pathlib import Path

from triagedesk.core.base.progress import Progress
from triagedesk.core.intake import arrivals, bars, originals
from triagedesk.core.intake.arrivals import Arrival
from triagedesk.core.intake.originals import Options
from triagedesk.core.readers.screening import may_hold_credential
from triagedesk.storage import events, files, identities, messages, purges, secrets, texts
from triagedesk.storage import originals as stored_bytes
from triagedesk.storage.driver import Store
from triagedesk.storage.files import File
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message
from triagedesk.storage.purges import Bar
from triagedesk.storage.texts import Text

_TELLING = 12
"""The fewest characters in a line by which a file that cannot be parsed is known to hold it."""
_MOST_LINES = 50


def bar(store: Store, item: Item) -> list[File]:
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
    return known


def search(store: Store, wanted: set[bytes] | None, progress: Progress | None) -> list[File]:
    """Taints every stored file that holds a barred record, and bars each version that it finds.

    One that can no longer be read goes by the `wanted` signs, and goes if a kill has lost those.
    """
    stored, found = purges.stored_files(store), []
    tainted = purges.tainted(store)
    for done, file in enumerate(stored, 1):
        suspect = file.digest in tainted or _may_hold(store, file)
        held, quotes = {}, False
        for each in _arrivals(store, file) if suspect else ():
            if each is None:
                quotes = quotes or wanted is None or _has_any(store, file.digest, wanted)
                continue
            if item_id := purges.barring(store, bars.against(each)):
                held[each.key, each.digest] = item_id
            said = (bars.of_message(each.text, one) for one in each.record.messages or ())
            quotes = quotes or any(purges.barring(store, marks) for marks in said)
        if held or quotes or file.digest in tainted:
            found.append(file)
            with store.write():
                purges.taint(store, [file.digest])
                for (_, digest), item_id in held.items():
                    purges.bar(store, item_id, [("record", digest)])
                if file.status == "read" and file.records <= max(len(held), 1):
                    purges.unname(store, file.digest)
        if progress:
            progress(done, len(stored))
    return found


def split_off_since(store: Store) -> Iterator[list[Message]]:
    """Item by item, the messages of a restored backup that were later split off and purged."""
    for item_id in messages.holders(store):
        said = [each for each in messages.of_ticket(store, item_id) if each.item_id == item_id]
        tickets = texts.get_many(store, {each.ticket_id for each in said})
        if barred := [
            each
            for each in said
            if purges.barring(store, bars.of_message(tickets[each.ticket_id], each)) == purges.GONE
        ]:
            yield barred


def with_credentials(store: Store, known: Collection[str]) -> set[str]:
    """The digests of the stored files that hold one, or may."""
    holders = secrets.every_holder(store)
    found = {file.digest for item_id in holders for file in purges.files_of(store, item_id)}
    for digest in set(stored_bytes.digests(store)) - found:
        if may_hold_credential(stored_bytes.read(store, digest), known):
            found.add(digest)
    # Only a reader sees that a column's heading is the label of a cell.
    for file in purges.stored_files(store) if holders else ():
        if file.digest not in found and any(e and e.credentials for e in _arrivals(store, file)):
            found.add(file.digest)
    return found


def signs(doomed: Iterable[Text], credentials: Iterable[str]) -> set[bytes]:
    """Their credentials and lines, in each way that an unreadable file may spell them."""
    lines = [*credentials, *(line for text in doomed for line in _telling_lines(text))]
    spelt = {each for line in lines for each in (line, *_escaped(line))}
    encodings = ("utf-8", "utf-16-le", "cp1252")
    return {each.encode(encoding, "replace") for each in spelt for encoding in encodings}


def _escaped(line: str) -> tuple[str, ...]:
    in_json = (json.dumps(line, ensure_ascii=plain)[1:-1] for plain in (True, False))
    return *in_json, line.replace('"', '""'), html.escape(line, quote=False)


def _telling_lines(text: Text) -> list[str]:
    pieces = re.split(r"\n|\[redacted [^]]*\]", f"{text.title}\n{text.body}\n{text.replies}")
    return [line for line in map(str.strip, pieces) if len(line) >= _TELLING][:_MOST_LINES]


def unread(store: Store, wanted: set[bytes]) -> list[str]:
    """The digests of files that could not be read to their end, and have one of these signs.

    Those that nobody can retry are among them, whatever they have: what was dismissed or corrected,
    and what a killed `add` had stored before it could list it.
    """

    def is_abandoned(digest: str) -> bool:
        return all(each.status == "superseded" for each in files.copies(store, digest))

    digests = purges.unread_digests(store)
    return [each for each in digests if is_abandoned(each) or _has_any(store, each, wanted)]


def _has_any(store: Store, digest: str, wanted: set[bytes]) -> bool:
    data = b"".join(stored_bytes.read(store, digest))
    return any(sign in data for sign in wanted)


def among(paths: Iterable[Path], wanted: set[bytes]) -> Iterator[Path]:
    for path in paths:
        with suppress(OSError):
            data = path.read_bytes()
            if any(sign in data for sign in wanted):
                yield path


def on_disk(held: Sequence[File], folders: Iterable[Path]) -> Iterator[Path]:
    """Where these files came from, and any in the folders with the same bytes, by whatever name."""
    yield from (Path(file.path) for file in held)
    sizes, digests = {file.size for file in held}, {file.digest for file in held}
    for path in (path for folder in folders for path in folder.rglob("*")):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size in sizes:
                with path.open("rb") as stream:
                    if file_digest(stream, "sha256").hexdigest() in digests:
                        yield path


def _alone(file: File) -> bool:
    return file.status == "read" and file.records == 1


def _may_hold(store: Store, file: File) -> bool:
    """Not a file whose one record can only be an item that is still here, and whole."""
    key = file.last_key if _alone(file) else None
    if not key or key.startswith(arrivals.INFERRED):
        return True
    names = identities.lookup(store, [key]).get(key)
    return not names or events.has(store, names[0].item_id, "split off")


def _arrivals(store: Store, file: File) -> Iterator[Arrival | None]:
    """Then None, if a file that an earlier version read whole is now refused in part."""
    try:
        records = originals.records(store, file)
        yield from arrivals.keyed(records, file.source or "", Options.of(file).source, file)
    except Exception:
        if file.status == "read":  # intake has already told of any other
            yield None
