"""Every case in the shared directory gives its known answer on the command line."""

import json
import re
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

from orthofit.cli import main

CASES = Path(__file__).resolve().parents[3] / "shared" / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


def get_value(record, path):
    return reduce(lambda node, key: node[key], path.split("."), record)


@pytest.mark.parametrize("name", EXPECTED, ids=lambda name: f"{EXPECTED[name]['topic']}-{name}")
def test_case_gives_its_known_answer(name, capsys):
    case = EXPECTED[name]
    command, *flags = case["args"]
    status = main([command, str(CASES / name), *flags, "--json"])
    output, error = capsys.readouterr()
    if status or not case.keys() & {"equal", "near", "mentions"}:
        assert status == 2
        assert re.search(case.get("or_error", "(?!)"), error.replace(name, ""), re.IGNORECASE), (
            error
        )
        return
    record = json.loads(output)
    for path, expected in case.get("equal", {}).items():
        assert get_value(record, path) == expected, path
    for path, (expected, tolerance) in case.get("near", {}).items():
        assert np.shape(get_value(record, path)) == np.shape(expected), path
        np.testing.assert_allclose(get_value(record, path), expected, rtol=0, atol=tolerance)
    assert re.search(case.get("mentions", ""), " ".join(record["notes"]), re.IGNORECASE)
