"""Errors meant for people. Each message names the thing, the cause and the next step."""

from triagedesk.storage.errors import DeskError, StorageError

__all__ = ["DeskError", "InputError", "Refused", "StorageError", "UsageError"]


class UsageError(DeskError):
    """Wrong usage or configuration: nothing was done."""


class InputError(DeskError):
    """A file or record cannot be read."""


class Refused(DeskError):
    """A gate, or the state that an item is in, does not allow this."""


def needs_extra(what: str, extra: str) -> str:
    return f"{what} needs the {extra} extra; install it again, as in `pipx install -f '.[{extra}]'`"
