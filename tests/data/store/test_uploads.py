"""The upload store. A second Store on the same directory stands for another process."""

import errno
import io
import os
import pickle
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from orthofit.data.limits import MAX_BYTES
from orthofit.data.offload import HeavyWork, capture_heavy_work
from orthofit.data.options import ReadOptions
from orthofit.data.store import filesystem, parsing, serialization, uploads
from orthofit.data.store.errors import (
    DiskFullError,
    IncompleteUploadError,
    StoreError,
    StoreFullError,
)
from orthofit.data.store.uploads import Store
from orthofit.errors import ExpiredError, TableError


def test_other_process_notices_reparsing_and_removal(store, add_upload, list_files):
    other, upload_id = Store(store.directory), add_upload()
    store.parse(upload_id)
    assert other.get_table(upload_id) is other.get_table(upload_id)
    assert other.read_preview(upload_id)[0] == (1, "Title")
    store.parse(upload_id, ReadOptions(header=0))
    assert other.get_table(upload_id).options.header == other.get_options(upload_id).header == 0
    assert not other.evict_deleted()
    store.remove(upload_id)
    assert list_files() == []
    assert other.evict_deleted()
    with pytest.raises(ExpiredError):
        other.get_table(upload_id)


def test_failed_parse_keeps_the_earlier_table_and_options(store, add_upload):
    upload_id = add_upload()
    table = store.parse(upload_id)
    with pytest.raises(TableError):
        store.parse(upload_id, ReadOptions(separator="tab"))
    assert store.get_table(upload_id) is table
    assert store.get_options(upload_id) == ReadOptions()


@pytest.mark.parametrize("upload_id", ["", "..", "../uploads", "a" * 32, "\0", "\ud800", None])
def test_unknown_id_is_expired(store, add_upload, list_files, upload_id):
    store.parse(add_upload())
    before = list_files()
    names = "get_table get_shared_table parse get_name read_preview share resolve_token"
    for name in names.split():
        with pytest.raises(ExpiredError):
            getattr(store, name)(upload_id)
    store.remove(upload_id)
    assert list_files() == before


def test_token_cannot_act_as_the_id_and_expires_with_the_upload(store, add_upload):
    upload_id = add_upload()
    token = store.share(upload_id)
    with pytest.raises(ExpiredError):
        store.parse(token)
    store.remove(token)
    assert Store(store.directory).resolve_token(token) == upload_id != token
    store.remove(upload_id)
    with pytest.raises(ExpiredError):
        store.resolve_token(token)


def test_expired_data_are_refused_and_deleted(store, add_upload, list_files, advance_clock):
    upload_id = add_upload()
    add_upload()
    store.parse(upload_id)
    store.messages.write("key", "text")
    assert store.get_expiry_time(upload_id) == pytest.approx(time.time() + 24 * 3600, abs=600)
    before = list_files()
    store.sweep()
    assert list_files() == before
    advance_clock(24 * 3600 + 1)
    with pytest.raises(ExpiredError):
        store.get_table(upload_id)
    store.sweep()
    assert list_files() == []


@pytest.mark.parametrize(
    ("size", "error_type"),
    [(9, IncompleteUploadError), (MAX_BYTES + 1, TableError), (0, TableError)],
)
def test_refused_upload_leaves_nothing(store, list_files, size, error_type):
    with pytest.raises(error_type):
        store.add(io.BytesIO(b"1,2\n3,5\n"), "a.csv", size)
    assert list_files() == []


def test_full_store_refuses_until_something_expires(
    tmp_path, add_upload, csv_bytes, list_files, advance_clock
):
    store, data = Store(tmp_path, capacity=100_000, lifetime=60), csv_bytes + b" " * 60_000
    first = add_upload(data, store)
    before = list_files(store)
    with pytest.raises(StoreFullError):
        add_upload(data, store)
    assert list_files(store) == before
    assert store.parse(first).row_count == 3
    advance_clock(61)
    assert store.parse(add_upload(data, store)).row_count == 3


def test_upload_count_is_bounded(add_upload, monkeypatch):
    monkeypatch.setattr(filesystem, "MAX_UPLOADS", 1)
    add_upload()
    with pytest.raises(StoreFullError):
        add_upload()


