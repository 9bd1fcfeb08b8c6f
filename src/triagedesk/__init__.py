"""The Python API: `from triagedesk import Desk`.

Each name is imported when it is first used, so that the command line can act before numpy loads.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from triagedesk.core.base.errors import DeskError, InputError, Refused, UsageError
    from triagedesk.core.desk import Desk
    from triagedesk.core.readers.records import Record
    from triagedesk.storage.item import Item

__all__ = ["Desk", "DeskError", "InputError", "Item", "Record", "Refused", "UsageError"]

_MODULES = dict.fromkeys(__all__, "core.base.errors") | {
    "Desk": "core.desk",
    "Item": "storage.item",
    "Record": "core.readers.records",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
