import csv
import io
import json
import socket
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
import psutil
import pytest
from IPython import display as notebook

from orthofit.errors import SettingsError
from orthofit.server.launch import launch_app
from orthofit.server.system import ListenError

open_url = build_opener(ProxyHandler({})).open


def test_app_serves_the_exact_frame_on_loopback_until_it_is_stopped(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=["u", "v; w", "µ"])
    frame["site"] = pd.Categorical(["007", "1,5"] * 6)
    displayed, before = [], set(psutil.Process().children())
    monkeypatch.setattr(notebook, "display", displayed.append)
    monkeypatch.setenv("ORTHOFIT_URL", "https://public.test/")
    with launch_app(frame, display="inline") as app:
        (process,) = set(psutil.Process().children()) - before
        processes, directory = [process, *process.children()], Path(process.cmdline()[-1])
        url = urlsplit(app.url)
        assert [element.src for element in displayed] == [app.url]
        assert "X-Frame-Options" not in open_url(app.url).headers
        sockets = [
            each for p in processes for each in p.net_connections() if each.status == "LISTEN"
        ]
        assert {tuple(each.laddr) for each in sockets} == {("127.0.0.1", url.port)}

        body = json.dumps({"kind": "csv", "address": f"?{url.query}"}).encode()
        export = Request(f"http://{url.netloc}/export", body, {"Content-Type": "application/json"})
        rows = list(csv.DictReader(io.StringIO(open_url(export).read().decode("utf-8-sig"))))
        assert [row["site"] for row in rows] == list(frame["site"])
        for name in frame.columns[:3]:
            assert [float(row[name]) for row in rows] == list(frame[name])
    app.stop()
    assert not app.is_running and not directory.exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", url.port))


@pytest.mark.parametrize(("name", "value"), [("page", "x"), ("display", "x"), ("port", 70_000)])
def test_invalid_argument_is_named(name, value):
    with pytest.raises(SettingsError) as raised:
        launch_app(**{name: value})
    assert raised.value.parameter == name


def test_busy_port_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.raises(ListenError):
        launch_app(port=listener.getsockname()[1], display="none")
