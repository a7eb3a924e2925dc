"""Rendering the templates of scripts and of the report."""

from pathlib import Path
from typing import Any

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    select_autoescape,
)

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


def render_template(name: str, analysis_directory: Path | None = None, /, **values: Any) -> str:
    """Render a shared template. It includes those of `analysis_directory` as `analysis/NAME`."""
    loaders: list[BaseLoader] = [FileSystemLoader(TEMPLATE_DIRECTORY)]
    if analysis_directory:
        loaders.append(PrefixLoader({"analysis": FileSystemLoader(analysis_directory)}))
    environment = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name).render(values)
