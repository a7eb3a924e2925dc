"""Which requests the server accepts, and what a browser may do with its pages."""

from urllib.parse import urlsplit

from flask import Flask, Response, request

from .site import Site, is_loopback

SECURITY_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), microphone=(), geolocation=()",
}
LOOPBACK_ORIGINS = "http://localhost:* http://127.0.0.1:* https://localhost:* https://127.0.0.1:*"


def install_guard(server: Flask, site: Site, script_hashes: list[str]) -> None:
    """Check every request to `server` before any other hook, and add the security headers."""
    ancestors = LOOPBACK_ORIGINS if site.is_embeddable else "'none'"
    # Dash and plotly write styles inline, and plotly makes its images through data and blob URLs.
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(script_hashes)}; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; "
        f"base-uri 'none'; form-action 'none'; frame-ancestors {ancestors}"
    )
    headers = [*SECURITY_HEADERS.items(), ("Content-Security-Policy", policy)]
    if not site.is_embeddable:
        headers.append(("X-Frame-Options", "DENY"))

    def check_request() -> Response | None:
        # DNS rebinding can point another site's name at 127.0.0.1, but cannot fake Host.
        host = _parse_hostname(f"//{request.host}")
        is_known_host = is_loopback(host) or (host and host == site.hostname)
        if is_loopback(request.remote_addr or "") and not is_known_host:
            return _reject_request("This host name is unknown. Set ORTHOFIT_URL to allow it.")
        if request.method == "POST" and _is_cross_site(site):
            return _reject_request("Cross-site requests are refused. Use Orthofit's own page.")
        if request.content_encoding:  # Dash would decompress it, past the limit on its size.
            return _reject_request("Compressed requests are refused. Send a plain body.", 415)
        return None

    server.before_request_funcs.setdefault(None, []).insert(0, check_request)

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers.extend(headers)
        if request.method == "POST":
            response.headers["Cache-Control"] = "no-store"
        return response


def _is_cross_site(site: Site) -> bool:
    """Browsers send Sec-Fetch-Site on https and localhost, and only Origin over plain http."""
    if relation := request.headers.get("Sec-Fetch-Site"):
        return relation not in ("none", "same-origin")
    origin = request.headers.get("Origin")
    own_urls = filter(None, (request.host_url, site.url))
    return origin is not None and _parse_authority(origin) not in map(_parse_authority, own_urls)


def _parse_authority(url: str) -> str:
    """Return the host and port as a browser writes them."""
    scheme, _, rest = url.lower().partition("://")
    return rest.partition("/")[0].removesuffix(":443" if scheme == "https" else ":80")


def _parse_hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _reject_request(reason: str, status: int = 403) -> Response:
    return Response(reason, status, mimetype="text/plain")
