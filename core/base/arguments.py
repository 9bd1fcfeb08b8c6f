"""What a script passes where several values are expected."""

from collections.abc import Iterable
from typing import TypeVar, cast

T = TypeVar("T")


def several(values: Iterable[T]) -> Iterable[T]:
    """A lone string is one value: "12" is not 1 and 2, though no type checker would object."""
    return [cast(T, values)] if isinstance(values, str) else values
