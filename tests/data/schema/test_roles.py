"""Roles of columns, and the default columns that follow from them."""

import numpy as np
import pytest

from orthofit.data.table import Table

RNG = np.random.default_rng(5)
COUNT = np.arange(1.0, 41)
SHUFFLED = RNG.permutation(COUNT)
SCATTERED = RNG.choice(900, 40, replace=False) + 100.0
CODES = np.repeat([1.0, 2, 3, 4], 10)
A, B, C = RNG.uniform(10, 90, (3, 40)).round(2)


def infer_schema(columns):
    return Table.from_columns("t", columns).schema


@pytest.mark.parametrize(
    ("role", "values", "names"),
    [
        ("identifier", SCATTERED, "ID|plot_id|SubjectID|OBJECTID|Sample|Sample No.|sample number"),
        ("identifier", SCATTERED, "Pt|Point #|Pkt-Nr|Punktnummer|N° échantillon|Specimen|Serial"),
        ("identifier", SCATTERED, "RecNo|RECORD|Lfd. Nr.|No.|Nr|#|Patient|Station|Tree No|ID_tree"),
        (
            "identifier",
            SCATTERED,
            "Record number|Well number|Tag number|Probe|Lab No|Serial Number",
        ),
        ("identifier", COUNT, "n|i|index|Unnamed: 0|row|Obs|Scan index|Measurement number"),
        ("identifier", SHUFFLED, "Run|run order|Case|StdOrder"),
        ("identifier", SCATTERED, "Tube|Mouse|Accession"),
        ("group", CODES, "site|Block|soil type|TreatmentCode|Class|Rep|QC flag|site_code|Gruppe"),
        ("time", COUNT + 1980, "Year|YEAR|yr|Jahr|Année|año|survey_year|Saison|Year of survey"),
        ("time", CODES + 2010, "year|harvest year"),
        ("time", COUNT / 10, "time|Time (s)|t|t_s|Zeit [s]|elapsed time|Timestamp|GPS time"),
        ("time", CODES, "Month|Hour|DOY|day of year|Week"),
        ("time", 20240100 + SHUFFLED, "date|Sample date|Datum"),
        ("measurement", SCATTERED, "body mass index|BMI|leaf area index|number of eggs|Years"),
        ("measurement", SCATTERED, "cell number|Points|NO2|atomic number|Errors|lipid|acid|Min"),
        ("measurement", SCATTERED, "reaction time|time|Sample mass|Point load|count|Assists"),
        ("measurement", SCATTERED, "price index|cost per year|Melting point|Pt (ppb)|fatty acid"),
        ("measurement", A, "time|T|Sample|Site|Se|sepal|sigma|error rate|Std conc|second|index"),
        ("measurement", COUNT, "dose|Dose (mg)|T|load|coats|age|number of coats"),
        ("group", CODES, "habitat|species_id|Ort|Versuchsglied"),
        ("measurement", RNG.permutation(CODES), "Q1|cylinders|rating|smoking_yes_cancer_no"),
        ("measurement", CODES, "dose|Temp"),
    ],
)
def test_role_of_a_leading_column(role, values, names):
    roles = {
        name: infer_schema({name: values, "a": A, "b": B})[name].role for name in names.split("|")
    }
    assert {name: actual for name, actual in roles.items() if actual != role} == {}


@pytest.mark.parametrize(
    "name", ["NO", "Pt", "number", "index", "P", "N", "sigma", "Se", "SE wind"]
)
def test_ambiguous_name_after_other_measurements_is_a_measurement(name):
    assert infer_schema({"a": A, "b": B, name: SCATTERED})[name].role == "measurement"


