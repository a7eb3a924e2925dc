"""The memory of a process tree, as Linux reports it, and the size of a directory."""

from pathlib import Path

import psutil


def measure_memory(process, peak=False):
    """Return the resident bytes of `process` and its descendants: now, or each at its peak."""
    descendants = psutil.Process(process.pid).children(recursive=True)
    return sum(_read_resident_bytes(each.pid, peak) for each in (process, *descendants))


def measure_directory(directory):
    """Return the bytes in the files under `directory`."""
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def _read_resident_bytes(pid, peak):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    fields = dict(line.split(":", 1) for line in lines)
    return 1024 * int(fields.get("VmHWM" if peak else "VmRSS", "0 kB").split()[0])
