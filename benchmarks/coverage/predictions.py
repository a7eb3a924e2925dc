"""Coverage of the 95% prediction intervals, with M chosen by cross-validation."""

import numpy as np

from orthofit.fitting.validation import compare_regressions

NEW_ROW_COUNT = 200
# Predictors, replicates of each sample, and degrees of freedom of the noise (None is normal).
CASES = {
    "10 predictors": (10, 1, None),
    "10 predictors, heavy tails": (10, 1, 3),
    "100 predictors": (100, 1, None),
    "100 predictors, 3 replicates": (100, 3, None),
}


def simulate_rows(rng, mixing, sample_count, repeats, tail_degrees):
    """Return predictors with three latent factors, and a response that follows those factors."""
    latent = rng.normal(size=(sample_count, 3))
    x = latent @ mixing + rng.normal(0, 0.5, (sample_count, mixing.shape[1]))
    if tail_degrees:
        noise = rng.standard_t(tail_degrees, sample_count)
    else:
        noise = rng.normal(size=sample_count)
    x, y = np.repeat(x, repeats, axis=0), np.repeat(latent @ [1, 1, 1] + 0.5 * noise, repeats)
    return x + rng.normal(0, 0.05, x.shape), y


def measure_case(case, sample_count, trial_count):
    """Return the fractions of new rows that their interval covers, and that are flagged."""
    predictor_count, repeats, tail_degrees = CASES[case]
    rng, outcomes = np.random.default_rng(0), []
    for trial in range(trial_count):
        mixing, method = rng.normal(size=(3, predictor_count)), ("pcr", "pls")[trial % 2]
        training = simulate_rows(rng, mixing, sample_count, repeats, tail_degrees)
        models = compare_regressions(*training, limit=15)
        x, y = simulate_rows(rng, mixing, NEW_ROW_COUNT, 1, tail_degrees)
        predictions = models.predict(x, method, models.validation[method].best)
        is_covered = (predictions.lower <= y) & (y <= predictions.upper)
        outcomes.append((is_covered.mean(), predictions.is_outside.mean()))
    return tuple(np.mean(outcomes, axis=0))


def iterate_table(sample_count=200):
    """Yield the Markdown table, from `sample_count` simulated training sets for each cell."""
    yield "| Prediction intervals: covered (flagged) | 20 samples | 100 | 1,000 |"
    yield "|---|---|---|---|"
    trial_counts = {20: sample_count, 100: sample_count, 1_000: max(sample_count // 10, 1)}
    for case in CASES:
        results = [measure_case(case, *counts) for counts in trial_counts.items()]
        cells = [f"{coverage:.1%} ({flagged:.1%})" for coverage, flagged in results]
        yield f"| {case} | {' | '.join(cells)} |"
