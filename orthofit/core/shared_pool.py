"""The one process pool of a server, which its HTTP processes reach through a local connection."""

import multiprocessing
import pickle
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Client, Listener
from threading import Thread
from typing import Any

from .pool import Job, ProcessPool, unpack_outcome

_local_pool = ProcessPool()  # for a server that shares none, such as gunicorn
_shared_address: Any = None


def serve_pool(pool: ProcessPool) -> Any:
    """Serve `pool` to this process's descendants, and return the address for `connect_pool`."""
    listener = Listener(backlog=128, authkey=multiprocessing.current_process().authkey)

    def accept_connections() -> None:
        while True:
            with suppress(EOFError, ConnectionError, multiprocessing.AuthenticationError):
                Thread(
                    target=_serve_connection, args=(pool, listener.accept()), daemon=True
                ).start()

    Thread(target=accept_connections, daemon=True).start()
    return listener.address


def connect_pool(address: Any) -> None:
    """Send this process's jobs to the pool that is shared at `address`."""
    global _shared_address
    _shared_address = address


def run_job(call: Callable[[], Any], **options: Any) -> Any:
    """Return `call()`, computed in the pool. `options` are the other fields of Job.

    Raises
    ------
    CancelledError, WorkerCrashError
        As `ProcessPool.run` does. An exception from `call` is raised too.
    """
    job = Job(pickle.dumps(call), **options)
    return unpack_outcome(_run_in_shared_pool(job) or _local_pool.run(job))


def _run_in_shared_pool(job: Job) -> bytes | None:
    if _shared_address is None:
        return None
    try:
        connection = Client(_shared_address, authkey=multiprocessing.current_process().authkey)
    except FileNotFoundError:  # A cleaner of temporary files has deleted the socket.
        return None
    with connection:
        connection.send(job)
        return connection.recv_bytes()


def _serve_connection(pool: ProcessPool, connection: Any) -> None:
    with connection, suppress(EOFError, OSError):
        job = connection.recv()
        try:
            outcome = pool.run(job)
        except Exception as error:
            outcome = pickle.dumps((None, error))
        connection.send_bytes(outcome)
