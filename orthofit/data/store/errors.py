"""Typed errors of the store."""

import errno

from orthofit.errors import TableError


class StoreError(TableError):
    """The store cannot be used, or cannot be written."""


class StoreFullError(StoreError):
    """The store is at its capacity."""


class DiskFullError(StoreError):
    """The disk under the store is full."""


class RemovalError(StoreError):
    """An upload could not be deleted, and is still on the disk."""


class IncompleteUploadError(TableError):
    """Only `received` of an upload's `size` bytes are there."""

    size: int
    received: int

    @classmethod
    def from_sizes(cls, size: int, received: int) -> "IncompleteUploadError":
        """Return the error with the standard message."""
        message = "The upload was interrupted before the end of the file. Try again."
        return cls(message, size=size, received=received)


class DamagedTableError(TableError):
    """A stored table fails its checksum or cannot be decoded."""


class OptionsLostError(TableError):
    """A damaged table cannot be rebuilt until the user chooses its read options again."""


def convert_write_error(error: OSError) -> StoreError:
    """Return the typed error for a failed write."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return DiskFullError("The server's disk is full. Try a smaller file, or try again later.")
    return StoreError(f"The server could not keep the file ({error.strerror}). Try again.")
