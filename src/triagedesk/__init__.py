"""The Python API: `from triagedesk import Desk`."""

from triagedesk.core.base.errors import DeskError, InputError, Refused, UsageError
from triagedesk.core.desk import Desk
from triagedesk.core.readers.records import Record
from triagedesk.storage.items import Item

__all__ = ["Desk", "DeskError", "InputError", "Item", "Record", "Refused", "UsageError"]
