"""Requests that move to the process pool."""

import io
from functools import partial

import pytest
import xlsxwriter

from orthofit.core.pool import WorkerCrashError
from orthofit.data.offload import report_heavy_work
from orthofit.web import jobs
from orthofit.web.callback import handle_request
from orthofit.web.jobs import run_heavy_request, run_request
from orthofit.web.progress import JobStatus


@pytest.fixture
def submitted(monkeypatch):
    """The options of each job that is sent to the pool."""
    run_job, calls = jobs.run_job, []

    def record_job(call, **options):
        calls.append(options)
        return run_job(call, **options)

    monkeypatch.setattr(jobs, "run_job", record_job)
    return calls


@pytest.fixture
def workbook_id(store):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(
            [["a", "b", "c"], [1.5, 2, 3], [2, 1, 7], [4, 4, 1], [9, 3, 3]]
        ):
            sheet.write_row(index, 0, row)
    return store.add(io.BytesIO(file.getvalue()), "a.xlsx", len(file.getvalue()))


@pytest.mark.parametrize("address", ["", "?n=10000", "lines", "components", "regression"])
def test_light_request_stays_in_the_server(store, submitted, address):
    assert run_request({"address": address}, store)["figures"]
    assert submitted == []


def test_pool_gives_the_same_reply(store, submitted):
    request = {"address": "?n=250000", "job": "large"}
    assert run_request(request, store)["slots"] == handle_request(request, store)["slots"]
    assert len(submitted) == 1


def test_workbook_is_parsed_in_the_pool_and_then_served_from_the_store(
    store, submitted, workbook_id
):
    reply = run_request({"changes": [{"offer": workbook_id}]}, store)
    again = run_request({"address": reply["address"], "files": reply["files"]}, store)
    assert "4 of 4" in reply["slots"]["summary"]
    assert again["slots"]["summary"] == reply["slots"]["summary"]
    assert len(submitted) == 1


def test_short_job_that_turns_out_long_is_queued_again(store, submitted):
    run_heavy_request(partial(report_heavy_work, 30), 0.1, {}, store)
    assert [options["is_long"] for options in submitted] == [False, True]


def test_reader_crash_is_an_error_of_that_file(store, workbook_id, monkeypatch):
    def fail_job(call, **options):
        raise WorkerCrashError("The worker crashed.", exit_code=-11)

    monkeypatch.setattr(jobs, "run_job", fail_job)
    reply = run_request({"changes": [{"offer": workbook_id}]}, store)
    assert "a.xlsx" in reply["slots"]["message"] and "crashed" in reply["slots"]["message"]
    assert "cloud" in reply["figures"]


@pytest.mark.parametrize(("reason", "upload_count"), [("user", 0), ("superseded", 1)])
def test_only_the_user_s_cancellation_deletes_an_offer(store, workbook_id, reason, upload_count):
    JobStatus(store.messages, "job").cancel(reason)
    reply = run_request({"changes": [{"offer": workbook_id}], "job": "job"}, store)
    assert (reply["cancelled"], reply["job"]) == (True, "job")
    assert len(list(store.directory.rglob("raw"))) == upload_count
