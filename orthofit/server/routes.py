"""The routes beside Dash's own: health, uploads, progress, cancellation and the class's address."""

import io
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import segno
from dash.exceptions import DependencyException
from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import ClientDisconnected, HTTPException

from orthofit.data.store.errors import IncompleteUploadError, StoreError
from orthofit.data.store.uploads import Store
from orthofit.errors import CancelledError, LimitError, OrthofitError, SettingsError, TableError
from orthofit.web.jobs import CANCELLED_MESSAGE
from orthofit.web.progress import JobStatus

from .site import Site

MAX_REQUEST_BYTES = 4_000_000  # of any request but an upload
MAX_QR_BYTES = 1_000


def install_routes(server: Flask, store: Store, site: Site) -> None:
    """Add the routes and the error handlers to `server`."""
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    _install_error_handlers(server)

    @server.get("/health")
    def get_health() -> dict[str, str]:
        return {"status": "ok"}

    @server.post("/upload")
    def receive_upload() -> dict[str, str]:
        """Store the raw body. It is parsed when the page offers its id."""
        if "Transfer-Encoding" in request.headers and request.content_length is None:
            raise TableError("An upload must state its size in a Content-Length header.")
        size = request.content_length or 0
        # The store checks the limit. The extra byte lets it read up to the end of the stream.
        request.max_content_length = size + 1
        name = unquote(request.headers.get("X-File-Name", "data"))
        try:
            return {"id": store.add(request.stream, name, size)}
        except ClientDisconnected:
            raise IncompleteUploadError.from_sizes(size, request.stream.tell()) from None
        except StoreError:
            # A browser reads no response until it has sent the whole body.
            with suppress(ClientDisconnected):
                while request.stream.read(1 << 20):
                    pass
            raise

    @server.get("/progress/<job_id>")
    def get_progress(job_id: str) -> dict[str, Any]:
        return JobStatus(store.messages, job_id).get_progress()

    @server.post("/cancel/<job_id>")
    def cancel_job(job_id: str) -> ResponseReturnValue:
        JobStatus(store.messages, job_id).cancel("user")
        return "", 204

    @server.get("/addresses")
    def list_addresses() -> dict[str, list[str]]:
        return {"urls": site.urls}

    @server.get("/qr.svg")
    def render_qr_code() -> Response:
        """Encode `base`, which is one of the class's addresses, followed by `address`."""
        base = request.args.get("base") or site.url
        if base and base not in site.urls:
            raise SettingsError.from_value("base", base, "one of this server's addresses")
        link = (base or request.host_url) + request.args.get("address", "")
        if (size := len(link.encode())) > MAX_QR_BYTES:
            message = "This link is too long for a QR code. Send it as text."
            raise LimitError(message, size=size, limit=MAX_QR_BYTES)
        image = io.BytesIO()
        segno.make_qr(link).save(image, kind="svg", scale=8, light="white")
        return Response(image.getvalue(), mimetype="image/svg+xml")


def _install_error_handlers(server: Flask) -> None:
    @server.errorhandler(OrthofitError)
    def report_input_error(error: Exception) -> ResponseReturnValue:
        return {"error": str(error), "type": type(error).__name__}, 400

    @server.errorhandler(CancelledError)
    def report_cancellation(error: Exception) -> ResponseReturnValue:
        return {"error": CANCELLED_MESSAGE, "cancelled": True}, 409

    @server.errorhandler(Exception)
    def report_malformed_request(error: Exception) -> ResponseReturnValue:
        """The page's callback reports its own failures, so any other there is a bad request."""
        if isinstance(error, HTTPException):
            return error
        is_too_deep = request.is_json and isinstance(error, RecursionError)
        if is_too_deep or request.path == "/_dash-update-component":
            server.logger.warning("A malformed request was refused: %.200r", error)
            return {"error": "This is not a request that the page sends."}, 400
        if isinstance(error, DependencyException):
            return {"error": "There is no such script."}, 404
        raise error
