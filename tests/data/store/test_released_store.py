"""A store that version 0.1 wrote. `v1_store.json` has what that version read from each upload."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from orthofit.data.store import uploads
from orthofit.data.store.uploads import OPTIONS_LOST_NOTE, Store
from orthofit.errors import TableError
from orthofit.web.callback import handle_request

EXPECTED = json.loads(Path(__file__).with_name("v1_store.json").read_text())


@pytest.fixture
def store(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("v1_store.zip")) as archive:
        archive.extractall(tmp_path)
    return Store(tmp_path)


def get_table_path(store, name):
    return store.directory / "v1" / "uploads" / EXPECTED[name]["token"] / "table.arrow"


def assert_is_whole(table, name):
    expected, rows = EXPECTED[name], np.arange(table.row_count)
    assert table.name == name
    assert table.line_numbers.tolist() == expected["lines"]
    assert {column.name: column.format_cells(rows) for column in table.columns} == expected[
        "columns"
    ]
    unused = sorted(entry.line for entry in (*table.rejected_rows, *table.skipped_lines))
    assert unused == expected["unused_lines"]
    assert {key: getattr(table.options, key) for key in expected["options"]} == expected["options"]
    assert OPTIONS_LOST_NOTE not in table.notes


@pytest.mark.parametrize("name", EXPECTED)
def test_upload_opens_whole_by_token_and_by_id(store, name):
    assert_is_whole(store.get_shared_table(EXPECTED[name]["token"]), name)
    assert_is_whole(Store(store.directory).get_table(EXPECTED[name]["id"]), name)
    assert store.share(EXPECTED[name]["id"]) == EXPECTED[name]["token"]


@pytest.mark.parametrize("name", EXPECTED)
def test_upload_that_the_reader_now_refuses_keeps_its_table(store, name, monkeypatch):
    def reject_file(*arguments):
        raise TableError("refused")

    monkeypatch.setattr(uploads, "read_file", reject_file)
    assert_is_whole(store.get_table(EXPECTED[name]["id"]), name)


def test_upload_opens_in_a_full_store(store):
    table = Store(store.directory, capacity=1).get_table(EXPECTED["campaigns.xlsx"]["id"])
    assert_is_whole(table, "campaigns.xlsx")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(np.float64(10.5).tobytes(), np.float64(99).tobytes()),
        lambda data: data[: len(data) * 2 // 3],
        lambda data: bytes(64) + data[64:],
    ],
    ids=["value", "end", "start"],
)
def test_damaged_table_is_rebuilt_with_its_options(store, damage):
    path = get_table_path(store, "campaigns.xlsx")
    original = path.read_bytes()
    assert damage(original) != original
    path.write_bytes(damage(original))
    assert_is_whole(store.get_table(EXPECTED["campaigns.xlsx"]["id"]), "campaigns.xlsx")


def test_open_tab_supplies_the_options_of_a_destroyed_table(store):
    get_table_path(store, "campaigns.xlsx").write_bytes(b"")
    upload_id = EXPECTED["campaigns.xlsx"]["id"]
    files = {"upload": upload_id, "choices": {upload_id: {"sheet": "Final"}}}
    assert handle_request({"address": "?data=file", "files": files}, store)["figures"]
    assert_is_whole(store.get_table(upload_id), "campaigns.xlsx")


def test_released_share_link_opens(store):
    reply = handle_request({"address": f"?shared={EXPECTED['survey.csv']['token']}"}, store)
    assert "survey.csv" in reply["slots"]["source"]
    assert "cloud" in reply["figures"]


def test_released_tab_removes_its_earlier_shared_uploads(store):
    first_id, *other_ids = (upload["id"] for upload in EXPECTED.values())
    files = {"upload": first_id, "lent": other_ids}
    handle_request({"files": files, "changes": [{"remove": True}]}, store)
    assert not list(store.directory.rglob("raw"))
