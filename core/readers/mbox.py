"""A mailbox in one file, read a message at a time."""

import io
import logging
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import IO

from triagedesk.core.base.errors import InputError
from triagedesk.core.base.text import counted, one_line
from triagedesk.core.readers import limits, mail, mailboxes
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.read_errors import Faults, explained
from triagedesk.core.readers.records import Record

# Stricter than the `mailbox` module, which cuts a message at any line that begins "From ".
_SEPARATOR = re.compile(rb"From (?:\S+ .{0,80}\d\d?:\d\d.{0,40}\d{4}.{0,20}|- ?|)\r?\n")
_HEADER = re.compile(rb">?From |[!-9;-~]+:")
_ESCAPED = re.compile(rb">+From ")

log = logging.getLogger(__name__)


def read(file: Input) -> Iterator[Record]:
    faults, left_out = Faults("message"), 0
    for number, data in enumerate(_messages(file.rewound()), 1):
        if mailboxes.is_marked_out(data):
            left_out += 1
            continue
        try:
            with explained(f"message {number}"):
                yield mail.parse(data, file)
        except InputError as error:
            faults.add(error)
    if left_out:
        what = counted(left_out, "deleted, junk, draft or sent message")
        log.warning("%s: %s left out", one_line(file.name), what)
    faults.report()


def _messages(stream: IO[bytes]) -> Iterator[bytes]:
    message = bytearray()
    for line, following in pairwise(chain(_lines(stream), [b""])):
        separates = _SEPARATOR.fullmatch(line.removeprefix(b"\xef\xbb\xbf"))
        if not separates or (message and following and not _HEADER.match(following)):
            message += line[1:] if _ESCAPED.match(line) else line
            limits.DOCUMENT.check(len(message))
        elif message.strip():
            yield bytes(message)
            message.clear()
    if message.strip():
        yield bytes(message)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Old Mac programs end lines with CR alone. Elsewhere a lone CR is content, and is kept."""
    ending = None if b"\r" in stream.readline(limits.MB).rstrip() else "\n"
    stream.seek(0)
    text = io.TextIOWrapper(stream, "latin-1", newline=ending)
    try:
        while line := text.readline(limits.MB):
            yield line.encode("latin-1")
    finally:
        if not stream.closed:
            text.detach()
