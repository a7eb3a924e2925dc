"""The life of an upload behind a reverse proxy, and on several gunicorn workers."""

import sys
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from benchmarks.client import RequestError, Session
from benchmarks.processes import find_free_port, run_orthofit, run_process

TABLE = "a,b,c\n" + "".join(f"{i}.5,{i * i % 7}.1,{i**3 % 11}.2\n" for i in range(23))
PREFIX = "/courses/fit"


@contextmanager
def run_proxy(port):
    """Forward the requests under PREFIX to a local port, alternately with and without PREFIX.

    Yields the public URL, and a list of the paths outside PREFIX that were requested.
    """
    forwarded_paths, unprefixed_paths = [], []

    class ProxyHandler(BaseHTTPRequestHandler):
        def send_upstream(self):
            if not self.path.startswith(PREFIX):
                unprefixed_paths.append(self.path)
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers, path = dict(self.headers), self.path
            forwarded_paths.append(path)
            if len(forwarded_paths) % 2:  # As nginx does by default, this also replaces Host.
                path = path.removeprefix(PREFIX)
                del headers["Host"]
            with closing(HTTPConnection("127.0.0.1", port)) as upstream, suppress(ConnectionError):
                upstream.request(self.command, path, body, headers)
                response = upstream.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name.lower() not in ("transfer-encoding", "connection"):
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.read())
            return None

        do_GET = do_POST = send_upstream

    class ProxyServer(ThreadingHTTPServer):
        request_queue_size = 64

    with ProxyServer(("127.0.0.1", 0), ProxyHandler) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{PREFIX}/", unprefixed_paths
        finally:
            server.shutdown()


def test_page_works_behind_a_proxy_with_a_prefix(new_tab):
    port = find_free_port()
    with run_proxy(port) as (url, unprefixed_paths), run_orthofit(port, {"ORTHOFIT_URL": url}):
        tab = new_tab(url).open_address().upload_file("a.csv", TABLE)
        summary = tab.get_text()
        assert "23 of 23" in summary
        link = (
            tab.press_button("Copy link")
            .press_button("Share and copy link")
            .page.input_value("#link")
        )
        assert link.startswith(url)
        assert tab.open_address(link.removeprefix(url)).get_text() == summary
        assert tab.click_text("Compare lines", "nav").page.url.startswith(f"{url}lines?")
        assert tab.click_text("Join").get_text("#public") == url
        tab.page.wait_for_function("() => document.querySelector('#join img').naturalWidth > 0")
    assert unprefixed_paths == []


def test_gunicorn_workers_share_uploads_and_have_a_pool(tmp_path):
    port, log_path = find_free_port(), tmp_path / "log"
    url = f"http://127.0.0.1:{port}/"
    command = [sys.executable, "-m", "gunicorn", "-w", "2", "-b", f"127.0.0.1:{port}"]
    command += [
        "--access-logfile",
        str(log_path),
        "--access-logformat",
        "%(p)s %(m)s",
        "app:server",
    ]

    def count_answering_workers():
        return len({line for line in log_path.read_text().splitlines() if "POST" in line})

    with run_process(command, url + "health", {"ORTHOFIT_STORE": str(tmp_path)}):
        owner = Session(url)
        reply = owner.upload("a.csv", TABLE.encode("utf-16"), {"share": True})  # parsed in the pool
        viewer = Session(url, reply["link"])
        for _ in range(2000):
            assert "23 of 23" in viewer.send_changes()["slots"]["summary"]
            if count_answering_workers() == 2:
                break
        assert count_answering_workers() == 2
        owner.send_changes({"remove": True})
        for _ in range(10):
            with pytest.raises(RequestError, match="removed"):
                viewer.send_changes()
    assert not list(tmp_path.rglob("raw"))
