"""The stored tables that this process has open."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from cachetools import LRUCache

from orthofit.data.table import Table

MAX_OPEN_TABLES = 256

FileVersion = tuple[int, int, int] | None  # inode, modification time and size; None if missing


@dataclass(frozen=True)
class OpenTable:
    """A table, the version of the file that it came from, and its upload's expiry time."""

    table: Table
    version: FileVersion
    expires: float


def get_file_version(path: Path) -> FileVersion:
    """Return a value that changes whenever the file is replaced or written."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


class TableCache:
    """Open tables by their upload's directory. It is thread-safe."""

    def __init__(self) -> None:
        self._tables: LRUCache[Path, OpenTable] = LRUCache(MAX_OPEN_TABLES)
        self._used_directories: set[Path] = set()  # cached results can outlive an entry
        self._lock = Lock()

    def get(self, directory: Path) -> OpenTable | None:
        """Return the entry for `directory`, which may be out of date."""
        with self._lock:
            return self._tables.get(directory)

    def put(self, directory: Path, entry: OpenTable) -> None:
        """Add or replace the entry for `directory`."""
        with self._lock:
            self._tables[directory] = entry
            self._used_directories.add(directory)

    def evict_deleted(self) -> bool:
        """Drop the tables of deleted uploads. Return whether this process had used any of them."""
        with self._lock:
            directories = list(self._used_directories)
        deleted = [directory for directory in directories if not directory.exists()]
        with self._lock:
            for directory in deleted:
                self._tables.pop(directory, None)
                self._used_directories.discard(directory)
        return bool(deleted)
