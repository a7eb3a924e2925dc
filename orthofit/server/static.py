"""Compression and caching. Scripts are compressed once, and then cached by the browser."""

import mimetypes

from dash.fingerprint import check_fingerprint
from flask import Flask, Request, Response, request
from flask_compress import Compress

from orthofit.components.assets import PLOTLY_PATH, compute_version

YEAR_SECONDS = 365 * 24 * 3600
_PLOTLY_SOURCE = PLOTLY_PATH.read_bytes()
PLOTLY_SCRIPT = f"plotly-{compute_version(_PLOTLY_SOURCE)}.js"
ENCODINGS = ("br", "gzip")  # Browsers accept br only on https and localhost.
# Windows takes these from its registry, where a script can be text/plain, which nosniff blocks.
MIME_TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_LIBRARY_PREFIX = "/_dash-component-suites/"
_LAYOUT_PATHS = ("/_dash-layout", "/_dash-dependencies")


class _CompressedScripts(dict[str, bytes]):
    """The compressed form of each library script, of which there are a fixed few."""

    def set(self, key: str, value: bytes) -> None:
        if not key.endswith(";"):  # Flask-Compress writes "encoding;key"
            self[key] = value


def install_static(server: Flask, compresses_replies: bool) -> None:
    """Add plotly.js, compression and cache headers to `server`.

    `compresses_replies` is for a network: within one computer it costs more time than it saves.
    """
    for suffix, mime_type in MIME_TYPES.items():
        mimetypes.add_type(mime_type, suffix)
    text_types = ["text/javascript", "application/javascript", "text/css", "text/html"]
    server.config.update(
        SEND_FILE_MAX_AGE_DEFAULT=YEAR_SECONDS,  # Dash puts each asset's date in its address
        COMPRESS_MIMETYPES=[*text_types, "application/json"],
        COMPRESS_ALGORITHM=list(ENCODINGS),
        COMPRESS_BR_LEVEL=5,
        COMPRESS_CACHE_BACKEND=_CompressedScripts,
        COMPRESS_CACHE_KEY=_get_cache_key,
        COMPRESS_REGISTER=False,
    )
    compress = Compress(server)

    @server.after_request
    def finalize_response(response: Response) -> Response:
        if request.path in _LAYOUT_PATHS:
            response.add_etag()
            response.cache_control.no_cache = True
        if request.method == "POST" and not (compresses_replies and response.is_json):
            return response
        return compress.after_request(response)

    @server.get(f"/{PLOTLY_SCRIPT}")
    def send_plotly() -> Response:
        headers = {"Cache-Control": f"public, max-age={YEAR_SECONDS}, immutable"}
        return Response(_PLOTLY_SOURCE, mimetype="text/javascript", headers=headers)


def _get_cache_key(request: Request) -> str:
    """Name a library script, whatever its fingerprint. Anything else has no key."""
    if request.path.startswith(_LIBRARY_PREFIX):
        return str(check_fingerprint(request.path)[0])
    return PLOTLY_SCRIPT if request.path == f"/{PLOTLY_SCRIPT}" else ""
