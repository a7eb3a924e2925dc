import gzip
import mimetypes
import re

import brotli
import pytest
from flask_compress import flask_compress

from orthofit.server.site import Site
from orthofit.server.static import PLOTLY_SCRIPT, YEAR_SECONDS
from orthofit.server.warm_up import populate_caches

GZIP = {"Accept-Encoding": "gzip, deflate"}


def list_linked_paths(client):
    return re.findall(r'(?:src|href)="([^"]+)"', client.get("/").text)


def test_the_browser_keeps_every_script_and_style(client):
    paths = list_linked_paths(client)
    assert f"/{PLOTLY_SCRIPT}" in paths
    for path in paths:
        assert client.get(path).cache_control.max_age == YEAR_SECONDS, path
        assert path.endswith(".svg") or re.search(r"\d\.\d|\dm\d|[0-9a-f]{12}", path), (
            "it needs a version"
        )
    assert not client.get("/").cache_control.max_age


@pytest.mark.parametrize("path", ["/_dash-layout", "/_dash-dependencies"])
def test_the_layout_is_sent_again_only_if_it_has_changed(client, path):
    first = client.get(path, headers=GZIP)
    assert first.cache_control.no_cache
    assert (
        client.get(path, headers=GZIP | {"If-None-Match": first.headers["ETag"]}).status_code == 304
    )


def test_each_encoding_gives_back_the_script(client):
    path = next(path for path in list_linked_paths(client) if "react-dom" in path)
    plain = client.get(path).data
    for encoding, decompress in 2 * [("gzip", gzip.decompress), ("br", brotli.decompress)]:
        response = client.get(path, headers={"Accept-Encoding": encoding})
        assert decompress(response.data) == plain
        assert len(response.data) < len(plain) / 2
        assert "Accept-Encoding" in response.vary


def test_after_warming_up_no_request_waits_for_compression(client, monkeypatch):
    populate_caches(client.application, Site("http://teacher.test/"))
    scripts = [path for path in list_linked_paths(client) if path.endswith(".js")]
    monkeypatch.delattr(flask_compress, "_compress_data")
    for path in (*scripts, re.sub(r"m\d+", "m1", scripts[-1])):  # whatever its fingerprint
        assert client.get(path, headers=GZIP).content_encoding == "gzip"


def test_replies_are_compressed_for_a_class_and_never_reused(
    client, create_client, build_callback_body
):
    def post_request(client, n):
        return client.post(
            "/_dash-update-component",
            json=build_callback_body({"address": f"?n={n}"}),
            headers=GZIP,
        )

    assert post_request(client, 20).content_encoding is None
    shared = create_client("http://teacher.test/")
    for n in (21, 22):
        assert gzip.decompress(post_request(shared, n).data) == post_request(client, n).data


def test_script_types_do_not_depend_on_the_system(create_client):
    mimetypes.add_type("text/plain", ".mjs")
    create_client("")
    assert mimetypes.guess_type("main.mjs")[0] == "text/javascript"
