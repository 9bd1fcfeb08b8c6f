"""The Python API: `from triagedesk import Desk`."""

from triagedesk.core.desk import Desk
from triagedesk.core.errors import DeskError, InputError, Refused, UsageError
from triagedesk.storage.items import Item

__all__ = ["Desk", "DeskError", "InputError", "Item", "Refused", "UsageError"]
