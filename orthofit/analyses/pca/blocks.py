"""What principal components say."""

import numpy as np

from orthofit.analyses.flat.blocks import build_headline
from orthofit.components.blocks import Action, Block, DataTable, Heading, Text
from orthofit.components.formatting import (
    format_count,
    format_fixed,
    format_number,
    format_percent,
    format_share,
)
from orthofit.fitting.arrays import Matrix, Vector

from .compute import PcaResult
from .settings import PcaSettings

MAX_LISTED_COMPONENTS = 10
STANDARDISE = Action("Standardise variables", {"scale": True})


def describe_dominance(name: str, sd: Vector) -> Text:
    """Say that a variable's units, rather than its relations, decide the components."""
    share = 1 / float(((sd / sd.max()) ** 2).sum())
    return Text(
        f"{name} has {format_percent(share)} of all the variance, so PC1 is little more than "
        f"{name}. If the variables have different units, that is only because its numbers are "
        "larger.",
        "note",
        [STANDARDISE],
    )


def build_summary(result: PcaResult) -> list[Block]:
    decomposition, names, keep = result.pca, result.sample.names, result.retention.keep
    matrix = "correlation" if decomposition.standardised else "covariance"
    advice = f"Parallel analysis suggests keeping {keep}." if keep else "No component beats chance."
    blocks: list[Block] = [
        Heading(f"Components of the {matrix} matrix"),
        Text(
            f"PC1 carries {format_percent(decomposition.explained[0])} of the variance of "
            f"{len(names):,} variables. {advice}"
        ),
    ]
    if (dominant := decomposition.dominant()) is not None:
        blocks.append(describe_dominance(names[dominant], decomposition.sd))
    blocks += tabulate_eigenvalues(result)
    flat = result.flat
    blocks.append(
        Heading(f"Keeping {format_count(flat.method.dim, 'component')}: the best {flat.noun}")
    )
    return blocks + (build_headline(flat) if flat.whole.fit else [Text(flat.whole.problem, "note")])


def tabulate_eigenvalues(result: PcaResult, limit: int = 50) -> list[Block]:
    decomposition = result.pca
    total = 1 - np.append(np.cumsum(decomposition.explained[::-1])[-2::-1], 0)
    rows = [
        (
            f"PC{k + 1}",
            format_number(decomposition.eigenvalues[k]),
            format_share(decomposition.explained[k]),
            format_share(total[k]),
        )
        for k in range(min(len(total), limit))
    ]
    table = DataTable("Eigenvalues", ("Component", "Eigenvalue", "Percent", "Cumulative"), rows)
    return [table, *_describe_cut(len(rows), len(total))]


def tabulate_weights(result: PcaResult, title: str, values: Matrix) -> list[Block]:
    """Return a (p, k) table of variables against components."""
    indices = range(min(result.pca.rank, MAX_LISTED_COMPONENTS))
    undetermined = result.pca.undetermined
    rows = [
        [
            name,
            *(
                "–" if undetermined[k] or np.isnan(row[k]) else format_fixed(row[k], 3)
                for k in indices
            ),
        ]
        for name, row in zip(result.sample.names, values, strict=True)
    ]
    table = DataTable(title, ["Variable", *(f"PC{k + 1}" for k in indices)], rows)
    return [table, *_describe_cut(len(indices), result.pca.rank)]


def build_terminal_blocks(result: PcaResult, settings: PcaSettings) -> list[Block]:
    """Return the result as the command prints it."""
    return [
        *build_summary(result),
        Heading("Eigenvectors"),
        *tabulate_weights(result, "Eigenvectors", result.pca.components.T),
        Heading("Loadings"),
        *tabulate_weights(result, "Loadings", result.pca.loadings),
    ]


def _describe_cut(shown_count: int, total_count: int) -> list[Block]:
    if shown_count >= total_count:
        return []
    text = f"The first {shown_count} of {total_count:,} components. The export has them all."
    return [Text(text, "aside")]
