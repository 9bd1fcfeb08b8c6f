"""How a long operation tells its caller how far it has come."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

Progress = Callable[[int, int], None]
"""Told how much is done, and the total or 0 where that is not known."""
Stages = Callable[[str], AbstractContextManager[Progress | None]]
"""Entered with the name of each stage of an operation that has several."""
T = TypeVar("T")


def unseen(stage: str) -> AbstractContextManager[None]:
    return nullcontext()


def batches(
    everything: Sequence[T], size: int, progress: Progress | None = None
) -> Iterator[Sequence[T]]:
    """Slices of at most `size`. Each counts as done when the caller comes back for the next."""
    for start in range(0, len(everything), size):
        yield everything[start : start + size]
        if progress:
            progress(min(start + size, len(everything)), len(everything))
