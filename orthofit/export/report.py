"""One HTML file with the figures, results, methods and data, that needs no server."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import orjson

from orthofit.components.assets import ASSET_DIRECTORY, PLOTLY_PATH, build_bundle
from orthofit.components.blocks import Block, Fold, Group, Heading, Stats, Text
from orthofit.components.markup import Renderer
from orthofit.core.analysis import AnalysisRun
from orthofit.core.analysis_settings import AnalysisSettings
from orthofit.core.fields import UNCHANGED
from orthofit.core.row_blocks import tabulate_dropped_rows
from orthofit.core.sample import Sample
from orthofit.data.examples import EXAMPLES

from .methods import SOFTWARE, describe_methods
from .templating import TEMPLATE_DIRECTORY, render_template

STYLES = (
    ASSET_DIRECTORY / "theme.css",
    ASSET_DIRECTORY / "blocks.css",
    TEMPLATE_DIRECTORY / "report.css",
)


def render_report(run: AnalysisRun[Any, Any]) -> str:
    """Return the report of `run`."""
    settings = _get_report_settings(run.settings)
    view = run.analysis.build_view(run.result, settings)
    renderer, sample = Renderer(), run.sample if view.shows_table else None
    sections = {
        "Picture": view.stage,
        "Results": [_split_into_cards(view.summary)] if view.summary else [],
        "Methods": [Text(describe_methods(run, view.shows_table))],
        "Data": _describe_data(sample, settings) if sample else [],
    }
    html = {name: renderer.render(blocks) for name, blocks in sections.items() if blocks}
    camera = settings.camera if len(settings.camera) == 9 else ()
    payload = {"figures": renderer.figures, "camera": camera, "look": settings.look}
    figures = orjson.dumps(payload, np.ndarray.tolist, orjson.OPT_SERIALIZE_NUMPY).decode()
    scripts = [PLOTLY_PATH.read_text("utf-8"), build_bundle(TEMPLATE_DIRECTORY / "report.mjs")]
    return render_template(
        "report.html",
        title=run.analysis.report_title,
        subject=sample.table.name if sample else "Simulated data",
        software=SOFTWARE,
        date=date.today().isoformat(),
        policy=_build_content_policy(scripts),
        styles="\n".join(path.read_text("utf-8") for path in STYLES),
        sections=html,
        figures=figures.replace("<", "\\u003c"),  # so that no text can end the element
        scripts=scripts,
    )


def _build_content_policy(scripts: Sequence[str]) -> str:
    """Allow exactly these scripts, and no request of any kind."""
    digests = (base64.b64encode(hashlib.sha256(text.encode()).digest()) for text in scripts)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; "
        "img-src data: blob:; base-uri 'none'; form-action 'none'"
    )


def _split_into_cards(blocks: Sequence[Block]) -> Group:
    """Split the summary at its headings into cards, which the report lays out in two columns."""
    cards: list[list[Block]] = []
    for block in blocks:
        if not cards or isinstance(block, Heading | Fold) or isinstance(cards[-1][0], Fold):
            cards.append([])
        cards[-1].append(block)
    is_single = sum(not isinstance(card[0], Fold) for card in cards) == 1
    styles = ["card wide" if is_single or isinstance(card[0], Fold) else "card" for card in cards]
    return Group("cards", list(map(Group, styles, cards)))


def _describe_data(sample: Sample, settings: AnalysisSettings) -> list[Block]:
    table, is_file = sample.table, settings.data == "file"
    facts = [
        ("Source", table.name),
        ("About", _describe_origin(settings)),
        ("Read as", table.description if is_file else ""),
        ("Columns", sample.describe_columns()),
        ("Rows", f"{sample.total_row_count:,}"),
        ("Dropped", f"{sample.dropped_count:,}"),
        ("Rows left out", ", ".join(str(row + 1) for row in sample.rows[sample.excluded_mask])),
    ]
    return [
        Stats([fact for fact in facts if fact[1]]),
        *(Text(note, "note") for note in (*table.notes, *sample.list_schema_notes())),
        *tabulate_dropped_rows(table, sample.required_columns),
    ]


def _describe_origin(settings: AnalysisSettings) -> str:
    """Return the credit of an example, or the parameters of generated data."""
    if settings.data != "generate":
        return EXAMPLES[settings.example].about if settings.data == "example" else ""
    return (
        "Drawn from a normal distribution with seed {seed}: means {mean_x:g}, {mean_y:g}, "
        "{mean_z:g}; SDs {sd_x:g}, {sd_y:g}, {sd_z:g}; correlations {r_xy:g} (x, y), "
        "{r_xz:g} (x, z), {r_yz:g} (y, z)."
    ).format_map(vars(settings))


def _get_report_settings(settings: AnalysisSettings) -> AnalysisSettings:
    """Return `settings` with each field's `report_value`, so that the fit is visible."""
    values = {
        name: field.setting.report_value
        for name, field in settings.get_fields().items()
        if field.setting.report_value is not UNCHANGED
    }
    if settings.data == "sketch":  # drawn like a file, without the help for moving its points
        values["data"] = "file"
    return settings.with_updates(**values)
