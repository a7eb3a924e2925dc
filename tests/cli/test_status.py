import io
import sys
from threading import Event

import pytest
from typing_extensions import override

from orthofit.cli import status


class Stream(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.is_terminal, self.shown = is_terminal, Event()

    @override
    def isatty(self):
        return self.is_terminal

    def write(self, text):
        super().write(text)
        if "%" in text:
            self.shown.set()


@pytest.fixture(autouse=True)
def shorten_delays(monkeypatch):
    monkeypatch.setattr(status, "PROGRESS_DELAY_SECONDS", 0)
    monkeypatch.setattr(status, "REFRESH_INTERVAL_SECONDS", 0.001)


def test_a_terminal_sees_progress_which_is_erased_before_an_error(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Stream(is_terminal=True))
    line = status.StatusLine()
    with pytest.raises(ZeroDivisionError), line.show_task("Fitting"):
        line.report(0.4)
        assert sys.stderr.shown.wait(30)
        raise ZeroDivisionError
    *_, last, blank, rest = sys.stderr.getvalue().split("\r")
    assert last.startswith("Fitting: 40%") and blank == " " * len(last) and rest == ""


def test_a_pipe_sees_nothing(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Stream(is_terminal=False))
    line = status.StatusLine()
    with line.show_task("Fitting"):
        line.report(0.4)
        sys.stderr.shown.wait(0.05)
    assert sys.stderr.getvalue() == ""
