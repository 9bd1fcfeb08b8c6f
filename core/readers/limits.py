"""How much intake accepts. Each limit is far above what real exports need."""

from dataclasses import dataclass
from pathlib import Path

from triagedesk.core.base.errors import InputError

MB = 1_000_000


class OverLimit(InputError):
    """Input was refused for its size, nesting or expansion."""


@dataclass(frozen=True, slots=True)
class Limit:
    name: str
    most: int
    unit: str
    remedy: str

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise self.refusal()

    def refusal(self) -> OverLimit:
        return OverLimit(f"over the {self.name} limit of {self.most:,} {self.unit}; {self.remedy}")


FILE = Limit("file size", 2000 * MB, "bytes", "export it in parts")
DOCUMENT = Limit("document size", 150 * MB, "bytes", "split it, or export it as CSV")
WORD = Limit("Word text", 30 * MB, "bytes of XML", "split it, or save it as PDF")
TEXT = Limit("text length", 10 * MB, "characters in one item", "send an excerpt")
COLUMNS = Limit("column", 20_000, "columns or keys in one record", "export fewer of them")
ELEMENTS = Limit("list", 200_000, "elements in one list of a record", "export fewer of them")
CELLS = Limit("sheet size", 20_000_000, "cells", "delete stray cells, or export it as CSV")
PAGES = Limit("page", 5_000, "pages", "split it")
NESTING = Limit("nesting", 100, "levels", "flatten it")
MARKUP = Limit("markup nesting", 5_000, "open elements", "save it as text")
CONTAINERS = Limit("container", 5, "files inside one another", "unpack it first")
MEMBERS = Limit("member", 10_000, "parts in one archive or message", "unpack it first")
EXPANSION = Limit("expansion", 200, "times its packed size", "unpack it first")


def check_size(path: Path) -> None:
    FILE.check(path.stat().st_size)


def check_expansion(packed: int, unpacked: int) -> None:
    FILE.check(unpacked)
    # A small, repetitive file can pack very well and still be harmless.
    if unpacked > 20 * MB:
        EXPANSION.check(unpacked // max(packed, 1))
