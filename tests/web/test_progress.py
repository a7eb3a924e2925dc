import pytest

from orthofit.data.offload import HeavyWork, capture_heavy_work
from orthofit.errors import CancelledError
from orthofit.web import progress
from orthofit.web.progress import QUEUED, JobStatus, track_progress


@pytest.fixture(autouse=True)
def report_every_call(monkeypatch):
    monkeypatch.setattr(progress, "REPORT_INTERVAL_SECONDS", -1)


def test_progress_is_visible_to_any_process(store, client):
    assert client.get("/progress/job").json == {"done": None, "queued": False}
    JobStatus(store.messages, "job").set_progress(QUEUED)
    assert client.get("/progress/job").json == {"done": None, "queued": True}
    with track_progress(store, "job") as report_progress:
        report_progress(0.25)
    assert client.get("/progress/job").json == {"done": 0.25, "queued": False}


def test_newer_job_cancels_only_the_one_it_supersedes(store):
    with track_progress(store, "first") as first, track_progress(store, "next", "first") as second:
        second(0.5)
        with pytest.raises(CancelledError):
            first(0.5)


def test_underestimated_job_moves_to_the_pool_unless_it_is_nearly_done(store):
    with capture_heavy_work(), track_progress(store, "job") as report_progress:
        report_progress(0.9)
        with pytest.raises(HeavyWork):
            report_progress(0.01)
