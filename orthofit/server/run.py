"""The built-in server: granian's HTTP processes, and the pool that they share.

This process only supervises them, so it never imports Dash.
"""

import atexit
import gc
import os
import signal
import socket
import sys
import time
import webbrowser
from collections.abc import Callable
from contextlib import closing
from functools import partial
from threading import Thread
from typing import Any

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from orthofit.core.pool import ProcessPool, bind_to_parent, count_cores
from orthofit.core.shared_pool import connect_pool, serve_pool
from orthofit.data.store.directory import StoreDirectory
from orthofit.errors import SettingsError

from .site import WILDCARD_HOSTS, Site, format_url
from .system import raise_descriptor_limit, resolve_listen_address

MAX_LOCAL_PROCESSES, MAX_CLASS_PROCESSES = 2, 4
MAX_THREADS = 256  # in each process; an upload, or a job in the pool, holds one while it waits
POOL_WARM_UP_DELAY_SECONDS = 2  # so that its imports do not compete with the first page load
POOL_PRELOAD = ("orthofit.web.jobs", "scipy.special")


def run_server(host: str, port: int, open_browser: bool) -> None:
    """Serve the app on `host` and `port` until Ctrl+C, and print its addresses.

    Raises
    ------
    OrthofitError
        If it cannot listen there, the store is unusable, or an environment variable is invalid.
    """
    site = Site.from_listener(host, port)
    local_url = format_url("127.0.0.1" if host in WILDCARD_HOSTS else host, port) + site.root[1:]

    def report_ready() -> None:
        print_addresses(local_url, site)
        if open_browser:
            webbrowser.open(local_url)

    serve_site(site, host, port, report_ready)


def serve_site(site: Site, host: str, port: int, on_ready: Callable[[], None]) -> None:
    """Serve `site` until SIGINT or SIGTERM. `on_ready` runs in a thread once the port is open."""
    address = resolve_listen_address(host, port)
    StoreDirectory()  # raises here, rather than in every HTTP process
    raise_descriptor_limit()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # also reaches libraries imported late
    server = Granian(
        "orthofit",
        address,
        port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=_count_http_processes(site),
        blocking_threads=MAX_THREADS,
        backpressure=4 * MAX_THREADS,
        backpressure_timeout=10_000,
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=1,
        log_level=LogLevels.error,
    )
    _stop_on_hangup(server)
    with closing(ProcessPool(preload=POOL_PRELOAD)) as pool:

        def finish_start() -> None:
            _wait_until_listening(WILDCARD_HOSTS.get(address, address), port)
            Thread(target=on_ready, daemon=True).start()
            time.sleep(POOL_WARM_UP_DELAY_SECONDS)
            pool.ensure_worker()

        Thread(target=finish_start, daemon=True).start()
        loader = partial(_load_application, site, serve_pool(pool))
        server.serve(target_loader=loader, wrap_loader=False)


def print_addresses(local_url: str, site: Site) -> None:
    """Print where the app runs, with the class's address, its QR code and the alternatives."""
    print(f"Orthofit is running at {local_url} (Ctrl+C stops it)", flush=True)
    if site.url:
        import segno

        print(f"The class's address is {site.url}", flush=True)
        segno.make_qr(site.url).terminal()
    if site.other_urls:
        print(f"On this computer's other networks: {', '.join(site.other_urls)}", flush=True)


def _stop_on_hangup(server: Any) -> None:
    """Granian reloads on SIGHUP, so closing the terminal would leave it running. nohup is kept."""
    if sys.platform != "win32":
        is_ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        handler = signal.SIG_IGN if is_ignored else server.signal_handler_interrupt
        server.on_startup(partial(signal.signal, signal.SIGHUP, handler))


def _count_http_processes(site: Site) -> int:
    if text := os.environ.get("ORTHOFIT_WORKERS"):
        if not text.isdecimal() or not 1 <= int(text) <= 64:
            raise SettingsError.from_value("ORTHOFIT_WORKERS", text, "a whole number from 1 to 64")
        return int(text)
    return min(count_cores(), MAX_CLASS_PROCESSES if site.url else MAX_LOCAL_PROCESSES)


def _wait_until_listening(address: str, port: int) -> None:
    while True:
        try:
            socket.create_connection((address, port), timeout=1).close()
            return
        except OSError:
            time.sleep(0.02)


def _load_application(site: Site, pool_address: Any) -> Any:
    """Return the WSGI application. Granian calls this in each HTTP process."""
    bind_to_parent()
    # Finalizing the interpreter under a request that is still running makes granian panic.
    atexit.register(os._exit, 0)
    gc.disable()  # The imports would trigger many collections that free nothing.
    from orthofit.data.store.uploads import Store

    from .application import create_app
    from .warm_up import populate_caches

    connect_pool(pool_address)
    server = create_app(site, Store()).server
    gc.freeze()  # A full collection stops every request, so it skips the libraries' objects.
    gc.set_threshold(20_000)  # more than a request allocates
    gc.enable()
    Thread(target=populate_caches, args=(server, site), daemon=True).start()
    return server
