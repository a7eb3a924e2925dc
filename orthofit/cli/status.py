"""A line on the terminal that says what a slow command is doing."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

PROGRESS_DELAY_SECONDS = 1.0
REFRESH_INTERVAL_SECONDS = 0.25


class StatusLine:
    """Shown only on a terminal, and only once the command has run for `PROGRESS_DELAY_SECONDS`."""

    def __init__(self) -> None:
        self._start_time = time.monotonic()
        self._fraction: float | None = None

    def report(self, fraction: float) -> None:
        """Record the `fraction` of the current task that is done."""
        self._fraction = fraction

    @contextmanager
    def show_task(self, task: str) -> Iterator[None]:
        """Show `task` with its progress while the block runs, and erase the line afterwards."""
        self._fraction, finished = None, Event()
        thread = Thread(target=self._refresh_line, args=(task, finished), daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()

    def _refresh_line(self, task: str, finished: Event) -> None:
        line = ""
        while sys.stderr.isatty() and not finished.wait(REFRESH_INTERVAL_SECONDS):
            if (elapsed := time.monotonic() - self._start_time) >= PROGRESS_DELAY_SECONDS:
                percentage = "" if self._fraction is None else f"{self._fraction:.0%}, "
                line = f"{task}: {percentage}{elapsed:.0f} s".ljust(len(line))
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
