"""The controls of Fit in 3-D, through the page's one callback."""

from urllib.parse import parse_qs, urlsplit

import pytest

from orthofit.web.callback import handle_request

GALAXIES = "?example=galaxies&error_x=log_I_err&error_y=log_V_err&error_z=0"


@pytest.fixture
def send_change(store):
    def get_parameters(address, change):
        reply = handle_request({"address": address, "changes": [change], "files": None}, store)
        assert "failure" not in reply
        return parse_qs(urlsplit(reply["address"]).query)

    return get_parameters


def test_correlations_are_typed_as_one_list(send_change):
    parameters = send_change(GALAXIES, {"control": "error_correlations", "value": "0.5, 0, -0.1"})
    assert parameters["error_correlations"] == ["0.5", "0", "-0.1"]


def test_other_columns_do_not_inherit_the_errors_of_an_axis(send_change):
    parameters = send_change(GALAXIES, {"control": "column_0", "value": "log_V"})
    assert parameters["columns"] == ["log_V", "log_I", "log_R"]
    assert "error_x" not in parameters
