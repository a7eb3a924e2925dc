import numpy as np
import pytest

from orthofit.classroom.errors import MeasurementError
from orthofit.classroom.measurements import (
    detect_anomalies,
    detect_anomaly,
    format_value,
    parse_row,
    validate_names,
)

HEIGHTS = [158, 163, 170, 171.5, 176, 184]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1,75", 1.75), ("0,125", 0.125), (",5", 0.5), ("−2.5", -2.5), ("1234,567", 1234.567)],
)
def test_decimal_commas_and_points_are_read(text, expected):
    assert parse_row(["a"], [text]) == [expected]


@pytest.mark.parametrize("text", ["", "1,750", "1,234.5", "5'9", "175 cm", "nan", "9" * 13, "1 75"])
def test_ambiguous_or_invalid_number_is_refused(text):
    with pytest.raises(MeasurementError) as raised:
        parse_row(["a", "b"], ["1", text])
    assert raised.value.index == 1


def test_formatted_values_are_read_back():
    rng = np.random.default_rng(0)
    for value in (rng.normal(size=100) * 10.0 ** rng.integers(-4, 9, 100)).round(6).tolist():
        assert parse_row(["a"], [format_value(value)]) == [value]


@pytest.mark.parametrize("names", [["a"], ["a", " a"], ["a", "b" * 41], ["a", "b\0"], list("abcd")])
def test_invalid_names_are_refused(names):
    with pytest.raises(MeasurementError):
        validate_names(names)


@pytest.mark.parametrize(
    ("name", "value", "others", "correction"),
    [
        ("height", 1.75, HEIGHTS, 175),
        ("height", 1750, HEIGHTS, 175),
        ("height", 69, HEIGHTS, None),
        ("height", 1.75, [168], 175),
        ("height", 175, [1.6, 1.7, 1.8, 1.65], 1.75),
        ("height_cm", 1.75, [], 175),
        ("Height (cm)", 1.75, [1.8], 175),
    ],
)
def test_wrong_unit_is_detected(name, value, others, correction):
    assert detect_anomaly(name, value, others).correction == correction


@pytest.mark.parametrize(
    ("value", "others"),
    [(205, HEIGHTS), (172, []), (0, [1, 2, 0, 1, 3]), (2, [0, 0, 0, 0]), (180, [170] * 5)],
)
def test_plausible_value_is_accepted(value, others):
    assert detect_anomaly("size (cm)", value, others) is None


@pytest.mark.parametrize("repeat_count", [1, 10])
def test_early_wrong_unit_is_flagged_once_others_arrive(repeat_count):
    anomalies = detect_anomalies("height", [1.75, *HEIGHTS * repeat_count])
    assert [index for index, anomaly in enumerate(anomalies) if anomaly] == [0]
