class DeskError(Exception):
    """Something failed in a way that the operator can act on."""


class StorageError(DeskError):
    """The database cannot be opened, read or written."""
