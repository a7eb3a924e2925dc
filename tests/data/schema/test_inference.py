"""Properties of the schema of random tables."""

import numpy as np
import orjson
import pytest

from orthofit.core.sample import select_sample
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError

NAMES = [
    "x",
    "y",
    "z",
    "X (mm)",
    "z_ft",
    "lon",
    "lat",
    "Depth",
    "Easting",
    "Northing",
    "Elev (km)",
    "1",
    "2",
    "3",
    "4",
    "V2",
    "id",
    "Sample",
    "site",
    "year",
    "day",
    "min",
    "time",
    "sx",
    "±2σ",
    "y err %",
    "rho",
    "w_x",
    "dose",
    "a",
    "b",
    "",
    "%",
    "(m)",
    "°",
    "a=b",
    "温度",
    "RecNo",
    "Punkt Nr",
    "position.1",
    "s",
    "2s",
]


def generate_values(rng, row_count):
    noise = rng.normal(size=row_count)
    choices = [
        noise,
        np.abs(noise) / 9,
        noise * 1e5 + 5e6,
        noise / 1e4 + 45,
        np.clip(noise, -1.7, 1.7) * 1e308,
        noise * 1e-300,
        np.arange(1.0, row_count + 1),
        rng.integers(0, 3, row_count) * 1.0,
        np.zeros(row_count),
        np.full(row_count, np.nan),
    ]
    values = choices[rng.integers(len(choices))]
    special = rng.choice([np.nan, np.inf, -999, 9999, 0, -3.4e38])
    return np.where(rng.random(row_count) < rng.choice([0, 0, 0.1, 0.7]), special, values)


@pytest.mark.parametrize("seed", range(6))
def test_every_row_is_used_or_listed_and_every_value_can_be_restored(seed):
    rng = np.random.default_rng(seed)
    for _ in range(50):
        row_count = int(rng.choice([1, 3, 30, 700]))
        names = rng.choice(NAMES, rng.integers(2, 8), replace=False).tolist()
        table = Table.from_columns("t", {name: generate_values(rng, row_count) for name in names})
        schema = table.schema
        assert schema.default_response not in schema.list_predictors(schema.default_response)
        assert len(set(schema.default_pair)) == 2 <= len(set(schema.default_variables))
        assert {schema.replicate_identifier, *schema.list_groups(9)} <= {"", *names}
        for axes in (schema.default_axes, names[:3]):
            try:
                sample = select_sample(table, axes)
            except ColumnSelectionError:
                continue
            assert len(sample.rows) + len(table.list_dropped(axes)) == row_count
            assert orjson.loads(orjson.dumps(sample.to_record()))["columns"] == list(axes)
            if sample.system.tangent_plane is None:
                restored = sample.restore_points(sample.points)
                np.testing.assert_allclose(restored, table.select(axes).points, rtol=1e-12)


@pytest.mark.parametrize("convert_case", [str.upper, str.lower, str.title])
@pytest.mark.parametrize(
    "header",
    [
        "PointID|UTM_Northing|LocalEasting|OrthoHeight (ft)",
        "RecNo|X (North)|Y (East)|Depth_m",
        "SampleNumber|Rb87Sr86|errRb87Sr86|Sr87Sr86",
        "SubjectID|x|seX|y",
        "SiteCode|bill_length_mm|bill_depth_mm|mass",
    ],
)
def test_letter_case_does_not_change_the_schema(header, convert_case):
    rng = np.random.default_rng(0)
    values = [rng.permutation(200)[:20] + 1.0, *rng.uniform(1, 2, (3, 20)) * [[9], [1], [9]]]
    expected, actual = (
        Table.from_columns("t", dict(zip(text.split("|"), values, strict=True))).schema.columns
        for text in (header, convert_case(header))
    )
    for first, second in zip(expected, actual, strict=True):
        assert (first.role, first.axis, first.unit) == (second.role, second.axis, second.unit)
