"""Work that would otherwise delay the first requests, done in a background thread."""

import re
from importlib import import_module

from flask import Flask

from .site import Site
from .static import ENCODINGS

# The fits import these only when they need them, so that the command line starts quickly.
LATE_IMPORTS = ("scipy.special", "scipy.optimize")


def populate_caches(server: Flask, site: Site) -> None:
    """Compress the scripts of `server`, and import the modules that the fits load lazily."""
    client = server.test_client()
    scripts = re.findall(r'src="([^"?]+\.js)"', client.get("/").text)
    for encoding in ENCODINGS if site.url else ENCODINGS[:1]:
        for script in scripts:
            client.get(script, headers={"Accept-Encoding": encoding}).close()
    for name in LATE_IMPORTS:
        import_module(name)
