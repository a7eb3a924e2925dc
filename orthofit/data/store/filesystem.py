"""The store's directory: private, bounded in size, and shared by several processes."""

import getpass
import hashlib
import os
import platform
import secrets
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import StoreError

ABANDONED_SECONDS = 3600  # age at which an unfinished write is deleted even if its process lives
MAX_UPLOADS = 10_000
BLOCK_BYTES = 4096
PARTIAL_PREFIX = "partial-"
DELETED_PREFIX = "deleted-"


def get_default_directory() -> Path:
    """Return this user's store among the temporary files."""
    user = getpass.getuser() if sys.platform == "win32" else os.getuid()
    return Path(tempfile.gettempdir()) / f"orthofit-{user}"


def make_private_directory(directory: Path) -> None:
    """Create `directory` with mode 0700, or check the owner and set the mode of an existing one.

    Raises
    ------
    StoreError
        If another user owns it.
    """
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    if sys.platform == "win32":
        return
    if {directory.lstat().st_uid, directory.stat().st_uid} != {os.getuid()}:
        raise StoreError(
            f"The store {directory} belongs to another user. "
            "Set ORTHOFIT_STORE to your own directory."
        )
    if stat.S_IMODE(directory.stat().st_mode) & 0o077:
        directory.chmod(0o700)


def hash_name(secret: str) -> str:
    """Return a file name for any text, from which the text cannot be recovered."""
    return hashlib.sha256(str(secret).encode(errors="replace")).hexdigest()[:40]


def list_entries(directory: Path | str) -> list[os.DirEntry[str]]:
    """List a directory that another process may be deleting."""
    with suppress(OSError), os.scandir(directory) as entries:
        return list(entries)
    return []


def is_over_capacity(root: Path, capacity: int) -> bool:
    """Whether `root` has too many subdirectories, or their files exceed `capacity` bytes."""
    directories, total_bytes = list_entries(root), 0
    for directory in directories:
        for file in list_entries(directory.path):
            with suppress(FileNotFoundError):
                total_bytes += (file.stat().st_size // BLOCK_BYTES + 1) * BLOCK_BYTES
    return total_bytes > capacity or len(directories) > MAX_UPLOADS


def delete_directory(directory: Path) -> None:
    """Delete a directory, if it exists. It is renamed first, so that nothing can be added to it.

    Raises
    ------
    OSError
        If any of it remains. It then has its own name again, so that a retry finds it.
    """
    renamed = directory.with_name(f"{DELETED_PREFIX}{secrets.token_hex(8)}")
    try:
        directory.rename(renamed)
    except OSError:
        renamed = directory
    shutil.rmtree(renamed, ignore_errors=True)
    with suppress(FileNotFoundError):
        renamed.rename(directory)
        shutil.rmtree(directory)  # raises the cause


def is_abandoned(directory: os.DirEntry[str]) -> bool:
    """Whether nothing in `directory` was written in the last `ABANDONED_SECONDS`."""
    return min(map(_get_age, [directory, *list_entries(directory.path)])) > ABANDONED_SECONDS


def delete_old_files(directory: Path, seconds: float) -> None:
    """Delete the files that were last written more than `seconds` ago."""
    for file in list_entries(directory):
        if _get_age(file) > seconds:
            with suppress(OSError):
                Path(file.path).unlink()


def delete_partial_files(directory: Path) -> int:
    """Delete the unfinished writes of dead processes and the abandoned ones. Return their count."""
    count = 0
    for file in list_entries(directory):
        if file.name.startswith(PARTIAL_PREFIX) and (
            _get_age(file) > ABANDONED_SECONDS or _is_writer_dead(file.name)
        ):
            with suppress(OSError):
                Path(file.path).unlink()
                count += 1
    return count


def create_partial_file(directory: Path) -> Path:
    """Create an empty file with mode 0600, whose name identifies the process that owns it."""
    path = directory / f"{_get_host_prefix()}{os.getpid()}-{secrets.token_hex(8)}"
    path.touch(mode=0o600)
    return path


@contextmanager
def replace_atomically(path: Path, size: int = 0) -> Iterator[Path]:
    """Yield a partial file that already counts as `size` bytes, and then rename it to `path`."""
    partial = create_partial_file(path.parent)
    try:
        os.truncate(partial, size)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _get_host_prefix() -> str:
    """Process ids mean nothing on another host or container that shares the store."""
    return f"{PARTIAL_PREFIX}{hash_name(platform.node())[:8]}-"


def _is_writer_dead(name: str) -> bool:
    import psutil

    pid = name.removeprefix(_get_host_prefix()).partition("-")[0]
    return pid.isdecimal() and not psutil.pid_exists(int(pid))


def _get_age(entry: os.DirEntry[str]) -> float:
    with suppress(FileNotFoundError):
        return time.time() - entry.stat().st_mtime
    return 0
