"""What a part of the desk can owe the whole, and how parts are built and handed to each other."""

import threading
from collections.abc import Callable
from typing import Any, Generic, Protocol, Self, TypeVar, overload, runtime_checkable

from triagedesk.core.base.progress import Progress

T = TypeVar("T")


@runtime_checkable
class Configured(Protocol):
    def apply_config(self) -> None:
        """Called once after each edit of triagedesk.toml. UsageError refuses the edit."""


@runtime_checkable
class Forgetting(Protocol):
    def forget(self, item_id: int) -> None:
        """Inside a purge's transaction: erases what is not simply a row with this `item_id`."""


@runtime_checkable
class Background(Protocol):
    def catch_up(self, progress: Progress | None = None) -> None:
        """Called after intake: does the work that is pending in the file, whoever left it."""


@runtime_checkable
class Rebuildable(Protocol):
    def check(self) -> list[str]:
        """What is out of step with the items, for `doctor`."""

    def rebuild(self, progress: Progress | None = None) -> None: ...


DUTIES = (Configured, Forgetting, Background, Rebuildable)


class Part(Generic[T]):
    """A cached property that is built once, whichever thread asks, and declares its duties.

    They are declared so that a duty can be called without building every part, and checked when
    the part is built, so that none can be left out.
    """

    def __init__(self, build: Callable[[Any], T], duties: tuple[type, ...], lasting: bool) -> None:
        self._build, self._lock = build, threading.RLock()
        self.name, self.duties, self.lasting = build.__name__, duties, lasting

    @overload
    def __get__(self, owner: None, cls: type) -> Self: ...
    @overload
    def __get__(self, owner: object, cls: type) -> T: ...
    def __get__(self, owner: object, cls: type) -> Self | T:
        if owner is None:
            return self
        with self._lock:
            built: T | None = vars(owner).get(self.name)
            if built is None:
                built = self._build(owner)
                if wrong := [d for d in DUTIES if isinstance(built, d) != (d in self.duties)]:
                    raise TypeError(f"{self.name} must be declared {wrong[0].__name__} if it is so")
                vars(owner)[self.name] = built
        return built


def part(*duties: type, lasting: bool = False) -> Callable[[Callable[[Any], T]], Part[T]]:
    """Unless it is `lasting`, a part is built afresh after a reload."""
    return lambda build: Part(build, duties, lasting)


class Handles:
    """Stands for an owner of parts. Each attribute is a handle that looks the part up when used.

    So handing a part over neither builds nor imports it, and a handle outlives a reload.
    """

    def __init__(self, owner: object) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        return _Handle(self._owner, name)


class _Handle:
    __slots__ = ("__name", "__owner")

    def __init__(self, owner: object, name: str) -> None:
        self.__owner, self.__name = owner, name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(getattr(self.__owner, self.__name), attribute)
