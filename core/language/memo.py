"""A cache for functions that are called once for every word of a text."""

from collections.abc import Callable, Sized
from typing import TypeVar

K = TypeVar("K", bound=Sized)
V = TypeVar("V")
_MOST_KEYS, _LONGEST_KEY = 200_000, 200


class Memo(dict[K, V]):
    """`map(memo.__getitem__, words)` is several times faster than with `functools.cache`."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        if len(self) > _MOST_KEYS:
            self.clear()
        value = self._compute(key)
        if len(key) <= _LONGEST_KEY:
            self[key] = value
        return value
