"""`orthofit.launch_app`: the page on a DataFrame, from a notebook or a script."""

import os
import shutil
import subprocess
import sys
import tempfile
import weakref
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self
from urllib.parse import urlencode

from orthofit.errors import OrthofitError, SettingsError

from .site import format_url
from .system import find_free_port, resolve_listen_address

if TYPE_CHECKING:
    import pandas as pd

HOST = "127.0.0.1"
LIFETIME_HOURS = 24 * 365  # The data last as long as the server does.
STOP_TIMEOUT_SECONDS = 10
DISPLAY_MODES = ("auto", "inline", "browser", "none")


class LaunchError(OrthofitError):
    """The server exited with `exit_code` before it was ready."""

    exit_code: int


class AppHandle:
    """A running app. It stops on `stop()`, at the end of a `with` block, or when Python exits.

    Attributes
    ----------
    url : str
        The page's address, which only this computer can reach.
    """

    def __init__(self, url: str, process: "subprocess.Popen[bytes]", directory: Path) -> None:
        self.url, self._process = url, process
        # Tied to the class, not the handle: a notebook's cell need not keep the handle.
        self._finalizer = weakref.finalize(AppHandle, _stop_server, process, directory)

    @property
    def is_running(self) -> bool:
        """Whether the server's process is alive."""
        return self._process.poll() is None

    def stop(self) -> None:
        """Stop the server and delete its copy of the data. A second call does nothing."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<Orthofit app at {self.url}>" if self.is_running else "<Orthofit app, stopped>"


def launch_app(
    frame: "pd.DataFrame | Any | None" = None,
    *,
    page: str = "fit",
    port: int | None = None,
    display: Literal["auto", "inline", "browser", "none"] = "auto",
    height: int = 760,
) -> AppHandle:
    """Open the app on `frame`. It runs in a process of its own, and listens on loopback only.

    Parameters
    ----------
    frame : DataFrame or array of shape (n, p), optional
        The data, which are copied without loss. By default the app opens on generated data.
    page : {"fit", "planes", "lines", "components", "regression", "lessons"}
        The page to open.
    port : int, optional
        By default, any free port.
    display : {"auto", "inline", "browser", "none"}
        "auto" is "inline" in a Jupyter kernel, and "browser" elsewhere.
    height : int
        Of the inline frame, in pixels.

    Returns
    -------
    AppHandle
        Has the `url`, and stops the app. It is also a context manager.

    Raises
    ------
    SettingsError
        If `page`, `port` or `display` is invalid.
    ListenError
        If `port` is busy.
    """
    from orthofit.lessons.settings import PAGE_TITLES

    for name, value, choices in (("page", page, PAGE_TITLES), ("display", display, DISPLAY_MODES)):
        if value not in choices:
            raise SettingsError.from_value(name, value, f"one of {', '.join(choices)}")
    if port is not None and port not in range(1, 65536):
        raise SettingsError.from_value("port", port, "a whole number from 1 to 65535")
    port = port or find_free_port()
    resolve_listen_address(HOST, port)
    directory = Path(tempfile.mkdtemp(prefix="orthofit-app-"))
    try:
        query = "" if frame is None else f"?{urlencode({'shared': _store_frame(frame, directory)})}"
        process = _start_server(port, directory)
    except BaseException:
        shutil.rmtree(directory, ignore_errors=True)
        raise
    url = format_url(HOST, port) + ("" if page == "fit" else page) + query
    handle = AppHandle(url, process, directory)
    with ExitStack() as on_failure:
        on_failure.enter_context(handle)
        if not (process.stdout and process.stdout.readline()):
            exit_code = process.wait()
            raise LaunchError(f"The server exited with status {exit_code}.", exit_code=exit_code)
        _display_app(url, display, height)
        on_failure.pop_all()
    return handle


def _display_app(url: str, display: str, height: int) -> None:
    if display == "inline" or (display == "auto" and _is_in_notebook()):
        from IPython import display as notebook

        notebook.display(notebook.IFrame(url, "100%", height, extras=['title="Orthofit"']))
    elif display != "none":
        webbrowser.open(url)


def _store_frame(frame: Any, directory: Path) -> str:
    """Store the frame's table, and return its share token."""
    from orthofit.api.frames import to_table
    from orthofit.data.store.uploads import Store

    store = Store(directory, capacity=sys.maxsize, lifetime=LIFETIME_HOURS * 3600)
    return store.share(store.add_table(to_table(frame)))


def _start_server(port: int, directory: Path) -> "subprocess.Popen[bytes]":
    """A subprocess, since multiprocessing would run the user's script again in its children."""
    import orthofit

    search_path = [str(Path(orthofit.__file__).parents[1]), *filter(None, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "orthofit.server.embedded", str(port), str(directory)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
        # Interrupting a notebook's cell signals the kernel's whole process group.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _stop_server(process: "subprocess.Popen[bytes]", directory: Path) -> None:
    try:
        process.communicate(timeout=STOP_TIMEOUT_SECONDS)  # It exits when its input closes.
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    shutil.rmtree(directory, ignore_errors=True)


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return bool(ipython and hasattr(ipython.get_ipython(), "kernel"))
