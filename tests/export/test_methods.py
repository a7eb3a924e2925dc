import pytest

from orthofit.export.methods import describe_methods

XYZ = {"columns": ["1", "2", "3"]}
PAIR = {"page": "lines", "x": "1", "y": "2"}
MODEL = {"page": "regression", "response": "3"}
ERRORS = {"error_x": 1, "error_y": 2, "error_z": 0.5}


@pytest.mark.parametrize(
    ("base", "option", "phrase"),
    [
        (XYZ, {"scale": True}, "standardised"),
        (XYZ, ERRORS, "(1, 2 and 0.5)"),
        (XYZ, {"robust": True}, "2 were set aside"),
        (XYZ, {"exclude": [1, 9]}, "left out by the analyst (rows 1 and 9), leaving 56"),
        (XYZ, {"group": "6"}, "separately to the 3 groups"),
        (XYZ, {"cone": True}, "confidence cone of the normal"),
        (XYZ | {"cone": True}, {"scale": True}, "first-order"),
        (XYZ | ERRORS | {"scale": True}, {"error_z": None}, "standardised"),
        (PAIR, {"sx": "1", "sy": "2"}, "Deming"),
        (PAIR, {"sx": "#4", "sy": "2", "rho": "0.3"}, "their correlation by 0.3"),
        ({"page": "components"}, {"scale": True}, "correlation matrix"),
        (
            MODEL,
            {"folds": 5, "fold_seed": 7},
            "5-fold cross-validation (rows shuffled with seed 7)",
        ),
        (MODEL, {"folds": 500}, "leave-one-out"),
        (MODEL, {"m": 3}, "The analyst chose"),
        (MODEL, {"method": "pls"}, "partial least squares"),
    ],
)
def test_an_option_is_described_only_when_it_is_used(subject, base, option, phrase):
    plain_run, changed_run = subject(**base), subject(**base | option)
    assert phrase not in describe_methods(plain_run)
    assert phrase in describe_methods(changed_run)
