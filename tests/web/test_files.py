"""A tab's uploads, through the page's requests."""

import errno
import gc
import io
import os
import weakref

import pytest

from orthofit.data.options import ReadOptions
from orthofit.data.store import uploads
from orthofit.data.store.uploads import Store
from orthofit.web.callback import handle_request
from orthofit.web.eviction import evict_deleted_data
from orthofit.web.files import TabFiles
from orthofit.web.previous_files import build_previous_files

AMBIGUOUS = b"mass;length\n1.200;850\n2.350;1.100\n980;2.400\n"


def create_csv(row_count):
    return (
        "a,b,c\n" + "".join(f"{i}.5,{i * i % 7}.1,{i**3 % 11}.2\n" for i in range(row_count))
    ).encode()


class Tab:
    def __init__(self, store, state=None):
        self.store, self.state = store, state or {"address": "", "files": {}}

    @property
    def files(self):
        return self.state["files"]

    def send(self, *changes):
        self.reply = handle_request(self.state | {"changes": list(changes)}, self.store)
        self.state = {key: self.reply[key] for key in ("address", "files")}
        return self.reply["slots"]

    def upload(self, content, gesture="offer"):
        upload_id = self.store.add(io.BytesIO(content), "a.csv", len(content))
        self.send({gesture: upload_id})
        return upload_id

    def clone(self):
        return Tab(self.store, self.state)


@pytest.fixture
def tab(store):
    return Tab(store)


def count_uploads(store):
    return len(list(store.directory.rglob("raw")))


def test_new_file_keeps_the_previous_one_and_offers_the_way_back(tab, store):
    first_id, second_id = tab.upload(create_csv(7)), tab.upload(create_csv(9))
    buttons, _ = build_previous_files(TabFiles.from_state(store, tab.files))
    assert "7 of 7" in tab.send(buttons.actions[0].change)["summary"]
    assert (tab.files["upload"], tab.files["previous"]) == (first_id, [second_id])
    tab.send({"remove_previous": second_id})
    assert (tab.files["upload"], tab.files["previous"], count_uploads(store)) == (first_id, [], 1)


def test_history_returns_to_the_file_that_it_showed(tab):
    first_id = tab.upload(create_csv(7))
    tab.upload(create_csv(9))
    tab.files["outdated"] = first_id
    assert "7 of 7" in tab.send()["summary"]
    tab.files["outdated"] = "an id that has expired"
    assert tab.send()["summary"] == ""


def test_restored_file_is_shared_only_if_it_was(tab):
    shared_id = tab.upload(create_csv(7))
    tab.send({"share": True})
    token, private_id = tab.files["token"], tab.upload(create_csv(9))
    tab.send({"restore": shared_id})
    assert tab.files["token"] == token != ""
    tab.send({"restore": private_id})
    assert tab.reply["link"] is None


def test_duplicate_tab_keeps_its_files(tab):
    tab.upload(create_csv(7))
    tab.send({"page": "regression"})
    second_id = tab.upload(create_csv(5), "second")
    duplicate = tab.clone()
    tab.upload(create_csv(6), "second")
    tab.upload(create_csv(9))
    assert tab.files["second"] == ""
    assert "7 of 7" in duplicate.send({"page": "fit"})["summary"]
    assert tab.store.get_table(second_id, ReadOptions()).row_count == 5


def test_duplicate_tab_cannot_discard_a_file_that_was_read_since(tab):
    upload_id = tab.upload(AMBIGUOUS)
    tab.send({"offer": upload_id}, {"read": {"separator": "tab"}})
    tab.state["files"] |= {"upload": "", "candidate": upload_id}
    duplicate = tab.clone()
    tab.send({"read": {"separator": "semicolon", "decimal": "comma"}})
    duplicate.send({})
    assert "3 of 3" in tab.send()["summary"]


@pytest.mark.parametrize("content", [b"no table here", b"x,y\n1.5,2\n"])
def test_unreadable_file_changes_nothing_and_is_deleted_on_dismissal(tab, store, content):
    upload_id = tab.upload(create_csv(7))
    candidate_id = tab.upload(content)
    slots = tab.send({"offer": candidate_id})  # as the browser resends a lost request
    assert slots["message"] and "7 of 7" in slots["summary"]
    assert (tab.files["upload"], tab.files["candidate"]) == (upload_id, candidate_id)
    tab.send({})
    assert count_uploads(store) == 1


def test_read_options_accumulate_and_are_stored(tab, store):
    upload_id = tab.upload(create_csv(7))
    tab.send({"read": {"header": "0"}}, {"read": {"decimal": "point"}})
    assert store.get_options(upload_id) == ReadOptions(header=0, decimal="point")
    tab.send({"read": {}})
    assert store.get_options(upload_id) == ReadOptions()


def test_removal_deletes_every_upload_of_the_tab(tab, store):
    for gesture in ("offer", "second", "second", "offer", "second"):
        tab.upload(create_csv(7), gesture)
    tab.send({"remove": True})
    assert count_uploads(store) == 0
    assert not any(tab.files.values())


def test_failed_removal_is_reported_and_can_be_retried(tab, store, monkeypatch):
    def fail_read_only(*arguments, **keywords):
        raise OSError(errno.EROFS, "Read-only file system")

    upload_id = tab.upload(create_csv(7))
    with monkeypatch.context() as patch:
        for name in ("rename", "unlink", "rmdir"):
            patch.setattr(os, name, fail_read_only)
        assert "still on the server" in tab.send({"remove": True})["message"]
    assert tab.files["upload"] == upload_id
    assert tab.send({"remove": True})["message"] == ""
    assert count_uploads(store) == 0


def test_data_removed_by_another_process_leave_this_one(tab, store):
    upload_id = tab.upload(create_csv(30))
    for page in ("fit", "lines", "components", "regression"):
        tab.send({"page": page})
    table = store.get_table(upload_id)
    references = [weakref.ref(each) for each in (table, *(c.values for c in table.columns))]
    del table
    Store(store.directory).remove(upload_id)
    gc.collect()
    assert references[0]() is not None
    evict_deleted_data(store)
    assert [reference() for reference in references] == [None] * 4


def test_lost_options_open_the_preview_once(tab, store):
    tab.upload(create_csv(7))
    for path in store.directory.rglob("*"):
        if path.name in ("table.arrow", "options.json"):
            path.write_text("damaged")
    slots = tab.send()
    assert slots["preview"] and "were lost" in slots["source"]
    assert tab.send({"open": []})["preview"] == ""


def test_second_file_is_parsed_once_and_deleted_on_dismissal(tab, store, monkeypatch):
    tab.send({"page": "regression"})
    tab.upload(create_csv(5), "second")
    files = TabFiles.from_state(store, tab.files)
    table = files.read_second(ReadOptions())
    with monkeypatch.context() as patch:
        patch.delattr(uploads, "read_file")
        assert files.read_second(ReadOptions()) is table
    tab.send({"second": ""})
    assert count_uploads(store) == 0
