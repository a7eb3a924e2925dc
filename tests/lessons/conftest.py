import io
from functools import partial

import pytest

from benchmarks.classroom_client import ClassTab
from orthofit.web.callback import handle_request


@pytest.fixture
def open_tab(store):
    def create_tab(address):
        return ClassTab(partial(handle_request, store=store), address).send_changes()

    return create_tab


@pytest.fixture
def share_rows(store):
    def store_table(rows):
        """Return the link parameters of a lesson on these rows."""
        header = ["alpha", "beta", "gamma"][: len(rows[0])]
        content = "\n".join(",".join(map(str, row)) for row in [header, *rows]).encode()
        upload = store.add(io.BytesIO(content), "class.csv", len(content))
        store.parse(upload)
        return f"own=1&shared={store.share(upload)}&x=&y=&group="

    return store_table
