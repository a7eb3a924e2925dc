"""Phrases that several methods paragraphs share."""

from collections.abc import Sequence

from orthofit.components.formatting import format_series
from orthofit.data.options import quote_text


def format_quoted_names(names: Sequence[str]) -> str:
    return format_series([quote_text(name) for name in names])


def format_were(n: int) -> str:
    return f"{n:,} {'was' if n == 1 else 'were'}"


def describe_scaling(scaled: bool, what: str) -> str:
    if scaled:
        return f"The {what} were standardised to unit variance."
    return f"The {what} were centred but not scaled."
