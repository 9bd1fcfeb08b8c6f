"""One run of intake: stores files, reads them, and passes their records to the feed."""

import errno
import hashlib
import logging
import os
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from triagedesk.core.base import credentials
from triagedesk.core.base.credentials import redact
from triagedesk.core.base.errors import DeskError, InputError, StorageError
from triagedesk.core.base.text import one_line, storable
from triagedesk.core.intake import comparing, originals, recoding
from triagedesk.core.intake.arrivals import NOTES, Arrival, keyed
from triagedesk.core.intake.comparing import Agreement
from triagedesk.core.intake.feed import Feed
from triagedesk.core.intake.originals import Options
from triagedesk.core.intake.sources import source_of
from triagedesk.core.intake.tally import Failure, Tally
from triagedesk.core.readers import limits
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock, files, identities, items, texts
from triagedesk.storage import originals as stored
from triagedesk.storage.driver import Store
from triagedesk.storage.files import File

log = logging.getLogger(__name__)
_REMINDERS = timedelta(days=1)
"""A sender repeats an alert that is still firing at least this often."""
_IN_SIGHT = 200
"""Records that are read before the first of them is placed."""
_SMALL_FILES = 200


class Import:
    def __init__(self, store: Store, inbox: Path, feed: Feed) -> None:
        self._store, self._inbox, self._feed = store, inbox, feed
        self._again = self._has_read = False
        self._delivered: set[str] = set()

    @property
    def tally(self) -> Tally:
        return self._feed.tally

    def add(self, paths: Iterable[Path], options: Options, again: bool = False) -> None:
        """Small files are stored many to a transaction, since a commit costs more than they do."""
        self._again = again
        small: list[tuple[File, bytes]] = []
        for path in paths:
            file = self._file(str(path), options)
            try:
                if path.exists() and not path.is_file():
                    raise InputError("it is not a regular file")
                limits.check_size(path)
                with path.open("rb") as stream:
                    start = stream.read(originals.PART // 16)
                    if more := stream.read(1):
                        credentials.prepare()
                        self._add_small(small)
                        self._add_stream(file, start + more, stream)
                    else:
                        small.append((file, start))
            except (OSError, InputError) as error:
                self._refuse(file, error)
            if len(small) == _SMALL_FILES:
                self._add_small(small)
        self._add_small(small)

    def add_stream(self, name: str, stream: BinaryIO, options: Options, again: bool) -> None:
        file, self._again = self._file(name, options), again
        try:
            self._add_stream(file, b"", stream)
        except InputError as error:
            self._refuse(file, error)

    def read(self, file: File) -> None:
        """Reads a stored file. If it fails part of the way, the records so far are kept."""
        file.status, file.error, file.records = "read", None, 0
        self._feed.expect(file)
        guesses: list[str] = []
        try:
            for arrival in self._arrivals_in(file, guesses):
                file.records, file.last_key = file.records + 1, arrival.key
                self._feed.queue(arrival)
        except _Unreadable as unreadable:
            self._fail(file, unreadable.error)
        except InputError as error:
            self._fail(file, error)
        for guess in guesses:
            self.tally.guesses.append(said := one_line(f"{file.path}: {guess}"))
            log.warning("%s", said)
        self._feed.finish(file)

    def _file(self, path: str, options: Options) -> File:
        actor = self._store.actor
        return File(None, storable(path), "", 0, options.encoded, actor=actor, at=clock.now())

    def _add_small(self, small: list[tuple[File, bytes]]) -> None:
        for file, data in small:
            file.digest, file.size = hashlib.sha256(data).hexdigest(), len(data)
        fresh = [(file, stored.packed(data)) for file, data in small if self._is_new(file)]
        small.clear()
        if fresh:
            with self._store.write():
                for file, chunk in fresh:
                    stored.put(self._store, file.digest, 0, [chunk])
                    self._register(file)
        for file, _ in fresh:
            self.read(file)

    def _add_stream(self, file: File, start: bytes, rest: BinaryIO) -> None:
        with tempfile.TemporaryFile() as copy:
            digest = hashlib.sha256()
            for part in chain([start], iter(lambda: rest.read(originals.PART), b"")):
                file.size += copy.write(part)
                digest.update(part)
                limits.FILE.check(file.size)
            file.digest = digest.hexdigest()
            if not self._is_new(file):
                return
            self._feed.expect(file)
            originals.keep(self._store, file.digest, copy)
        with self._store.write():
            self._register(file)
        self.read(file)

    def _is_new(self, file: File) -> bool:
        """Known bytes are read again where a source may have gone back to what they say."""
        copies = [each for each in files.copies(self._store, file.digest) if each.status == "read"]
        copy = next((each for each in copies if each.options == file.options), None)
        if copy and Options.of(file).columns.encoding and recoding.misread(self._store, file):
            copy = None
        if copy and Options.of(file).teaching is None:
            versions = files.versions(self._store, file.path)
            if versions:
                is_known = versions[0].digest == file.digest and not self._again
            else:
                is_known = _was_renamed(copy, file)
            is_known |= copy.id == files.latest_id(self._store) and not self._has_read
            if is_known and not self._may_be_sent_again(copy, file):
                self.tally.unchanged += copy.records
                if not versions and file.path.startswith("/") and not os.path.lexists(copy.path):
                    # Whatever is written to the new name next continues it.
                    self._feed.finish(replace(copy, id=None, path=file.path))
                return False
        self._has_read = True
        if self._is_delivery(file, copies):
            self._delivered.add(file.path)
        return True

    def _is_delivery(self, file: File, copies: Sequence[File]) -> bool:
        """A sender pipes, rewrites its one file, or gives each a new name in the inbox.

        Copying or restoring a file makes it look new too, so its time is no evidence.
        """
        path = Path(file.path)
        if not path.is_absolute():
            return True
        if versions := files.versions(self._store, file.path):
            return versions[0].digest != file.digest
        if any(Path(each.path).name == path.name for each in copies):
            return False
        is_old = bool(copies) and copies[0].at < clock.after(-_REMINDERS)
        return path.is_relative_to(self._inbox) and not is_old

    def _may_be_sent_again(self, copy: File, file: File) -> bool:
        """An alarm can come twice in the same bytes. Its taker tells whether it has."""
        key = copy.last_key or ""
        if not (self._again or file.path.startswith("/")):
            return False  # a poll, which says the same for as long as nothing changes
        if key.startswith("alert:"):
            return _written(file) > clock.moment(copy.at).timestamp() or clock.is_ahead(copy.at)
        names = identities.lookup(self._store, [key]).get(key, []) if copy.records == 1 else []
        held = items.get_many(self._store, (each.item_id for each in names[:1]))
        return any(i.kind in NOTES and i.closed and _written(file) > i.entered_at for i in held)

    def _register(self, file: File) -> None:
        """Another attempt at the version last seen at a path continues that one's record."""
        latest = next(iter(files.versions(self._store, file.path)), None)
        if latest and (latest.digest, latest.options) == (file.digest, file.options):
            file.id = latest.id
        else:
            files.insert(self._store, file)

    def _arrivals_in(self, file: File, guesses: list[str]) -> Iterator[Arrival]:
        options = Options.of(file)
        records = _guarded(lambda: originals.records(self._store, file, guesses))
        head: list[Record] = []
        failure: list[_Unreadable] = []
        try:
            head.extend(islice(records, _IN_SIGHT))
        except _Unreadable as unreadable:
            failure.append(unreadable)
        bare_ids = {each.external_id for each in head if each.external_id and not each.source}
        if self._feed.has_unwritten(bare_ids):
            self._feed.flush()  # the files before it may tell which source this one is
        misread = recoding.misread(self._store, file)
        known = options.source or (misread and misread.source)
        file.source = known or source_of(self._store, Path(file.path), self._inbox, head)
        position, key = self._predecessor(file, head)
        arrivals = keyed(chain(head, records), file.source, options.source, file)
        if misread:
            arrivals = recoding.correcting(self._store, misread, arrivals)
        written = _written(file)
        for number, arrival in enumerate(_read_ahead(arrivals), 1):
            # What a growing file held before was not sent again.
            arrival.sent_at = 0 if number <= position and len(head) > 1 else written
            arrival.delivered = file.path in self._delivered
            if len(head) == 1:
                arrival.whole_file, arrival.text.file_name = True, redact(Path(file.path).name)
            # An id that was cut short can be that of an earlier row, which keeps its item.
            if key and number == position <= arrival.siblings.keys.get(key, (position, 0))[0]:
                arrival.replaces = arrival.replaces or key
            arrival.label = options.label_of(arrival.record)
            if arrival.label or options.teaching is None:
                yield arrival
        if failure:
            raise failure[0]

    def _predecessor(self, file: File, head: Sequence[Record]) -> tuple[int, str | None]:
        """Which record continues the last one of the file's earlier version, and that one's key."""
        versions = files.versions(self._store, file.path) if file.path.startswith("/") else []
        earlier = next((each for each in versions if each.id != file.id and each.last_key), None)
        if earlier is None or earlier.last_key is None:
            return 0, None
        if originals.grew_from(self._store, file, earlier):
            return earlier.records, earlier.last_key
        if earlier.records == len(head) == 1 and earlier.last_key.startswith("text:"):
            known = identities.lookup(self._store, [earlier.last_key]).get(earlier.last_key, [])
            for old in texts.get_many(self._store, (each.item_id for each in known[:1])).values():
                new = head[0]
                alike = comparing.of_texts(f"{old.title}\n{old.body}", f"{new.title}\n{new.body}")
                if alike >= Agreement.PARTLY or (old.title == new.title and old.kind != "mail"):
                    return 1, earlier.last_key
        return 0, None

    def _refuse(self, file: File, error: Exception) -> None:
        """Records a file whose bytes could not be stored, unless the fault is the disk's."""
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise StorageError(
                f"{tempfile.gettempdir()}: {error.strerror}; free some space and run this again"
            ) from error
        self._fail(file, error)
        if not isinstance(error, FileNotFoundError):
            with self._store.write():
                self._register(file)
                files.finish(self._store, file)

    def _fail(self, file: File, error: Exception) -> None:
        if isinstance(error, OSError) and error.strerror:
            cause = error.strerror
        elif isinstance(error, DeskError):
            cause = str(error).removeprefix(f"{Path(file.path).name}: ")
        else:
            cause = f"it could not be read ({type(error).__name__}: {error})"
        file.status, file.error = "failed", redact(storable(cause))
        self.tally.failures.append(Failure(file.path, file.error))


def _read_ahead(arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
    """So that each row is placed knowing of those that follow it."""
    ahead: deque[Arrival] = deque()
    try:
        for arrival in arrivals:
            ahead.append(arrival)
            if len(ahead) > _IN_SIGHT or arrival.record.kind == "mail":
                yield ahead.popleft()
    except _Unreadable:
        yield from ahead
        raise
    yield from ahead


def _written(file: File) -> float:
    """What comes through a pipe was written just now."""
    now = time.time()
    with suppress(OSError):
        return min(Path(file.path).stat().st_mtime, now) if file.path.startswith("/") else now
    return 0


def _was_renamed(copy: File, file: File) -> bool:
    """It is gone from where it was read, and has not been written since."""
    if not file.path.startswith("/") or os.path.lexists(copy.path):
        return False
    with suppress(OSError):
        return Path(file.path).stat().st_mtime < clock.moment(copy.at).timestamp()
    return False


class _Unreadable(Exception):
    def __init__(self, error: Exception) -> None:
        self.error = error


def _guarded(read: Callable[[], Iterable[Record]]) -> Iterator[Record]:
    """Whatever a format's library raises fails its file, and nothing else does."""
    try:
        yield from read()
    except (StorageError, OSError):  # in making the copy that is read, so the fault is the disk's
        raise
    except Exception as error:
        raise _Unreadable(error) from error
