"""Works out which type each of a tracker's labels stands for."""

import re
from collections import Counter
from collections.abc import Sequence

from triagedesk.core.base.text import one_line
from triagedesk.core.items.taxonomy import Taxonomy, plain
from triagedesk.core.readers.records import Record

LONGEST_NAME = 80
_SEPARATORS = re.compile(r"[,;|\n]")
_PREFIX = re.compile(r"^\w+ ?[:/]+ ?")


def name_in(cell: str) -> str:
    return one_line(cell)[:LONGEST_NAME].strip()


def cells_of(record: Record, columns: Sequence[str]) -> tuple[str, str]:
    """Its label and its owner, given their columns. The second may be left out."""
    label, owner, *_ = (*(record.picked.get(column, "") for column in columns), "")
    return label, name_in(owner)


def named_by(labels: Sequence[str], taxonomy: Taxonomy) -> list[str]:
    """The types that these labels name, as `bug` and `kind/defect` do."""
    spellings = (*labels, *(_PREFIX.sub("", label) for label in labels))
    return list(dict.fromkeys(filter(None, map(taxonomy.meant_by, spellings))))


def resolve(cells: Counter[str], taxonomy: Taxonomy, add_types: bool) -> dict[str, str]:
    """The type for each cell that has one. A cell may hold several labels."""
    alone: dict[str, str] = {}
    for cell, _ in cells.most_common():
        alone.setdefault(plain(name_in(cell)), name_in(cell))
    types = {}
    for cell in cells:
        whole = name_in(cell)
        parts = [name_in(part) for part in _SEPARATORS.split(cell) if plain(name_in(part))]
        if not parts:
            continue
        if add_types:
            # "Billing, refunds" is one label, unless a part of it also stands alone somewhere.
            own = (taxonomy.named(part) or alone.get(plain(part)) for part in parts)
            name = taxonomy.named(whole) or next(filter(None, own), alone[plain(whole)])
            types[cell] = name
        elif known := named_by([whole, *parts], taxonomy):
            types[cell] = known[0]
    return types
