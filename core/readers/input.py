"""What a reader is given: named bytes, from a file, an attachment or an archive."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import decoding, limits
from triagedesk.core.readers.records import Columns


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
    def encoding(self) -> str:
        if self.columns.encoding:
            return self.columns.encoding
        if not (found := decoding.guess(self.rewound())):
            raise InputError(
                "is not text, nor a format that can be read; export it as text or CSV, "
                "or if it is text, name its --encoding"
            )
        if doubt := decoding.doubt(self.rewound(), found):
            raise doubt
        return found.encoding

    @property
    def decoded_as(self) -> str | None:
        """Its encoding, if it has been read as text."""
        return vars(self).get("encoding")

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
        encoding = self.encoding
        text = decoding.opened(self.rewound(), encoding)
        try:
            yield text
        except UnicodeDecodeError as error:
            raise decoding.misfit(self.rewound(), text.encoding) from error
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
