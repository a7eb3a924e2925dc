"""The store's root directory: its settings, its layout and its capacity."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path

from orthofit.errors import ExpiredError

from . import filesystem, records
from .errors import StoreError, StoreFullError
from .messages import MessageBoard
from .records import UploadRecord

RAW_FILE, TABLE_FILE = "raw", "table.arrow"
RECOVERED_NAME = "Uploaded file"


class StoreDirectory:
    """A directory of uploads, which threads and processes share.

    Parameters
    ----------
    directory : Path, optional
        Defaults to ORTHOFIT_STORE, then to a directory among the temporary files.
    capacity : int, optional
        In bytes. Defaults to ORTHOFIT_STORE_MB.
    lifetime : float, optional
        Of an upload, in seconds. Defaults to ORTHOFIT_STORE_HOURS.

    Raises
    ------
    StoreError
        If the directory cannot be used, or an environment variable is invalid.
    """

    def __init__(
        self,
        directory: Path | None = None,
        capacity: int | None = None,
        lifetime: float | None = None,
    ) -> None:
        self.directory = Path(
            directory or os.environ.get("ORTHOFIT_STORE") or filesystem.get_default_directory()
        ).absolute()
        self.capacity = int(_read_variable("MB", 4096) * 2**20) if capacity is None else capacity
        self.lifetime = _read_variable("HOURS", 24) * 3600 if lifetime is None else lifetime
        self._root = self.directory / "v1"
        self._uploads = self._root / "uploads"
        self.messages = MessageBoard(self._root / "notes")
        try:
            self._create_directories()
        except OSError as error:
            raise StoreError(
                f"The store {self.directory} cannot be used ({error.strerror}). "
                "Set ORTHOFIT_STORE to a directory that you can write to."
            ) from error

    def create_temporary_file(self) -> Path:
        """Create an empty private file. A sweep deletes it if this process dies."""
        self._create_directories()
        filesystem.make_private_directory(self._root / "temporary")
        return filesystem.create_partial_file(self._root / "temporary")

    def sweep(self) -> None:
        """Delete what has expired or was left unfinished. A damaged upload stops no other."""
        for entry in filesystem.list_entries(self._uploads):
            directory = Path(entry.path)
            with suppress(OSError, ExpiredError):
                was_interrupted = filesystem.delete_partial_files(directory) > 0
                has_data = any((directory / name).exists() for name in (RAW_FILE, TABLE_FILE))
                if entry.name.startswith(filesystem.DELETED_PREFIX) or (
                    not has_data and (was_interrupted or filesystem.is_abandoned(entry))
                ):
                    filesystem.delete_directory(directory)
                else:
                    self._get_record(directory)  # deletes an expired upload
        filesystem.delete_partial_files(self._root / "temporary")
        self.messages.sweep()

    def _create_directories(self) -> None:
        # A directory that the user chose may hold other files, so its own mode is left alone.
        if self.directory == filesystem.get_default_directory() or not self.directory.exists():
            filesystem.make_private_directory(self.directory)
        for directory in (self._root, self._uploads, self.messages.directory):
            filesystem.make_private_directory(directory)

    def _get_directory(self, upload_id: str) -> Path:
        return self._uploads / filesystem.hash_name(upload_id)

    def _get_record(self, directory: Path, upload_id: str = "") -> UploadRecord:
        """Return the record of a live upload, or raise ExpiredError."""
        record = records.read_record(directory) or self._reconstruct_record(directory, upload_id)
        if record.expires <= time.time():
            with suppress(OSError):
                filesystem.delete_directory(directory)
            raise ExpiredError
        return record

    def _reconstruct_record(self, directory: Path, upload_id: str) -> UploadRecord:
        """Replace a damaged record. The upload expires a lifetime after its raw file arrived."""
        versions = []
        for name in (RAW_FILE, TABLE_FILE):
            with suppress(OSError):
                versions.append((directory / name).stat().st_mtime)
        if not versions:
            raise ExpiredError
        record = UploadRecord(upload_id, RECOVERED_NAME, min(versions) + self.lifetime)
        if upload_id:
            with suppress(OSError):
                records.write_record(directory, record)
        return record

    def _check_capacity(self, replaced: Path | None = None) -> None:
        """Raise StoreFullError if over capacity. A write in progress counts at its full size."""
        freed_bytes = replaced.stat().st_size if replaced and replaced.exists() else 0
        if filesystem.is_over_capacity(self._uploads, self.capacity + freed_bytes):
            self.sweep()
            if filesystem.is_over_capacity(self._uploads, self.capacity + freed_bytes):
                raise StoreFullError(
                    "The server's store is full. Remove data that you no longer need, "
                    "try a smaller file, or try again later."
                )


def _read_variable(suffix: str, default: float) -> float:
    name = f"ORTHOFIT_STORE_{suffix}"
    text = os.environ.get(name) or default
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise StoreError(f"{name} must be a positive number, not {text!r}.", parameter=name, value=text)
