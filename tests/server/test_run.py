"""The built-in server as a process, on loopback."""

import errno
import json
import os
import resource
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from benchmarks.client import RequestError, Session
from benchmarks.processes import run_orthofit
from orthofit.cli import main
from orthofit.server.system import MIN_DESCRIPTORS, ListenError, resolve_listen_address

# UTF-16 has NUL bytes, so it is parsed in the pool like any binary format.
BINARY_CSV = "a,b,c\n1,2,3\n2,1,7\n4,4,1\n9,3,3\n".encode("utf-16")
SLOW_ADDRESS = "?n=1000000&robust=1&fit=line"
open_url = build_opener(ProxyHandler({})).open


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Two HTTP processes, started with macOS's limit of 256 descriptors."""
    directory, hard_limit = (
        tmp_path_factory.mktemp("run"),
        resource.getrlimit(resource.RLIMIT_NOFILE)[1],
    )
    lower_limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (256, hard_limit))
    env = {"ORTHOFIT_STORE": str(directory), "ORTHOFIT_WORKERS": "2"}
    with (
        (directory / "stderr").open("w") as stderr,
        run_orthofit(None, env, start_new_session=True, preexec_fn=lower_limit, stderr=stderr) as (
            url,
            process,
        ),
    ):
        yield url, process, directory


def test_descriptor_limit_is_raised(server):
    url, process, _ = server
    soft_limit, hard_limit = psutil.Process(process.pid).rlimit(resource.RLIMIT_NOFILE)
    assert soft_limit == min(MIN_DESCRIPTORS, hard_limit)
    assert json.load(open_url(url + "health")) == {"status": "ok"}


def test_busy_port_is_refused_although_it_could_be_shared(server, capsys):
    port = urlsplit(server[0]).port
    with pytest.raises(ListenError) as raised:
        resolve_listen_address("localhost", port)
    assert (raised.value.port, raised.value.error_number) == (port, errno.EADDRINUSE)
    assert main(["--port", str(port), "--no-browser"]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_interrupted_upload_leaves_nothing(server):
    url, _, directory = server
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as connection:
        connection.sendall(
            b"POST /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n1,2"
        )
        wait_until(lambda: list(directory.glob("v1/uploads/*/partial-*")))
    wait_until(lambda: not list(directory.glob("v1/uploads/*")))


def test_every_connection_reaches_the_same_pool_worker(server):
    url, process, _ = server
    for _ in range(8):
        with closing((session := Session(url)).http):
            assert "4 of 4" in session.upload("a.csv", BINARY_CSV)["slots"]["summary"]
    children = psutil.Process(process.pid).children(recursive=True)
    workers = [child for child in children if "--multiprocessing-fork" in child.cmdline()]
    assert len(workers) == 2 + 1


def test_user_cancels_a_job(server):
    url = server[0]
    with ThreadPoolExecutor(1) as threads, closing((session := Session(url, SLOW_ADDRESS)).http):
        future = threads.submit(session.send_changes, job="slow")
        open_url(url + "cancel/slow", b"").close()
        assert isinstance(future.exception(), RequestError)


def test_ctrl_c_leaves_no_process_and_prints_nothing(server):
    url, process, directory = server
    with ThreadPoolExecutor(1) as threads, closing((session := Session(url, SLOW_ADDRESS)).http):
        before = set(directory.glob("v1/notes/*"))
        threads.submit(session.send_changes, job="interrupted")
        wait_until(lambda: set(directory.glob("v1/notes/*")) - before)
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 0
    wait_until(lambda: not any(map(is_running, children)), 10)
    assert (directory / "stderr").read_text() == ""


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGHUP])
def test_killed_server_leaves_no_process_and_prints_nothing(signal_number, capfd):
    body = json.dumps({"kind": "report", "address": "components"})
    with run_orthofit() as (url, process):
        for _ in range(10):  # These are still running, with no client, when the signal arrives.
            with closing(Session(url).http) as connection:
                connection.request("POST", "/export", body, {"Content-Type": "application/json"})
                time.sleep(0.01)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal_number)
        process.wait(30)
    assert children
    assert capfd.readouterr().err == ""
    wait_until(lambda: not any(map(is_running, children)), 10)
