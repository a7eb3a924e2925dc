import pytest

from orthofit.server.application import create_app
from orthofit.server.site import Site


@pytest.fixture
def create_client(store):
    """Return a factory of clients of an app whose public address is `url`."""
    return lambda url: create_app(Site(url), store).server.test_client()


@pytest.fixture
def build_callback_body():
    """Return a function that builds the body that the page posts for a request."""
    return lambda request: {
        "output": "reply.data",
        "outputs": {"id": "reply", "property": "data"},
        "inputs": [{"id": "request", "property": "data", "value": request}],
        "changedPropIds": ["request.data"],
    }
