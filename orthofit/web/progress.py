"""A job's progress and cancellation, passed through the store so that any process can see them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from orthofit.data.offload import report_heavy_work
from orthofit.data.store.directory import StoreDirectory
from orthofit.data.store.messages import MessageBoard
from orthofit.errors import CancelledError

REPORT_INTERVAL_SECONDS = 0.2
QUEUED, STARTED = "queued", "started"

CancelReason = Literal["user", "superseded"]


@dataclass(frozen=True)
class JobStatus:
    """The status of the job that the browser calls `job_id`. A job with no id has none."""

    messages: MessageBoard
    job_id: Any

    def set_progress(self, text: str) -> None:
        """Publish QUEUED, STARTED or the fraction that is done."""
        if self.job_id:
            self.messages.write(f"progress {self.job_id}", text)

    def get_progress(self) -> dict[str, Any]:
        """Return the fraction that is `done`, or None, and whether the job is still `queued`."""
        text = self.messages.read(f"progress {self.job_id}") or STARTED
        return {
            "done": None if text in (QUEUED, STARTED) else float(text),
            "queued": text == QUEUED,
        }

    def cancel(self, reason: CancelReason) -> None:
        """Ask the job to stop."""
        if self.job_id and not self.is_cancelled():
            self.messages.write(f"cancel {self.job_id}", reason)

    def get_cancel_reason(self) -> str | None:
        """Return why the job was cancelled, or None if it was not."""
        return self.messages.read(f"cancel {self.job_id}") if self.job_id else None

    def is_cancelled(self) -> bool:
        """Whether the job was asked to stop."""
        return self.get_cancel_reason() is not None


@contextmanager
def track_progress(
    store: StoreDirectory, job_id: Any, superseded_id: Any = None
) -> Iterator[Callable[[float], None]]:
    """Cancel the job `superseded_id`, and yield the progress callback of the job `job_id`.

    The callback raises CancelledError once the job is cancelled. If the job turns out slower than
    its estimate, the callback reports the remaining work as heavy.
    """
    JobStatus(store.messages, superseded_id).cancel("superseded")
    status = JobStatus(store.messages, job_id)
    report_time, start_cpu_time = time.monotonic(), time.thread_time()

    def report_progress(done: float) -> None:
        nonlocal report_time
        if time.monotonic() - report_time < REPORT_INTERVAL_SECONDS:
            return
        report_time = time.monotonic()
        if status.is_cancelled():
            raise CancelledError
        cpu_seconds = time.thread_time() - start_cpu_time
        if cpu_seconds > REPORT_INTERVAL_SECONDS and 0 < done < 0.5:
            report_heavy_work(cpu_seconds / done)
        status.set_progress(f"{done:.3f}")

    yield report_progress
