import os
import tempfile
from pathlib import Path

import pytest

from orthofit.data.store.uploads import Store
from orthofit.server.application import create_app
from orthofit.server.site import Site

SHARED = Path(__file__).parents[2] / "shared"
# Other people's data stay outside the repository, so those tests run only beside them.
collect_ignore = [] if SHARED.is_dir() else ["shared"]


def pytest_report_header():
    return f"reference data: {'found' if SHARED.is_dir() else 'absent, so tests/shared is not run'}"


def pytest_configure(config):
    """Keep a developer's own uploads, lessons and database out of the tests."""
    directory = tempfile.TemporaryDirectory()
    config.add_cleanup(directory.cleanup)
    os.environ["ORTHOFIT_STORE"] = str(Path(directory.name, "store"))
    os.environ["ORTHOFIT_LESSONS"] = str(Path(directory.name, "lessons"))
    os.environ.pop("ORTHOFIT_DATABASE_URL", None)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def client(store):
    return create_app(Site(), store).server.test_client()
