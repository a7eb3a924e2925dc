"""The class's address. Interfaces and routing tables are mocked; nothing listens or connects."""

import io
import sys
from types import SimpleNamespace

import pytest
import segno

from orthofit.errors import SettingsError
from orthofit.server import network
from orthofit.server.application import create_app
from orthofit.server.run import print_addresses
from orthofit.server.site import Site

LINUX_ROUTES = (
    "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n"
    "eth1\t00000000\t0100000A\t0003\t0\t0\t700\t00000000\t0\t0\t0\n"
    "tun0\t00000000\t0100080A\t0003\t0\t0\t50\t00000000\t0\t0\t0\n"
    "wlan0\t00000000\t0101A8C0\t0003\t0\t0\t600\t00000000\t0\t0\t0\n"
    "eth0\t00000000\t00000000\t0001\t0\t0\t0\t00000080\t0\t0\t0\n"
    "docker0\t000011AC\t00000000\t0001\t0\t0\t0\t0000FFFF\t0\t0\t0\n"
)
MACOS_ROUTES = """Routing tables

Internet:
Destination        Gateway            Flags               Netif Expire
default            192.168.1.1        UGScg                 en0
default            link#22            UCSIg           bridge100      !
127                127.0.0.1          UCS                   lo0
"""
WINDOWS_ROUTES = """IPv4-Routentabelle
Aktive Routen:
     Netzwerkziel    Netzwerkmaske          Gateway    Schnittstelle Metrik
          0.0.0.0          0.0.0.0   Auf Verbindung         10.0.0.7    281
          0.0.0.0          0.0.0.0      192.168.1.1     192.168.1.20     35
        127.0.0.0        255.0.0.0   Auf Verbindung        127.0.0.1    331
Ständige Routen:
          0.0.0.0          0.0.0.0         10.0.0.1  Standard
"""


@pytest.fixture
def mock_network(monkeypatch):
    def patch_network(platform, routing_table, addresses):
        adapters = [
            SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)])
            for name, ip in addresses.items()
        ]
        monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters)
        monkeypatch.setattr(network, "read_routing_table", lambda: routing_table)
        monkeypatch.setattr(network, "sys", SimpleNamespace(platform=platform))

    monkeypatch.delenv("ORTHOFIT_URL", raising=False)
    return patch_network


def render_qr_code(text):
    image = io.BytesIO()
    segno.make_qr(text).save(image, kind="svg", scale=8, light="white")
    return image.getvalue()


@pytest.mark.parametrize(
    ("platform", "routing_table", "other_name", "default_name"),
    [
        ("linux", LINUX_ROUTES, "eth1", "wlan0"),
        ("darwin", MACOS_ROUTES, "en5", "en0"),
        ("win32", WINDOWS_ROUTES, "Ethernet", "Hyper-V Virtual Ethernet Adapter"),
    ],
)
def test_default_route_comes_first(mock_network, platform, routing_table, other_name, default_name):
    addresses = {"lo": "127.0.0.1", "tun0": "10.8.0.2", "docker0": "172.17.0.1"}
    addresses |= {other_name: "10.0.0.7", "six": ("fe80::1", 0, 2), default_name: "192.168.1.20"}
    mock_network(platform, routing_table, addresses)
    expected = ["192.168.1.20", "10.0.0.7", "172.17.0.1", "10.8.0.2"]
    assert Site.from_listener("0.0.0.0", 81).urls == [f"http://{ip}:81/" for ip in expected]


def test_without_a_default_route_a_physical_adapter_comes_first(mock_network):
    mock_network("linux", "", {"docker0": "172.17.0.1", "eth0": "192.168.1.20"})
    assert Site.from_listener("::", 81).url == "http://192.168.1.20:81/"
    mock_network("linux", "", {"lo": "127.0.0.1"})
    assert Site.from_listener("0.0.0.0", 81).urls == ["http://127.0.0.1:81/"]


def test_own_routing_table_is_readable():
    table = network.read_routing_table()
    assert table
    assert all(name in table for name in network.parse_default_routes(table, sys.platform))


def test_explicit_host_is_the_only_address(mock_network):
    assert Site.from_listener("2001:db8::5", 81).urls == ["http://[2001:db8::5]:81/"]
    assert Site.from_listener("127.0.0.1", 81).urls == Site.from_listener("localhost").urls == []


def test_environment_names_the_address(monkeypatch):
    monkeypatch.setenv("ORTHOFIT_URL", "https://stats.test/~ada/fit")
    site = Site.from_listener()
    assert (site.url, site.root) == ("https://stats.test/~ada/fit/", "/~ada/fit/")


@pytest.mark.parametrize(
    "url", ["stats.test/fit", "/fit/", "http://", "http://a.test/?n=5", "http://a.test/<b>"]
)
def test_partial_address_is_refused(monkeypatch, url):
    monkeypatch.setenv("ORTHOFIT_URL", url)
    with pytest.raises(SettingsError) as raised:
        Site.from_listener()
    assert (raised.value.parameter, raised.value.value) == ("ORTHOFIT_URL", url)


def test_routes_answer_with_and_without_the_prefix(create_client):
    url = "http://teacher.test:8123/fit/"
    client = create_client(url)
    assert url in str(client.get("/fit/_dash-layout").json)
    assert client.get("/fit/qr.svg").data == render_qr_code(url)
    link = client.get("/qr.svg", query_string={"address": "lines?n=9&seed=2"})
    assert link.data == render_qr_code(f"{url}lines?n=9&seed=2")
    assert client.get("/qr.svg?address=" + "x" * 1000).json["type"] == "LimitError"
    assert "<title>Orthofit" in client.get("/fit", follow_redirects=True).text


def test_other_addresses_are_offered(store, capsys):
    site = Site("http://192.168.1.20:81/", ("http://10.0.0.7:81/",))
    client = create_app(site, store).server.test_client()
    assert client.get("/addresses").json == {"urls": site.urls}
    response = client.get("/qr.svg", query_string={"base": site.urls[1]})
    assert response.data == render_qr_code(site.urls[1])
    assert client.get("/qr.svg?base=http://other.test/").status_code == 400

    segno.make_qr(site.url).terminal()
    qr_code = capsys.readouterr().out
    print_addresses("http://127.0.0.1:81/", site)
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("http://127.0.0.1:81/", *site.urls, qr_code))
