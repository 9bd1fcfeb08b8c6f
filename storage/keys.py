"""The index names everything by one integer, and each kind of thing has its own range of them."""

from typing import Literal

Kind = Literal["item", "knowledge", "observation"]

_SPAN = 1 << 40
_BASES: dict[Kind, int] = {"item": 0, "knowledge": -_SPAN, "observation": -2 * _SPAN}
KINDS = tuple(_BASES)


def key(kind: Kind, row_id: int) -> int:
    """An item's key is its id."""
    return _BASES[kind] + row_id


def kind_of(key: int) -> Kind:
    return KINDS[-(key // _SPAN)]


def id_of(key: int) -> int:
    return key % _SPAN


def span(kind: Kind) -> tuple[int, int]:
    """The first and last key of a kind."""
    return _BASES[kind], _BASES[kind] + _SPAN - 1
