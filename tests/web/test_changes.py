import pytest

from orthofit.data.examples import EXAMPLES
from orthofit.errors import SettingsError
from orthofit.lessons.settings import DEFAULT_SETTINGS
from orthofit.web.address import parse_address
from orthofit.web.changes import apply_change
from orthofit.web.reading_controls import READING_CONTROLS


def parse_settings(address):
    return DEFAULT_SETTINGS.with_updates(**parse_address(address)[0])


def test_a_new_table_resets_the_choices_among_its_rows_and_columns():
    penguins = parse_settings("?example=penguins&group=species&exclude=3,4&scale=1")
    assert apply_change(penguins, {"page": "lines"}).exclude == (3, 4)
    expected = parse_settings("?example=textbook&scale=1")
    assert apply_change(penguins, {"example": "textbook"}) == expected
    assert apply_change(parse_settings("?n=9&exclude=2"), {"r_xy": 0.1}).exclude == (2,)
    assert apply_change(parse_settings("?n=9&exclude=2"), {"resample": True}).exclude == ()


def test_editing_a_pages_default_data_selects_them():
    assert apply_change(parse_settings("regression"), {"toggle": 4}).example == "hitters"
    assert apply_change(parse_settings("regression"), {"scale": True}).data == ""


@pytest.mark.parametrize("name", EXAMPLES)
def test_choosing_an_example_opens_its_page_with_its_settings(name):
    example, start = EXAMPLES[name], parse_settings("?example=textbook")
    settings = apply_change(start, {"example": name})
    assert settings.page == example.page
    assert settings.get_values(example.settings) == start.validate_values(example.settings)
    assert apply_change(settings, {"example": "textbook"}) == start


def test_the_examples_made_for_another_page_name_it():
    start = parse_settings("?example=textbook")
    assert apply_change(start, {"example": "spectra"}).page == "regression"
    assert apply_change(start, {"example": "assays"}).page == "lines"
    assert apply_change(start, {"example": "joints"}).group == "surface"


def test_a_link_and_a_lesson_keep_their_page():
    assert parse_settings("components?example=spectra").page == "components"
    lesson = parse_settings("lessons?lesson=1&example=textbook")
    assert apply_change(lesson, {"example": "spectra"}).page == "lessons"


def test_previous_addresses_restore_the_newest_choices_for_the_same_table():
    addresses = [
        "?example=textbook&exclude=9",
        "lines?example=penguins&exclude=3&group=species&scale=1",
        "?example=penguins&exclude=5",
        "regression?exclude=7",
    ]
    change = {"previous_addresses": addresses}
    expected = parse_settings("?example=penguins&exclude=3&group=species")
    assert apply_change(parse_settings("?example=penguins"), change) == expected
    assert apply_change(parse_settings("?example=hald"), change).exclude == ()
    for invalid in (None, 3, [None, {}, "?exclude=x&data=file"]):
        settings = parse_settings("?data=file")
        assert apply_change(settings, {"previous_addresses": invalid}) == settings


def test_a_sketch_point_is_added_moved_and_removed():
    sketch = parse_settings("lines?points=0,0,1,1,2,3")
    assert apply_change(sketch, {"edit_point": [3, 5, 6]}).points == (0, 0, 1, 1, 2, 3, 5, 6)
    assert apply_change(sketch, {"edit_point": [0, 5, 6]}).points == (5, 6, 1, 1, 2, 3)
    assert apply_change(sketch, {"edit_point": [1]}).points == (0, 0, 2, 3)
    with pytest.raises(SettingsError) as raised:
        apply_change(sketch, {"edit_point": [0, 1]})
    assert raised.value.parameter == "edit_point"


def test_each_reading_control_changes_a_read_option():
    for control in READING_CONTROLS:
        assert control.to_change("1", None) == {"read": {control.id: "1"}}
