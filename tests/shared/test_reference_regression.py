"""Every published check of PCR and PLS in the shared reference data."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from orthofit.fitting.validation import compare_regressions

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"


def get_percentages(result, method, count):
    path = result.paths[method]
    return {
        f"{method}_x_pct": 100 * path.x_explained[1 : count + 1],
        f"{method}_y_pct": 100 * path.y_explained[1 : count + 1],
    }


def get_errors(result, suffix):
    return {f"{method}_loo_rmsep_{suffix}": v.rmse for method, v in result.validation.items()}


def compute_hitters(table):
    table = pd.get_dummies(table.dropna(), drop_first=True, dtype=float)
    salary = table.pop("Salary")
    result = compare_regressions(table, salary, scale=True, folds="loo")
    return (
        get_percentages(result, "pcr", 19)
        | get_percentages(result, "pls", 2)
        | get_errors(result, "0_to_19")
    )


def compute_gasoline(table):
    y, x = table.pop("octane").to_numpy(), table.to_numpy()
    training = compare_regressions(x[:50], y[:50], folds="loo", limit=10)
    predicted = np.array([training.paths["pls"].predict(x[50:], m) for m in range(11)])
    return {
        "pls_test_predictions_2comp": predicted[2],
        "pls_test_rmsep_0_to_10": np.sqrt(np.mean((predicted - y[50:]) ** 2, axis=1)),
        **get_percentages(training, "pls", 10),
        **get_errors(training, "0_to_10"),
        **get_errors(compare_regressions(x, y, folds="loo", limit=10), "0_to_10_all60"),
    }


@pytest.mark.parametrize("compute", [compute_hitters, compute_gasoline])
def test_every_check(compute):
    case = json.loads((REFERENCE / "expected.json").read_text())[
        compute.__name__.removeprefix("compute_")
    ]
    results = compute(pd.read_csv(REFERENCE / case["file"]))
    for key, check in case["checks"].items():
        assert np.shape(results[key]) == np.shape(check["value"]), key
        assert np.all(np.abs(results[key] - check["value"]) <= check["tol"]), key