def test_clock_parts_are_not_default_columns():
    clock = {"YY": CODES * 0 + 24, "MM": CODES, "DD": CODES * 7, "hh": COUNT // 2, "mn": SHUFFLED}
    schema = infer_schema(clock | {"a": A, "b": B, "c": C})
    assert schema.default_axes == schema.default_variables == ("a", "b", "c")
    assert schema.list_predictors("c") == ["a", "b"]


def test_monthly_minimum_and_maximum_are_measurements():
    schema = infer_schema(
        {"Year": CODES + 2000, "Month": CODES, "Min": SHUFFLED, "Max": SHUFFLED + 9}
    )
    assert schema.default_variables == ("Min", "Max")
    assert schema["Min"].role == "measurement"


@pytest.mark.parametrize(
    ("cells", "name", "role"),
    [
        (["u", "v"] * 20, "colour", "group"),
        ([f"P{i}" for i in range(40)], "label", "identifier"),
        ([f"S{i // 4}" for i in range(40)], "sample", "identifier"),
        (["2024-05-01 10:00", "2024-05-02 10:00"] * 20, "when", "time"),
        (["redo", "", "", "dirty", ""] * 8, "extra", "comment"),
        (["ok", "redo"] * 20, "Remarks", "comment"),
        (["<5", "<5", "<5", "7.2"] * 10, "lead", "measurement"),
    ],
)
def test_role_of_text(cells, name, role):
    schema = infer_schema({"a": A, "b": B, name: cells})
    assert schema[name].role == role
    assert (name in schema.list_predictors("b")) == (role == "group")


@pytest.mark.parametrize("name", ["dose", "coats", "week", "time", "level"])
def test_regression_keeps_a_predictor_that_counts(name):
    assert infer_schema({"id": COUNT, name: COUNT, "a": A, "b": B}).list_predictors("b") == [
        name,
        "a",
    ]


@pytest.mark.parametrize("values", [COUNT, SHUFFLED, SHUFFLED + 300])
def test_unknown_counter_is_not_an_axis(values):
    schema = infer_schema({"Messung": values, "a": A, "b": B})
    assert schema.default_axes == schema.default_pair == schema.default_variables == ("a", "b")


def test_regression_keeps_a_binary_group_but_not_a_site_code():
    schema = infer_schema({"site": CODES, "treatment": COUNT % 2, "a": A, "b": B})
    assert schema.list_predictors("b") == ["treatment", "a"]
    assert schema.list_groups(10) == ["site", "treatment"]


def test_numbered_blocks_under_an_unknown_name_are_a_predictor_but_no_variable():
    schema = infer_schema({"coats": CODES, "a": A, "b": B})
    assert (schema.default_variables, schema.list_predictors("b")) == (("a", "b"), ["coats", "a"])


def test_trailing_position_does_not_displace_the_measurements():
    schema = infer_schema({"a": A, "b": B, "c": C, "lat": A / 2, "lon": B})
    assert (schema.default_axes, schema.default_pair) == (("a", "b", "c"), ("a", "b"))


def test_leading_position_comes_east_first():
    schema = infer_schema({"Northing": A, "Easting": B, "zinc": C, "lead": C})
    assert schema.default_axes == ("Easting", "Northing", "zinc")


def test_time_completes_a_pair():
    assert infer_schema({"id": COUNT, "year": COUNT + 1980, "a": A}).default_pair == ("year", "a")


def test_sparse_column_is_passed_over():
    schema = infer_schema({"rare": np.where(COUNT < 9, A, np.nan), "a": A, "b": B, "c": C})
    assert schema.default_axes == schema.default_variables == ("a", "b", "c")
    assert schema.list_predictors("c") == ["a", "b"]


@pytest.mark.parametrize("pattern", ["nm{}", "{}.5", "{} cm-1", "X{}"])
@pytest.mark.parametrize("is_first", [True, False])
def test_response_is_the_column_unlike_the_spectrum(pattern, is_first):
    spectrum = {pattern.format(900 + 2 * index): A + index * B for index in range(12)}
    columns = {"fat": C} | spectrum if is_first else spectrum | {"fat": C}
    assert infer_schema({"sample": COUNT} | columns).default_response == "fat"


def test_response_of_an_unnamed_spectrum_is_found_by_its_values():
    columns = [C, *(A + index * B / 50 for index in range(12))]
    assert (
        infer_schema({str(i): values for i, values in enumerate(columns, 1)}).default_response
        == "1"
    )


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("sample_id", np.repeat(COUNT[:10], 4), "sample_id"),
        ("Specimen", [f"S{i % 10}" for i in range(40)], "Specimen"),
        ("sample_id", SHUFFLED, ""),
        ("RecNo", np.tile(COUNT[:10], 4), ""),
    ],
)
def test_replicate_identifier(name, values, expected):
    assert infer_schema({name: values, "a": A, "b": B}).replicate_identifier == expected


def test_roles_do_not_depend_on_the_leading_rows_of_a_long_table():
    size = 30_000
    late = np.where(np.arange(size) == size - 7, 1.5, 0.0)
    labels = ["first"] * (size // 2) + ["second"] * (size // 2)
    schema = infer_schema({"late": late, "a": RNG.normal(size=size), "part": labels})
    assert (schema.default_pair, schema.list_groups(10)) == (("late", "a"), ["part"])


@pytest.mark.parametrize("row_count", [0, 1, 2])
def test_tiny_tables_have_a_schema(row_count):
    columns = {"a": A[:row_count], "g": ["u"] * row_count, "b": np.full(row_count, np.nan)}
    assert infer_schema(columns).default_axes == ("a", "b")
