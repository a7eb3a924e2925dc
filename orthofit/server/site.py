"""Where the app is reached: its path prefix, and the addresses to give a class."""

import ipaddress
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from orthofit.errors import SettingsError

from .network import list_network_addresses

WILDCARD_HOSTS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # each with its loopback address
_PUBLIC_URL = re.compile(
    r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w.~%+-]+)*/?", re.ASCII
)


@dataclass(frozen=True)
class Site:
    """The app's public identity.

    Attributes
    ----------
    url : str
        Ends in a slash. Empty when only this computer can reach the app.
    other_urls : tuple of str
        The same app on this computer's other network interfaces.
    is_embeddable : bool
        A page from a loopback origin, such as a notebook, may show the app in a frame.
    """

    url: str = ""
    other_urls: tuple[str, ...] = ()
    is_embeddable: bool = False

    @classmethod
    def from_listener(cls, host: str = "127.0.0.1", port: int = 0) -> "Site":
        """Return the site that ORTHOFIT_URL names, or else the one that `host` and `port` give.

        Raises
        ------
        SettingsError
            If ORTHOFIT_URL is not an absolute URL without a query.
        """
        if url := os.environ.get("ORTHOFIT_URL"):
            if not _PUBLIC_URL.fullmatch(url):
                requirement = "a whole address with no query, such as https://example.org/orthofit/"
                raise SettingsError.from_value("ORTHOFIT_URL", url, requirement)
            return cls(url.rstrip("/") + "/")
        if is_loopback(host):
            return cls()
        addresses = list_network_addresses() if host in WILDCARD_HOSTS else [host]
        url, *other_urls = (format_url(address, port) for address in addresses)
        return cls(url, tuple(other_urls))

    @property
    def urls(self) -> list[str]:
        """Every public address, the likeliest first."""
        return [self.url, *self.other_urls] if self.url else []

    @property
    def root(self) -> str:
        """The path prefix, which starts and ends with a slash."""
        return urlsplit(self.url).path or "/"

    @property
    def hostname(self) -> str:
        """The host name in `url`."""
        return urlsplit(self.url).hostname or ""


def format_url(host: str, port: int) -> str:
    """Return the root URL of a plain HTTP server."""
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


@lru_cache(maxsize=64)  # called twice for each request
def is_loopback(host: str) -> bool:
    """Whether `host`, an IP address or a name, can only mean this computer."""
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"
