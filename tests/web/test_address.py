import random

import pytest

from orthofit.core.sample import abbreviate_columns, expand_columns
from orthofit.data.examples import load_example
from orthofit.lessons.settings import DEFAULT_SETTINGS, PAGE_MODEL
from orthofit.web.address import format_address, parse_address

FIELDS = PAGE_MODEL.get_fields()
SPECIAL_TEXTS = ["a,b", "µ m", "x&y=1", "50%", "<b>", "1", "+ #"]


def draw_value(schema, rng):
    if "anyOf" in schema:
        return draw_value(rng.choice(schema["anyOf"]), rng)
    if "const" in schema or "enum" in schema:
        return rng.choice(schema.get("enum") or [schema["const"]])
    low = schema.get("minimum", schema.get("exclusiveMinimum", 0))
    high = schema.get("maximum", schema.get("exclusiveMaximum", 100))
    draw = {
        "null": lambda: None,
        "integer": lambda: rng.randint(low, high),
        "number": lambda: rng.uniform(low, high),
        "boolean": lambda: rng.random() < 0.5,
        "string": lambda: rng.choice(SPECIAL_TEXTS),
        "array": lambda: tuple(draw_value(schema["items"], rng) for _ in range(rng.randrange(3))),
    }
    return draw[schema["type"]]()


def parse_settings(address, base=DEFAULT_SETTINGS):
    values, errors = parse_address(address)
    assert errors == []
    return base.with_updates(**values)


def test_any_settings_come_back_from_their_address():
    rng = random.Random(0)

    def draw_settings():
        names = rng.sample(sorted(FIELDS), rng.randrange(12))
        return DEFAULT_SETTINGS.with_input(
            {name: draw_value(FIELDS[name].json_schema, rng) for name in names}
        )

    for _ in range(1500):
        settings, base = draw_settings(), rng.choice([DEFAULT_SETTINGS, draw_settings()])
        assert parse_settings(format_address(settings, base), base) == settings


def test_the_documented_addresses():
    generated = parse_settings("?n=50&seed=5&r_xy=0.2&r_xz=0.7&r_yz=0")
    assert generated == DEFAULT_SETTINGS.with_updates(data="generate")
    assert (
        format_address(parse_settings("?example=textbook&fit=line")) == "?example=textbook&fit=line"
    )
    assert parse_settings("lines?utm_source=mail").page == "lines"


@pytest.mark.parametrize(
    "query", ["n=2", "n=1e7", "n=3.5", "r_xy=nan", "sd_x=0", "folds=1", "samples=1e9", "fit=cube"]
)
def test_a_bad_value_is_named_and_the_others_are_kept(query):
    values, errors = parse_address(f"?{query}&robust=1")
    assert values == {"page": "fit", "robust": True}
    assert [(error.parameter, error.value) for error in errors] == [tuple(query.split("="))]


def test_a_long_choice_of_columns_is_written_as_runs():
    table = load_example("spectra")
    names = [column.name for column in table.columns[1:] if column.name != "nm1000"]
    assert abbreviate_columns(table, names) == ("2-51", "53-401")
    assert expand_columns(table, abbreviate_columns(table, names)) == names
