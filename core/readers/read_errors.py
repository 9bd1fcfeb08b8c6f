"""Turns whatever goes wrong in a reader into an error that names the file and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

from triagedesk.core.base.errors import InputError
from triagedesk.core.base.text import counted, one_line
from triagedesk.core.readers import limits


class Unrecognised(InputError):
    """The file is sound, but nothing says where its records or their titles are."""


@contextmanager
def explained(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    except RecursionError as error:
        raise limits.OverLimit(f"{name}: {limits.NESTING.refusal()}") from error
    except BaseException as error:
        # Format libraries raise almost anything at a damaged file, and intake must carry on.
        # One in Rust panics, with a class that is no Exception and cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = one_line(str(error))[:200] or type(error).__name__
        raise InputError(f"{name}: cannot be read ({cause}); save or copy it again") from error


class Faults:
    """The broken lines, messages or members of one file. Each costs only itself."""

    def __init__(self, noun: str) -> None:
        self._noun, self._count = noun, 0
        self._first = InputError()

    def add(self, fault: InputError | str, where: str = "") -> None:
        if not self._count:
            kind = type(fault) if isinstance(fault, InputError) else InputError
            self._first = kind(f"{where}: {fault}" if where else fault)
        self._count += 1

    def report(self) -> None:
        if self._count:
            raise type(self._first)(f"{self._first} ({counted(self._count, self._noun)} failed)")
