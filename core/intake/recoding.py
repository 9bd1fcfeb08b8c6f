"""A file that is added again in another encoding corrects the items that it gave."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from triagedesk.core.base.errors import InputError
from triagedesk.core.intake import originals
from triagedesk.core.intake.arrivals import Arrival, keyed
from triagedesk.core.intake.originals import Options
from triagedesk.storage import files
from triagedesk.storage.driver import Store
from triagedesk.storage.files import File
from triagedesk.storage.purges import NAMELESS


def misread(store: Store, file: File) -> File | None:
    """The last reading of the same bytes, if that was in another encoding."""
    copies = (each for each in files.copies(store, file.digest) if each.records)
    if last := next((each for each in copies if not file.id or (each.id or 0) < file.id), None):
        then, now = Options.of(last).columns, Options.of(file).columns
        if then.encoding != now.encoding and then.records == now.records:
            # A purge may have taken its name, which tells its format.
            return replace(last, path=file.path) if last.path == NAMELESS else last
    return None


def correcting(store: Store, earlier: File, arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
    """Garbled text is nothing like the true one, so records are paired by their places."""
    olds = _as_read(store, earlier)
    old = next(olds, None)
    for arrival in arrivals:
        # A member of an archive may have failed then, and given nothing.
        if old and old.record.section == arrival.record.section:
            if (old.digest, old.text) != (arrival.digest, arrival.text):
                arrival.replaces, arrival.misread = old.key, old
                arrival.record.stated |= old.record.stated  # so that garbled field names go
            old = next(olds, None)
        yield arrival


def _as_read(store: Store, file: File) -> Iterator[Arrival]:
    with suppress(InputError):  # it failed at the same place then
        records = originals.records(store, file)
        yield from keyed(records, file.source or "", Options.of(file).source, file)
