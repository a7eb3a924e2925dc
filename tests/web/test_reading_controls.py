"""The buttons and flags that change how a file is read."""

import csv
import json

from orthofit.cli import main
from orthofit.web.reading_controls import (
    READING_CONTROLS,
    configure_reading_controls,
    list_reading_actions,
)
from tests.data.readers.test_workbook import build_formatted
from tests.web.test_files import Tab, create_csv


def test_one_click_leaves_hidden_rows_out_and_another_restores_them(store):
    tab = Tab(store)
    upload_id = tab.upload(build_formatted("xlsx"))
    for expected_row_count in (3, 4):
        (action,) = list_reading_actions(store.get_table(upload_id))
        assert action.label in tab.send()["source"]
        tab.send(action.change)
        assert store.get_table(upload_id).row_count == expected_row_count


def test_one_flag_leaves_hidden_rows_out_and_the_output_keeps_their_cells(tmp_path, capsys):
    source, output = tmp_path / "filtered.xlsx", tmp_path / "rows.csv"
    source.write_bytes(build_formatted("xlsx"))
    main(["fit", str(source), "--hidden-rows", "skip", "--json", "--out", str(output)])
    assert json.loads(capsys.readouterr().out)["rows_used"] == 3
    rows = list(csv.DictReader(output.read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["2"]) for row in rows] == [12.5, 50, 37.5, 7]


def test_an_ordinary_file_adds_no_control_and_no_button(store):
    table = store.get_table(Tab(store).upload(create_csv(7)))
    controls = configure_reading_controls(table.options, table)
    assert list(controls) == ["separator", "decimal", "header", "encoding"]
    assert list_reading_actions(table) == []


def test_a_control_changes_its_read_option(store):
    tab = Tab(store)
    upload_id = tab.upload(create_csv(7))
    (control,) = (control for control in READING_CONTROLS if control.id == "header")
    tab.send(control.to_change(2, None))
    assert store.get_table(upload_id).row_count == 6
