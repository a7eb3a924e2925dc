"""This computer's addresses, from its interfaces and its routing table. No packet is sent."""

import re
import subprocess
import sys
from contextlib import suppress
from ipaddress import IPv4Address
from pathlib import Path

import ifaddr

# A VPN can hold the default route, but a class cannot connect through it.
_TUNNEL = re.compile(r"(?i)^(utun|tun|tap|wg|ppp|ipsec|tailscale|zt)|vpn|wintun|wireguard")
_VIRTUAL = re.compile(r"(?i)^(docker|br-|bridge|veth|virbr|vmnet|vboxnet)|virtual|vmware|hyper-v")
# Each system's IPv4 default routes. `interface` is an adapter's name, or on Windows its address.
_DEFAULT_ROUTE = {
    "linux": r"^(?P<interface>\S+)\t0{8}\t\w+\t\w+\t\d+\t\d+\t(?P<metric>\d+)\t0{8}\t",
    "darwin": r"^default +\S+ +\S+ +(?P<interface>\S+)(?P<metric>)",
    "win32": r"^ *0\.0\.0\.0 +0\.0\.0\.0 .* (?P<interface>\d[\d.]{6,}) +(?P<metric>\d+) *$",
}


def list_network_addresses() -> list[str]:
    """Return the IPv4 addresses at which others may reach this computer, the likeliest first.

    The default route's interface comes first, then other physical ones, then virtual adapters and
    tunnels. With no network, the list holds only the loopback address.
    """
    routes = parse_default_routes(read_routing_table(), sys.platform)
    ranks = {}
    for adapter in ifaddr.get_adapters():
        for address in (IPv4Address(ip.ip) for ip in adapter.ips if isinstance(ip.ip, str)):
            names = (adapter.nice_name, str(address))
            ranks[address] = (
                address.is_link_local,
                bool(_TUNNEL.search(adapter.nice_name)),
                min((routes.index(name) for name in names if name in routes), default=len(routes)),
                bool(_VIRTUAL.search(adapter.nice_name)),
                not address.is_private,
            )
    ranked = sorted(ranks, key=ranks.__getitem__)
    return [str(address) for address in ranked if not address.is_loopback] or ["127.0.0.1"]


def read_routing_table() -> str:
    """Return the IPv4 routing table as the system prints it, or "" if it cannot be read."""
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "linux":
            return Path("/proc/net/route").read_text()
        command = "route print -4" if sys.platform == "win32" else "netstat -rn -f inet"
        return subprocess.check_output(command.split(), text=True, errors="replace", timeout=5)
    return ""


def parse_default_routes(routing_table: str, platform: str) -> list[str]:
    """Return the interfaces that have a default route, in order of preference."""
    pattern = _DEFAULT_ROUTE.get(platform, _DEFAULT_ROUTE["darwin"])
    matches = re.finditer(pattern, routing_table, re.MULTILINE)
    return [match["interface"] for match in sorted(matches, key=lambda m: int(m["metric"] or 0))]
