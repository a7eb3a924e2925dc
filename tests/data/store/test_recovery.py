"""Damaged files, killed processes and a read-only disk."""

import errno
import os
import subprocess
import sys

import pytest

from orthofit.data.options import ReadOptions
from orthofit.data.store import filesystem
from orthofit.data.store.errors import RemovalError
from orthofit.data.store.uploads import OPTIONS_LOST_NOTE, Store
from orthofit.errors import ExpiredError

CSV = b"400,500\n0.5,2\n1.5,7\n4.5,3\n"
OPTIONS = ReadOptions(header=0)
KILLED_UPLOAD = """
import os, pathlib, sys, types
from orthofit.data.store.uploads import Store
store = Store(pathlib.Path(sys.argv[1]))
store.create_temporary_file()
store.add(types.SimpleNamespace(read=lambda size: os._exit(0)), "a.csv", 1000)
"""


@pytest.fixture
def upload_id(store, add_upload):
    upload_id = add_upload(CSV)
    store.parse(upload_id, OPTIONS)
    return upload_id


@pytest.fixture
def directory(store, upload_id):
    return store.directory / "v1" / "uploads" / store.share(upload_id)


def get_first_column(table):
    return table.columns[0].values.tolist()


@pytest.mark.parametrize("damage", ["value", "truncation", "deletion"])
def test_damaged_table_is_rebuilt_with_the_chosen_options(store, upload_id, directory, damage):
    path = directory / "table.arrow"
    original = path.read_bytes()
    path.unlink()
    if damage != "deletion":
        changed = original.replace(b"\0\0\0\0\0\0\xf8\x3f", b"\0\0\0\0\0\0\xf9\x3f")  # 1.5
        assert changed != original
        path.write_bytes(changed if damage == "value" else original[:-40])
    assert get_first_column(store.get_table(upload_id)) == [400, 0.5, 1.5, 4.5]
    assert path.read_bytes() == original


@pytest.mark.parametrize("damage", [lambda text: "[]", lambda text: text.replace(": 0", ": 1")])
def test_damaged_options_are_restored_from_the_table(store, upload_id, directory, damage):
    path = directory / "options.json"
    path.write_text(damage(path.read_text()))
    assert store.get_options(upload_id) is None
    Store(store.directory).get_table(upload_id)
    assert store.get_options(upload_id) == OPTIONS


def test_lost_options_are_reported_until_the_next_parse(store, upload_id, directory):
    for name in ("table.arrow", "options.json"):
        (directory / name).write_text("damaged")
    assert OPTIONS_LOST_NOTE in store.get_table(upload_id).notes
    assert OPTIONS_LOST_NOTE in Store(store.directory).get_table(upload_id).notes
    assert OPTIONS_LOST_NOTE not in store.parse(upload_id, OPTIONS).notes


def test_truncated_raw_file_is_not_read_as_data(store, upload_id, directory):
    (directory / "raw").write_bytes(CSV[:-6])
    (directory / "table.arrow").unlink()
    with pytest.raises(ExpiredError):
        store.get_table(upload_id)


@pytest.mark.parametrize(
    "text",
    ["", "[]", "null", "{}", '{"id": "ID", "name": "a", "expires": "soon"}']
    + [f'{{"id": "ID", "name": "a", "expires": {value}}}' for value in ("NaN", "null", "1e999")],
)
def test_damaged_record_loses_no_data_and_stops_no_expiry(
    store, upload_id, directory, text, add_upload, list_files, advance_clock
):
    for _ in range(5):
        add_upload()
    (directory / "about.json").write_text(text.replace("ID", upload_id))
    store.sweep()
    assert Store(store.directory).get_shared_table(directory.name).row_count == 4
    advance_clock(store.lifetime + 1)
    store.sweep()
    assert list_files() == []


def test_owner_repairs_a_damaged_record(store, upload_id, directory):
    expiry_time = store.get_expiry_time(upload_id)
    (directory / "about.json").write_text("{")
    assert store.get_expiry_time(upload_id) == pytest.approx(expiry_time, abs=60)
    assert store.resolve_token(directory.name) == upload_id


def test_sweep_deletes_what_a_killed_process_left(store, list_files):
    subprocess.run([sys.executable, "-c", KILLED_UPLOAD, store.directory], check=True)
    assert len(list_files()) == 3
    own_file = store.create_temporary_file()
    store.sweep()
    assert list_files() == [own_file]


def test_sweep_deletes_an_abandoned_write(store, directory, list_files, advance_clock):
    before = list_files()
    filesystem.create_partial_file(directory)
    advance_clock(filesystem.ABANDONED_SECONDS + 1)
    store.sweep()
    assert list_files() == before


@pytest.mark.parametrize("calls", [("rename", "unlink", "rmdir"), ("unlink",)])
def test_failed_removal_raises_and_can_be_retried(store, upload_id, list_files, monkeypatch, calls):
    def fail_read_only(*arguments, **keywords):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch:
        for name in calls:
            patch.setattr(os, name, fail_read_only)
        with pytest.raises(RemovalError):
            store.remove(upload_id)
    assert store.get_table(upload_id).row_count == 4
    store.remove(upload_id)
    assert list_files() == []
