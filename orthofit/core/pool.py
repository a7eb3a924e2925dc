"""A bounded process pool that can cancel a running job and survives a worker's death.

`concurrent.futures` can do neither: one dead worker breaks its whole pool.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from threading import Condition, Thread
from typing import Any

import psutil
from cachetools import LRUCache

from orthofit.errors import CancelledError, OrthofitError

POLL_SECONDS = 0.05
CANCEL_GRACE_SECONDS = 2.0  # for a job to stop by itself, which keeps its worker's cache
MAX_WORKERS = 5
LONG_JOB_NICENESS = 19


class WorkerCrashError(OrthofitError):
    """The process that ran the job died with `exit_code`."""

    exit_code: int | None


@dataclass(frozen=True, eq=False)
class Job:
    """One call for the pool.

    Attributes
    ----------
    payload : bytes
        A pickled callable without arguments. Only the worker imports its modules.
    is_long : bool
        Long jobs never take the last worker, so that short ones do not wait for them, and they
        run at low priority.
    affinity_key : str
        Jobs with the same key prefer the same worker, which has their results cached.
    is_cancelled : callable
        Polled while the job waits or runs. It must be picklable if the pool is shared.
    """

    payload: bytes
    is_long: bool = False
    affinity_key: str = ""
    is_cancelled: Callable[[], bool] = bool


def count_cores() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def bind_to_parent() -> None:
    """Leave Ctrl+C to the parent process, and exit as soon as the parent has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait_for_parent_and_exit() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=wait_for_parent_and_exit, daemon=True).start()


def unpack_outcome(outcome: bytes) -> Any:
    """Return the value in the `outcome` of `ProcessPool.run`, or raise the exception in it."""
    value, error = pickle.loads(outcome)
    if error:
        raise error
    return value


class ProcessPool:
    """Worker processes, started on demand. It is thread-safe.

    Parameters
    ----------
    size : int, optional
        The maximum number of workers, at least 2. Defaults to one more than the cores, from 3
        to `MAX_WORKERS`.
    preload : sequence of str
        Modules that a worker imports when it starts.
    """

    def __init__(self, size: int | None = None, preload: Sequence[str] = ()) -> None:
        self._size = size or min(max(count_cores() + 1, 3), MAX_WORKERS)
        self._preload = tuple(preload)
        self._workers: list[_Worker] = []
        self._queue: list[Job] = []
        self._affinity: LRUCache[str, _Worker] = LRUCache(1024)
        self._condition = Condition()
        self._is_closed = False

    def run(self, job: Job) -> bytes:
        """Block until `job` has run, and return its outcome for `unpack_outcome`.

        Raises
        ------
        CancelledError
            If the job was cancelled in the queue, or was killed for ignoring its cancellation.
        WorkerCrashError
            If its worker died.
        """
        worker = self._acquire_worker(job)
        try:
            return worker.run(job)
        except BaseException:
            worker.kill()
            raise
        finally:
            with self._condition:
                worker.job = None
                self._condition.notify_all()
            self.ensure_worker()

    def ensure_worker(self) -> None:
        """Start a worker if there is none, so that the next job does not wait for imports."""
        with self._condition:
            self._drop_dead_workers()
            if not self._workers and not self._is_closed:
                self._workers.append(_Worker(self._preload))

    def close(self) -> None:
        """Kill every worker and cancel every queued job."""
        with self._condition:
            self._is_closed = True
            for worker in self._workers:
                worker.kill()

    def _acquire_worker(self, job: Job) -> "_Worker":
        with self._condition:
            self._queue.append(job)
            try:
                while not (self._is_closed or job.is_cancelled()):
                    if worker := self._select_worker(job):
                        worker.job, self._affinity[job.affinity_key] = job, worker
                        return worker
                    self._condition.wait(4 * POLL_SECONDS)
                raise CancelledError
            finally:
                self._queue.remove(job)
                self._condition.notify_all()

    def _select_worker(self, job: Job) -> "_Worker | None":
        """Return a worker if `job` may start. Short and long jobs each start in FIFO order."""
        if next(queued for queued in self._queue if queued.is_long == job.is_long) is not job:
            return None
        self._drop_dead_workers()
        long_count = sum(worker.job.is_long for worker in self._workers if worker.job)
        if job.is_long and long_count >= self._size - 1:
            return None
        idle = [worker for worker in self._workers if worker.job is None]
        preferred = self._affinity.get(job.affinity_key)
        if preferred in idle:
            return preferred
        if preferred and preferred.job and preferred.job.is_cancelled():
            return None  # about to be free
        if not idle and len(self._workers) < self._size:
            self._workers.append(_Worker(self._preload))
            return self._workers[-1]
        return idle[0] if idle else None

    def _drop_dead_workers(self) -> None:
        self._workers = [each for each in self._workers if each.job or each.process.is_alive()]


class _Worker:
    def __init__(self, preload: tuple[str, ...]) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, child_connection = context.Pipe()
        self.process = context.Process(
            target=_serve_jobs, args=(child_connection, preload), daemon=True
        )
        with child_connection:
            self.process.start()
        self.job: Job | None = None

    def run(self, job: Job) -> bytes:
        if job.is_long:
            self._reduce_priority()
        deadline = None
        try:
            self._connection.send_bytes(job.payload)
            while not self._connection.poll(POLL_SECONDS):
                if deadline is None and job.is_cancelled():
                    deadline = time.monotonic() + CANCEL_GRACE_SECONDS
                if deadline and time.monotonic() > deadline:
                    raise CancelledError
            return self._connection.recv_bytes()
        except (EOFError, OSError):
            self.kill()
            raise WorkerCrashError(
                "The server's worker process crashed. "
                "The file may be damaged, or too large for the server's memory.",
                exit_code=self.process.exitcode,
            ) from None

    def kill(self) -> None:
        """Kill the process, and any child that its job has started."""
        if self.process.is_alive():
            with suppress(psutil.Error):
                for child in psutil.Process(self.process.pid).children():
                    child.kill()
        self.process.kill()
        self.process.join()

    def _reduce_priority(self) -> None:
        """Let interactive requests go first. An unprivileged process cannot undo this."""
        with suppress(psutil.Error):
            priority = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", LONG_JOB_NICENESS)
            psutil.Process(self.process.pid).nice(priority)


def _serve_jobs(connection: Any, preload: tuple[str, ...]) -> None:
    bind_to_parent()
    gc.disable()  # The imports would trigger many collections that free nothing.
    for name in preload:
        import_module(name)
    gc.freeze()
    gc.enable()
    while True:
        try:
            connection.send_bytes(_run_payload(connection.recv_bytes()))
        except (EOFError, OSError):
            return


def _run_payload(payload: bytes) -> bytes:
    try:
        return pickle.dumps((pickle.loads(payload)(), None))
    except Exception as error:
        error.add_note(traceback.format_exc())  # A traceback does not survive pickling.
        return pickle.dumps((None, error))