def test_table_counts_towards_the_capacity(tmp_path, add_upload, list_files):
    store = Store(tmp_path, capacity=100_000)
    upload_id = add_upload(b"1,2\n3,5\n" * 5000, store)
    with pytest.raises(StoreFullError):
        store.parse(upload_id)
    assert [path.name for path in list_files(store)] == ["about.json", "raw"]


def test_full_disk_leaves_no_partial_file(store, add_upload, list_files, monkeypatch):
    def fail_write(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    upload_id = add_upload()
    before = list_files()
    monkeypatch.setattr(serialization, "write_batch", fail_write)
    with pytest.raises(DiskFullError):
        store.parse(upload_id)
    monkeypatch.setattr(os, "truncate", fail_write)
    with pytest.raises(DiskFullError):
        add_upload()
    assert list_files() == before


def test_only_the_owner_can_read_the_store(store, add_upload):
    store.parse(add_upload())
    store.messages.write("key", "text")
    store.create_temporary_file()
    paths = [store.directory, *store.directory.rglob("*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o700, 0o600}


def test_directory_of_another_user_is_refused(store, monkeypatch):
    other_uid = os.getuid() + 1
    monkeypatch.setattr(os, "getuid", lambda: other_uid)
    with pytest.raises(StoreError):
        Store(store.directory)


def test_settings_come_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("ORTHOFIT_STORE", str(tmp_path))
    monkeypatch.setenv("ORTHOFIT_STORE_MB", "2")
    monkeypatch.setenv("ORTHOFIT_STORE_HOURS", "0.5")
    store = Store()
    assert (store.directory, store.capacity, store.lifetime) == (tmp_path, 2 * 2**20, 1800)
    monkeypatch.setenv("ORTHOFIT_STORE_MB", "lots")
    with pytest.raises(StoreError) as raised:
        Store()
    assert raised.value.parameter == "ORTHOFIT_STORE_MB"


def test_store_unpickles_to_one_instance(store):
    first, second = (pickle.loads(pickle.dumps(store)) for _ in range(2))
    assert first is second
    assert (first.directory, first.capacity) == (store.directory, store.capacity)


def test_messages_reach_other_processes_until_they_expire(store, advance_clock):
    store.messages.write("job", "10%")
    store.messages.write("job", "20%")
    messages = Store(store.directory).messages
    assert (messages.read("job"), messages.read("other")) == ("20%", None)
    advance_clock(3600)
    assert messages.read("job") is None


def test_only_small_text_is_parsed_in_the_server(store, add_upload, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_INLINE_BYTES", 1000)
    with capture_heavy_work():
        assert store.parse(add_upload()).row_count == 3
        binary_id = add_upload(b"PK\x03\x04\0\0")
        for call in (store.parse, store.read_preview):
            with pytest.raises(HeavyWork):
                call(binary_id)
        with pytest.raises(HeavyWork):
            store.parse(add_upload(b"1,2\n3,5\n" * 200))


def test_long_parses_never_overlap(store, add_upload, monkeypatch):
    read_file, active, counts = uploads.read_file, [], []

    def read_slowly(*arguments):
        active.append(True)
        time.sleep(0.02)
        counts.append(len(active))
        active.pop()
        return read_file(*arguments)

    monkeypatch.setattr(parsing, "TEXT_SECONDS_PER_BYTE", 1)
    monkeypatch.setattr(uploads, "read_file", read_slowly)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: Store(store.directory).parse(add_upload()), range(4)))
    assert counts == [1] * 4


def test_concurrent_users_get_only_their_own_data(store, add_upload, list_files):
    stores = [store, Store(store.directory)]

    def upload_and_read(user):
        first, second = stores[user % 2], stores[1 - user % 2]
        upload_id = add_upload(f"x,y\n{user},1\n2,5\n".encode(), first)
        second.parse(upload_id)
        first.sweep()
        value = first.get_table(upload_id).get_column("x").values[0]
        second.remove(upload_id)
        return value

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(upload_and_read, range(60))) == list(range(60))
    assert list_files() == []
