"""The process pool. Its jobs are standard-library calls, which a worker can import."""

import os
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from threading import Event

import psutil
import pytest

from orthofit.core import pool as pool_module
from orthofit.core.pool import Job, ProcessPool, WorkerCrashError, unpack_outcome
from orthofit.errors import CancelledError


@pytest.fixture(scope="module")
def pool():
    with closing(ProcessPool(2)) as pool:
        yield pool


def run_call(pool, function, *arguments, **options):
    return unpack_outcome(pool.run(Job(pickle.dumps(partial(function, *arguments)), **options)))


def wait_until_dead(process):
    deadline = time.monotonic() + 20
    while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_job_returns_its_value_or_raises_its_exception(pool):
    pid = run_call(pool, os.getpid)
    with pytest.raises(ZeroDivisionError):
        run_call(pool, divmod, 1, 0)
    assert run_call(pool, os.getpid) == pid != os.getpid()


def test_pool_survives_the_death_of_a_busy_or_an_idle_worker(pool):
    with pytest.raises(WorkerCrashError) as raised:
        run_call(pool, os._exit, 7)
    assert raised.value.exit_code == 7
    worker = psutil.Process(run_call(pool, os.getpid))
    worker.kill()
    wait_until_dead(worker)
    assert run_call(pool, abs, -3) == 3


def test_long_jobs_leave_a_worker_free_and_can_be_cancelled(pool, monkeypatch):
    monkeypatch.setattr(pool_module, "CANCEL_GRACE_SECONDS", 0)
    first_pid, cancel, polled = run_call(pool, os.getpid), Event(), Event()

    def is_cancelled():
        polled.set()
        return cancel.is_set()

    run_long_job = partial(run_call, pool, time.sleep, 60, is_long=True, is_cancelled=is_cancelled)
    with ThreadPoolExecutor(3) as threads:
        futures = [threads.submit(run_long_job) for _ in range(3)]
        assert polled.wait(30)
        second_pid = run_call(pool, os.getpid, affinity_key="short")
        cancel.set()
    assert [type(future.exception()) for future in futures] == [CancelledError] * 3
    assert not psutil.pid_exists(first_pid)
    assert run_call(pool, os.getpid, affinity_key="short") == second_pid


def test_pool_is_bounded_and_a_key_returns_to_its_worker(pool):
    def get_pid(key):
        return run_call(pool, os.getpid, affinity_key=str(key))

    with ThreadPoolExecutor(8) as threads:
        pids = list(threads.map(get_pid, range(40)))
    assert len(set(pids)) <= 2
    assert list(map(get_pid, range(40))) == pids


def test_closed_pool_has_no_process_and_takes_no_job(pool):
    pid = run_call(pool, os.getpid)
    command = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]
    child = psutil.Process(run_call(pool, os.posix_spawn, sys.executable, command, {}))
    pool.close()
    assert not psutil.pid_exists(pid)
    with suppress(psutil.NoSuchProcess):
        wait_until_dead(child)
    with pytest.raises(CancelledError):
        run_call(pool, os.getpid)
