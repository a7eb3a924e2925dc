import io
import time

import pytest

CSV = b"Title\nid,x,y,g,none\n007,1.5,2,a,\n008,oops,3,,\n011,4,7.5,b,\nTotal,5.5,12.5,,\n"


@pytest.fixture
def csv_bytes():
    return CSV


@pytest.fixture
def add_upload(store):
    return lambda data=CSV, store=store: store.add(io.BytesIO(data), "<b>a</b>.csv", len(data))


@pytest.fixture
def list_files(store):
    return lambda store=store: sorted(path for path in store.directory.rglob("*") if path.is_file())


@pytest.fixture
def advance_clock(monkeypatch):
    def shift_clock(seconds):
        later = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: later)

    return shift_clock
