"""Published principal components, from the shared reference data."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from orthofit.fitting import fit_plane, pca

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"
EXPECTED = json.loads((REFERENCE / "expected.json").read_text(encoding="utf-8"))


def read(case, columns):
    return pd.read_csv(REFERENCE / EXPECTED[case]["file"]).iloc[:, columns].dropna().to_numpy()


def compute_matlab_orthoreg():
    fit = fit_plane(read("matlab_orthoreg", slice(3)))
    return {
        "pct_explained": fit.explained,
        "plane_sse": fit.sse,
        "basis": fit.basis.T,
        "normal": fit.normal,
    }


def compute_usarrests():
    result = pca(read("usarrests", slice(1, 5)), scale=True)
    return {"sdev": result.spreads, "proportion": result.explained, "loadings": result.components.T}


def compute_penguins():
    result = pca(read("penguins", slice(2, 6)), scale=True)
    return {"sdev": result.spreads, "loadings": result.components.T}


def compute_hald():
    points = read("hald", slice(4))
    plain, scaled = pca(points), pca(points, scale=True)
    return {
        "coeff": plain.components.T,
        "latent": plain.eigenvalues,
        "explained_pct": 100 * plain.explained,
        "latent_scaled": scaled.eigenvalues,
        "explained_pct_scaled": 100 * scaled.explained,
    }


@pytest.mark.parametrize(
    "case", [compute_matlab_orthoreg, compute_usarrests, compute_penguins, compute_hald]
)
def test_published_values(case):
    results = case()
    for name, check in EXPECTED[case.__name__.removeprefix("compute_")]["checks"].items():
        actual, expected = results[name], np.array(check["value"])
        if check.get("sign_free"):
            actual = actual * np.sign(np.sum(actual * expected, axis=0))
        assert np.all(np.abs(actual - expected) <= check["tol"]), name
