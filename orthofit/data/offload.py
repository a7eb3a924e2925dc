"""How code that is about to do slow or crash-prone work asks for a pool process.

The server first runs a request in its own thread, under `capture_heavy_work`. If the request
reaches `report_heavy_work`, it is abandoned there and run again, whole, in the process pool.
Outside a capture, as on the command line, the report does nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LONG_JOB_SECONDS = 1.0

_capture: ContextVar[tuple[float, Exception | None] | None] = ContextVar("capture", default=None)


class HeavyWork(BaseException):
    """The request needs a pool process for about `seconds`.

    Like KeyboardInterrupt, it passes through handlers of Exception.
    """

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


def report_heavy_work(seconds: float) -> None:
    """Report that work of about `seconds` follows. It raises only under `capture_heavy_work`."""
    if capture := _capture.get():
        min_seconds, error = capture
        if seconds >= min_seconds:
            raise error or HeavyWork(seconds)


@contextmanager
def capture_heavy_work(min_seconds: float = 0, error: Exception | None = None) -> Iterator[None]:
    """Make a report of at least `min_seconds` raise `error`, or by default HeavyWork."""
    token = _capture.set((min_seconds, error))
    try:
        yield
    finally:
        _capture.reset(token)
