"""What the server needs from the operating system: a free port and enough file descriptors."""

import errno
import socket
import sys
from contextlib import suppress

from orthofit.errors import UsageError

from .site import WILDCARD_HOSTS

MIN_DESCRIPTORS = 10_240  # a browser holds up to six connections; this is macOS's ceiling


class ListenError(UsageError):
    """The server cannot listen on `host` and `port`. `error_number` is the system's errno."""

    host: str
    port: int
    error_number: int | None


def resolve_listen_address(host: str, port: int) -> str:
    """Return the IP address for `host`, after checking that nothing listens there on `port`.

    Granian binds with SO_REUSEPORT, or SO_REUSEADDR on Windows, so by itself it would share a busy
    port in silence.

    Raises
    ------
    ListenError
        If the port is busy or forbidden, or `host` is not an address of this computer.
    """
    try:
        candidates = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, (address, *_) = min(candidates, key=lambda candidate: candidate[0])
        # macOS and Windows let a wildcard and a loopback listener coexist on one port.
        for probed in filter(None, (address, WILDCARD_HOSTS.get(str(address)))):
            _check_port(family, str(probed), port)
    except OSError as error:
        is_busy = error.errno == errno.EADDRINUSE
        cause = "the port is already in use" if is_busy else error.strerror
        raise ListenError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another with --port or --host.",
            host=host,
            port=port,
            error_number=error.errno,
        ) from None
    return str(address)


def find_free_port() -> int:
    """Return a loopback port that is free now."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def raise_descriptor_limit() -> None:
    """Raise the soft limit on open files to `MIN_DESCRIPTORS`, or as far as the hard limit goes."""
    if sys.platform == "win32":  # Sockets have no such limit there.
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    target = MIN_DESCRIPTORS if hard == resource.RLIM_INFINITY else min(MIN_DESCRIPTORS, hard)
    if soft != resource.RLIM_INFINITY and soft < target:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (target, hard))


def _check_port(family: int, address: str, port: int) -> None:
    with socket.socket(family) as probe:
        # Elsewhere SO_REUSEADDR only ignores the last run's connections in TIME_WAIT.
        option = getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR)
        probe.setsockopt(socket.SOL_SOCKET, option, 1)
        probe.bind((address, port))
