"""What a reader is given: named bytes, from a file, an attachment or an archive."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import decoding, limits, misfits
from triagedesk.core.readers.records import Columns


@dataclass
class Input:
    name: str
    stream: IO[bytes]
    columns: Columns
    within: tuple["Input", ...] = ()
    """The archives and messages that it lies in, outermost first."""
    unpacked: int = 0
    guesses: list[str] = field(default_factory=list)
    """A line for the operator on each encoding that is in doubt, of itself or of a file in it."""

    def __post_init__(self) -> None:
        if self.columns.encoding:  # mail, which is never refused for its charset, would not say
            decoding.opened(io.BytesIO(), self.columns.encoding)

    @cached_property
    def size(self) -> int:
        return self.stream.seek(0, io.SEEK_END)

    @cached_property
    def encoding(self) -> str:
        """A code page is named for whole folders, so it does not apply to a file in Unicode."""
        named = self.columns.encoding
        if named and named.lower().startswith("utf"):
            return named
        data = self.rewound().read(min(self.size, decoding.EXAMINED + 1))
        found = decoding.detect(data)
        if named and not (found and decoding.overrules(data, found.encoding, named)):
            # Obeyed all the same, since a ticket may well quote garbled text.
            if mixture := misfits.mixture(self.rewound(), named):
                self._tell(mixture)
            return named
        if not found:
            raise InputError(
                "is not text, nor a format that can be read; unpack it, export it as text or CSV, "
                "or if it is text, name its --encoding"
            )
        if mixture := misfits.mixture(self.rewound(), found.encoding):
            raise InputError(mixture)
        if not found.is_certain:
            if mixture := misfits.other_script(self.rewound(), found.encoding):
                raise InputError(mixture)
            self.own_to(found.encoding, self.rewound())
        return found.encoding

    def own_to(self, encoding: str, stream: IO[bytes], part: str = "") -> None:
        """Tells the operator of a guess, once, unless the text is the same in any encoding."""
        guess = f"guessed {encoding}{part}, which gives "
        is_told = any(each.startswith(self._where + guess) for each in self._outermost.guesses)
        if not is_told and (sample := misfits.sample(stream, encoding)):
            self._tell(f"{guess}{sample}; if that is wrong, name its --encoding")

    def _tell(self, doubt: str) -> None:
        self._outermost.guesses.append(self._where + doubt)

    @property
    def _where(self) -> str:
        return "".join(f"{each.name}: " for each in (*self.within, self)[1:])

    @property
    def _outermost(self) -> "Input":
        return self.within[0] if self.within else self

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
            raise InputError(misfits.undecodable(self.rewound(), text.encoding)) from error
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
        self._outermost.unpacked += size
        limits.check_expansion(self._outermost.size, self._outermost.unpacked)


def lines(text: IO[str]) -> Iterator[str]:
    """The lines, refusing an endless one before it fills the memory."""
    most = limits.TEXT.most
    while line := text.readline(most + 1):
        if len(line) > most:
            raise limits.TEXT.refusal()
        yield line
