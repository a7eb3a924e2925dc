"""Reading an upload's raw file: in which process, and how many at once."""

from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from orthofit.data.offload import LONG_JOB_SECONDS, report_heavy_work

MAX_INLINE_BYTES = 4_000_000
# Upper estimates. A binary file may be compressed, so its size says less about its table.
TEXT_SECONDS_PER_BYTE, BINARY_SECONDS_PER_BYTE = 5e-8, 5e-7
SNIFF_BYTES = 1 << 16


def is_binary(path: Path) -> bool:
    """Whether the file's start has a NUL byte, as that of every binary format does."""
    with path.open("rb") as file:
        return b"\0" in file.read(SNIFF_BYTES)


def acquire_parser(path: Path, lock_path: Path) -> AbstractContextManager[object]:
    """Return the context in which to parse the file at `path`.

    A large or binary file is reported as heavy work, so the server parses it in its pool, where a
    native reader's crash is harmless. A long parse also holds the lock at `lock_path`: however
    many processes share the store, only one at a time has a large table under construction.
    """
    size, is_native = path.stat().st_size, is_binary(path)
    seconds = size * (BINARY_SECONDS_PER_BYTE if is_native else TEXT_SECONDS_PER_BYTE)
    if is_native or size > MAX_INLINE_BYTES:
        report_heavy_work(seconds)
    if seconds >= LONG_JOB_SECONDS:
        from filelock import FileLock

        with suppress(OSError):  # A read-only store has no lock file.
            return FileLock(lock_path, mode=0o600).acquire()
    return nullcontext()
