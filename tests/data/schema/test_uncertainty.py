"""Uncertainty columns: their variable, their form, and their values as 1σ."""

import numpy as np
import pytest

from orthofit.core.sample import select_sample
from orthofit.core.standard_errors import compute_standard_errors
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError

RNG = np.random.default_rng(8)
VALUES, OTHER = RNG.uniform(20, 90, (2, 25))
SD = RNG.uniform(0.1, 0.9, 25)
PERCENT = 100 * SD / VALUES


@pytest.mark.parametrize(
    ("variable", "names", "errors"),
    [
        ("x", "sx|SX|errX|seX|sd_x|x_err|xerr|x.sd|sigma_x|σx|u(x)|dx|X error|e_x|±|+/-|SD|1σ", SD),
        ("Nd143Nd144", "errNd143Nd144|seNd143Nd144|Nd143Nd144_1s|Nd143Nd144 unc|1SE", SD),
        ("CO2", "CO2_sd|CO2 SE|sdCO2|CO2sd|CO2 std dev|Standard error of CO2", SD),
        ("Temp_Avg", "Temp_Std", SD),
        ("method_a", "sd_a", SD),
        ("mass (g)", "mass error (g)|u_mass|Fehler", SD),
        ("SiO2 (%)", "SiO2 err (%)", SD),
        ("Rb/Sr", "Rb/Sr 2σ|Rb/Sr ±2s|2SE|±2σ abs|Rb/Sr (2 sigma)|Rb/Sr_2SD|err2s|2s", 2 * SD),
        ("Pb206_U238", "Pb206_U238_2SE_int|Pb206_U238_2s|2se_Pb206_U238", 2 * SD),
        ("age", "age ci95|95% CI|age ±95%", 1.959963984540054 * SD),
        ("y", "y err %|sy (%)|y RSD|%err y|CV|1σ %|y_err_pct", PERCENT),
        ("SiO2 (%)", "SiO2 rel. err (%)|SiO2 RSD", PERCENT),
        ("U/Pb", "U/Pb 2σ %|2s%|±2SE (%)", 2 * PERCENT),
        ("y", "var_y|y variance", SD**2),
        ("y", "w_y|wy", SD**-2),
        ("depth (m)", "depth error (mm)", 1000 * SD),
    ],
)
def test_uncertainty_is_linked_and_converted(variable, names, errors):
    for name in names.split("|"):
        table = Table.from_columns("t", {variable: VALUES, name: errors, "other": OTHER})
        assert table.schema.get_uncertainty(variable) == name
        assert table.schema.default_variables == (variable, "other"), name
        sample = select_sample(table, [variable, "other"], required=[name])
        result = compute_standard_errors(sample, 0, name)
        np.testing.assert_allclose(result.values, SD, rtol=1e-12, err_msg=name)
        assert bool(result.note) == (errors is not SD)


@pytest.mark.parametrize(
    ("variable", "name", "values"),
    [
        ("x", "sex", SD.round()),
        ("x", "dx", SD - 0.5),
        ("N", "Sn", SD),
        ("As", "Se", SD),
        ("Assists", "Errors", (10 * SD).round()),
        ("strain", "sigma", 10 * OTHER),
        ("time", "setime", 10 * OTHER),
    ],
)
def test_similar_names_are_measurements(variable, name, values):
    table = Table.from_columns("t", {variable: VALUES, name: values})
    assert table.schema[name].role != "uncertainty"


def test_isochron_layout():
    names = ["Rb/Sr", "2σ", "Sr/Sr", "2σ (2)", "rho"]
    schema = Table.from_columns(
        "t", dict(zip(names, [VALUES, SD, OTHER, SD, SD], strict=True))
    ).schema
    assert list(map(schema.get_uncertainty, schema.default_axes)) == ["2σ", "2σ (2)"]
    assert (schema["2σ (2)"].error_form, schema.error_correlation) == ("2sigma", "rho")


def test_errors_follow_the_conversion_of_their_variable():
    columns = {"x (m)": VALUES, "y (m)": OTHER, "z (mm)": VALUES, "sz": SD}
    sample = select_sample(Table.from_columns("t", columns), "123", required=["sz"])
    np.testing.assert_allclose(compute_standard_errors(sample, 2, "sz").values, SD / 1000)


@pytest.mark.parametrize(("name", "scale"), [("lat_sd", 1), ("lat_sd (deg)", 1 / 111_132)])
def test_errors_of_degrees_are_metres(name, scale):
    columns = {"lon": VALUES / 1e5, "lat": 45 + OTHER / 1e6, "alt": VALUES, name: SD * scale}
    sample = select_sample(Table.from_columns("t", columns), "123", required=[name])
    np.testing.assert_allclose(compute_standard_errors(sample, 1, name).values, SD, rtol=1e-5)


def test_negative_errors_are_refused():
    table = Table.from_columns("t", {"a": VALUES, "b": OTHER, "c": SD - 0.5})
    with pytest.raises(ColumnSelectionError) as caught:
        compute_standard_errors(select_sample(table, "ab", required="c"), 0, "c")
    assert caught.value.columns == ("c",)
