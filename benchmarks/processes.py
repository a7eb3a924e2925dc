"""Starting and stopping servers, for the benchmarks and the tests."""

import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from orthofit.server.system import find_free_port

__all__ = [
    "ROOT",
    "create_temporary_directory",
    "find_free_port",
    "run_orthofit",
    "run_process",
    "serve_with_empty_store",
]

ROOT = Path(__file__).parents[1]
START_TIMEOUT_SECONDS = 60


@contextmanager
def create_temporary_directory():
    """Yield a directory that is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="orthofit-bench-") as directory:
        yield Path(directory)


@contextmanager
def run_process(command, url, env=None, cwd=ROOT, **popen_options):
    """Run a server until the block ends, starting the block once `url` answers."""
    environment = os.environ | (env or {})
    process = subprocess.Popen(
        command, cwd=cwd, env=environment, stdout=subprocess.DEVNULL, **popen_options
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while True:
            try:
                opener.open(url, timeout=5).close()
                break
            except OSError:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command} did not start") from None
                time.sleep(0.02)
        yield process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def run_orthofit(port=None, env=None, **popen_options):
    """Yield the URL and process of the built-in server. One HTTP process keeps its start cheap."""
    port = port or find_free_port()
    url = f"http://127.0.0.1:{port}/"
    command = [sys.executable, "app.py", "--port", str(port), "--no-browser"]
    env = {"ORTHOFIT_WORKERS": "1"} | (env or {})
    with run_process(command, url + "health", env, **popen_options) as process:
        yield url, process


@contextmanager
def serve_with_empty_store(**env):
    """Yield the URL, process and store directory of a server with its default processes."""
    with create_temporary_directory() as directory:
        env = {"ORTHOFIT_STORE": str(directory), "ORTHOFIT_WORKERS": ""} | env
        with run_orthofit(env=env) as (url, process):
            yield url, process, directory
