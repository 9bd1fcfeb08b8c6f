"""What a reader is given: named bytes, from a file, an attachment or an archive."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import IO

import chardet

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits
from triagedesk.core.readers.records import Columns

# What today's systems save. Each rarer candidate would cost accuracy on short files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1250", "cp1251", "cp1252"),
    *("cp1253", "cp1254", "cp1255", "cp1256", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_LINES, _LINE = 100, 4096
_NOT_PLAIN = re.compile(rb"[\x80-\xff]|\0.?[\0-\x08]")  # one stray NUL is still plain


def encoding_of(stream: IO[bytes]) -> str | None:
    """None when the bytes are not text. Lines of plain ASCII would only outvote those that tell."""
    lines = iter(lambda: stream.readline(_LINE), b"")
    telling = islice(filter(_NOT_PLAIN.search, lines), _LINES)
    sample = b"".join(telling).replace(b"\x1b[", b" [")  # a log's colours are no sign of binary
    return chardet.detect(sample, include_encodings=_ENCODINGS, prefer_superset=True)["encoding"]


@dataclass
class Input:
    name: str
    stream: IO[bytes]
    columns: Columns
    within: tuple["Input", ...] = ()
    """The archives and messages that it lies in, outermost first."""
    unpacked: int = 0

    @cached_property
    def size(self) -> int:
        return self.stream.seek(0, io.SEEK_END)

    @cached_property
    def encoding(self) -> str | None:
        return self.columns.encoding or encoding_of(self.rewound())

    def rewound(self) -> IO[bytes]:
        self.stream.seek(0)
        return self.stream

    def document(self) -> IO[bytes]:
        """The bytes, for a format whose library holds the whole file in memory."""
        limits.DOCUMENT.check(self.size)
        return self.rewound()

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text from its start, with every kind of line end as a newline."""
        if not (encoding := self.encoding):
            raise InputError(
                "is not text, nor a format that can be read; export it as text or CSV, "
                "or if it is text, name its --encoding"
            )
        try:
            text = io.TextIOWrapper(self.rewound(), encoding, errors="replace")
        except LookupError as error:
            raise InputError(f'there is no encoding "{encoding}"; try one like cp1252') from error
        try:
            yield text
        finally:
            if not self.stream.closed:
                text.detach()

    def head(self, characters: int) -> str:
        with self.text() as text:
            return text.read(characters)

    def whole_text(self) -> str:
        text = self.head(min(self.size, limits.TEXT.most + 1))
        limits.TEXT.check(len(text))
        return text

    def inner(self, name: str, stream: IO[bytes]) -> "Input":
        limits.CONTAINERS.check(len(self.within) + 1)
        return Input(name, stream, self.columns, (*self.within, self))

    def count_unpacked(self, size: int) -> None:
        """Charged to the outermost file, since expansions multiply from level to level."""
        outermost = self.within[0] if self.within else self
        outermost.unpacked += size
        limits.check_expansion(outermost.size, outermost.unpacked)


def lines(text: IO[str]) -> Iterator[str]:
    """The lines, refusing an endless one before it fills the memory."""
    most = limits.TEXT.most
    while line := text.readline(most + 1):
        if len(line) > most:
            raise limits.TEXT.refusal()
        yield line
