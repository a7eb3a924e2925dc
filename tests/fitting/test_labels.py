import numpy as np
import pandas as pd
import pytest

from orthofit.fitting.errors import LabelMismatchError
from orthofit.fitting.labels import align_columns, align_rows, align_variables, to_numeric_values

FRAME = pd.DataFrame({"b": [1, 2], "extra": [0, 0], "a": [3, 4]}, index=["p", "q"])


def test_columns_are_selected_by_label():
    assert align_columns(FRAME, ("a", "b"), "x").to_numpy().tolist() == [[3, 1], [4, 2]]


def test_a_mismatch_names_missing_and_unexpected_labels():
    with pytest.raises(LabelMismatchError) as raised:
        align_columns(FRAME, ("a", "b", "c"), "x")
    error = raised.value
    assert (error.parameter, error.missing, error.unexpected) == ("x", ("c",), ("extra",))


def test_default_labels_are_positions_unless_they_overlap():
    assert align_variables(pd.Series([1, 2]), ("b", "a"), "errors") == [1, 2]
    assert align_variables(pd.Series([1, 2]), (1, 0), "errors") == [2, 1]
    with pytest.raises(LabelMismatchError):
        align_rows(pd.Series([1, 2]), pd.Index([1, 2]), "y")


def test_a_mapping_needs_labelled_data():
    with pytest.raises(LabelMismatchError):
        align_variables({"a": 1, "c": 2}, ("a", "b"), "errors")
    with pytest.raises(LabelMismatchError):
        align_variables({"a": 1, "b": 2}, None, "errors")


def test_rows_follow_the_index_of_the_data():
    assert align_rows(pd.Series({"q": 1, "p": 2}), FRAME.index, "y").tolist() == [2, 1]
    repeated = pd.Series([1, 2, 3], index=["p", "p", "q"])
    assert align_rows(repeated, repeated.index, "y") is repeated
    with pytest.raises(LabelMismatchError):
        align_rows(repeated, pd.Index(["q", "p", "p"]), "y")


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "double[pyarrow]"])
def test_nullable_values_become_nan(dtype):
    frame = pd.DataFrame({"a": [1, None], "b": [2, 3]}, dtype=dtype)
    np.testing.assert_array_equal(to_numeric_values(frame), [[1, 2], [np.nan, 3]])
