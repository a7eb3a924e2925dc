"""The WSGI application: Dash's page with the routes and guards around it."""

import logging
import time
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import unquote

from dash import Dash
from flask import Flask
from threadpoolctl import threadpool_limits
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from orthofit.classroom import delete_expired_classes
from orthofit.components.assets import ASSET_DIRECTORY
from orthofit.data.store.uploads import Store
from orthofit.web.eviction import start_eviction_thread
from orthofit.web.shell import install_page

from .classroom import install_classroom_routes
from .downloads import install_downloads
from .guard import install_guard
from .routes import install_routes
from .site import Site
from .static import PLOTLY_SCRIPT, install_static

SWEEP_INTERVAL_SECONDS = 60


def create_app(site: Site, store: Store) -> Dash:
    """Return the Dash app for `site`, and start the threads that expire the data in `store`."""
    threadpool_limits(1)  # Requests already run in parallel.
    server = Flask(__name__, static_folder=None, root_path=str(Path(__file__).parents[1]))
    install_static(server, compresses_replies=bool(site.url))
    install_routes(server, store, site)
    install_downloads(server, store)
    install_classroom_routes(server, store)
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        assets_folder=str(ASSET_DIRECTORY),
        requests_pathname_prefix=site.root,
        routes_pathname_prefix="/",
        title="Orthofit",
        update_title="",
        enable_mcp=False,
        shared_storage=None,
        add_log_handler=False,
    )
    install_page(app, store, site.url, PLOTLY_SCRIPT)
    install_guard(server, site, list(app.csp_hashes()))
    # A reverse proxy may strip the path prefix or pass it on. WSGI paths are Latin-1.
    if prefix := unquote(site.root, "latin-1").rstrip("/"):
        mounts: dict[str, Any] = {prefix: server.wsgi_app}
        server.wsgi_app = DispatcherMiddleware(server.wsgi_app, mounts)  # type: ignore[method-assign]
    start_eviction_thread(store)
    Thread(target=_sweep_periodically, args=(store,), daemon=True).start()
    return app


def _sweep_periodically(store: Store) -> None:
    while True:
        try:
            store.sweep()
            delete_expired_classes(store)
        except Exception:  # One failure must not end the deletion of expired data.
            logging.getLogger("orthofit").exception("The store's sweep failed")
        time.sleep(SWEEP_INTERVAL_SECONDS)
