"""The guards, through Flask's test client: the names here are only header values."""

import base64
import gzip
import hashlib
import json
import re
from urllib.parse import urlsplit

import pytest

from orthofit.data.limits import MAX_BYTES
from orthofit.server.application import create_app
from orthofit.server.routes import MAX_REQUEST_BYTES
from orthofit.server.site import Site

CALLBACK = "/_dash-update-component"
TABLE = b"x,y\n1,2\n3,5\n"


def test_loopback_answers_only_to_its_own_names(client):
    for host in ("localhost", "localhost:8123", "127.0.0.1:8123", "[::1]:8123"):
        assert client.get("/health", headers={"Host": host}).status_code == 200
    for host in (
        "other.test",
        "127.0.0.1.other.test",
        "localhost.other.test:80",
        "[",
        "a@localhost",
    ):
        for path in ("/", "/health", "/_dash-layout", "/assets/icon.svg", "/qr.svg"):
            assert client.get(path, headers={"Host": host}).status_code == 403, (host, path)


def test_a_class_and_a_proxy_may_use_other_names(client, create_client):
    student = {"REMOTE_ADDR": "192.0.2.7"}
    assert (
        client.get("/", headers={"Host": "teacher.test"}, environ_base=student).status_code == 200
    )
    proxied = create_client("https://Stats.test/fit/")
    assert proxied.get("/", headers={"Host": "stats.test"}).status_code == 200
    assert proxied.get("/", headers={"Host": "other.test"}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost"},
    ],
)
def test_other_sites_cannot_post(client, store, build_callback_body, headers):
    assert client.post("/upload", data=TABLE, headers=headers).status_code == 403
    assert client.post(CALLBACK, json=build_callback_body({}), headers=headers).status_code == 403
    assert not list(store.directory.rglob("raw"))


def test_the_page_and_scripts_can_post(create_client):
    client = create_client("https://Stats.test:443/fit/")
    for headers in (
        {},
        {"Origin": "http://localhost"},
        {"Origin": "https://stats.test"},
        {"Sec-Fetch-Site": "same-origin"},
    ):
        response = client.post("/upload", data=TABLE, headers=headers)
        assert "id" in response.json
        assert response.headers["Cache-Control"] == "no-store"


def test_every_kind_of_answer_has_the_security_headers(client):
    responses = [
        client.get(path) for path in ("/", "/qr.svg", "/assets/icon.svg", "/assets/none.js")
    ]
    for response in (
        *responses,
        client.post("/upload"),
        client.get("/", headers={"Host": "a.test"}),
    ):
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert response.headers["X-Frame-Options"] == "DENY"
        assert response.headers["Referrer-Policy"] == "same-origin"
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
        assert "Access-Control-Allow-Origin" not in response.headers


def test_the_policy_allows_the_pages_own_scripts_and_no_other_origin(client):
    page = client.get("/")
    rules = (rule.split() for rule in page.headers["Content-Security-Policy"].split(";"))
    policy = {name: set(sources) for name, *sources in rules}
    inline = re.findall(r"<script(?![^>]*(?:src=|json))[^>]*>(.*?)</script>", page.text, re.S)
    digests = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in inline)
    assert policy.pop("script-src") == {"'self'", *(f"'sha256-{each}'" for each in digests)}
    assert set().union(*policy.values()) <= {
        "'self'",
        "'none'",
        "'unsafe-inline'",
        "data:",
        "blob:",
    }
    assert not re.search(r'(src|href)="(https?:)?//', page.text)


def test_only_an_upload_may_be_large(client, build_callback_body):
    large = build_callback_body({"address": "x" * MAX_REQUEST_BYTES})
    assert client.post(CALLBACK, json=large).status_code == 413
    packed = {"data": gzip.compress(json.dumps(large).encode()), "content_type": "application/json"}
    assert client.post(CALLBACK, headers={"Content-Encoding": "gzip"}, **packed).status_code == 415
    assert "id" in client.post("/upload", data=TABLE * (MAX_REQUEST_BYTES // 10)).json


@pytest.mark.parametrize(
    ("size", "error_type"),
    [(MAX_BYTES + 1, "TableError"), (1000, "IncompleteUploadError"), (0, "TableError")],
)
def test_an_upload_of_the_wrong_size_leaves_nothing(client, store, size, error_type):
    response = client.post("/upload", data=TABLE, environ_overrides={"CONTENT_LENGTH": str(size)})
    assert response.status_code == 400
    assert response.json["type"] in (error_type, "LimitError")
    assert not list(store.directory.glob("*/uploads/*"))


def test_garbage_to_any_route_gives_no_traceback(client, build_callback_body, caplog):
    values = [None, 7, "x", "\ud800", [], [1], {}, {"output": "x"}, {"streamDownlink": {}}]
    bodies = [b"", b"\xff\x00", b"{", b"[" * 5000]
    bodies += [json.dumps(v) for v in (*values, build_callback_body({}) | {"inputs": 3})]
    for rule in client.application.url_map.iter_rules():
        for segment in ("x", "%00", "..%2f..%2fapp.py", "a.v1m1.js", "é" * 300):
            path = re.sub("<.*?>", segment, rule.rule)
            assert client.get(f"{path}?address={segment}").status_code < 500, path
        for body in bodies if "POST" in rule.methods else ():
            response = client.post(path, data=body, content_type="application/json")
            assert response.status_code < 500, (rule, body)
    assert [record.message for record in caplog.records if record.exc_info] == []


def test_garbage_inside_a_request_is_answered_without_detail(client, build_callback_body):
    for value in (7, "\ud800", [1], {"a": None}, [{"control": "x?"}]):
        for request in (value, *({key: value} for key in ("address", "files", "changes", "job"))):
            response = client.post(CALLBACK, json=build_callback_body(request))
            assert response.status_code in (200, 400)
            assert "Traceback" not in response.text


def test_only_an_embeddable_site_can_be_framed_and_only_from_loopback(client, store):
    def get_frame_ancestors(response):
        return response.headers["Content-Security-Policy"].partition("frame-ancestors ")[2].split()

    assert get_frame_ancestors(client.get("/")) == ["'none'"]
    response = create_app(Site(is_embeddable=True), store).server.test_client().get("/")
    assert "X-Frame-Options" not in response.headers
    hosts = {urlsplit(origin).hostname for origin in get_frame_ancestors(response)}
    assert hosts == {"localhost", "127.0.0.1"}
