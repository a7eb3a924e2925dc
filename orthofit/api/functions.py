"""The top-level functions. Those of an analysis are generated from its command's flags."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_origin

import pandas as pd

from orthofit.analyses import REGISTRY
from orthofit.core.analysis import Analysis
from orthofit.core.cache import disable_cache
from orthofit.core.fields import SettingField
from orthofit.data.options import READ_OPTION_NAMES, ReadOptions
from orthofit.errors import AmbiguousError, OrthofitError, SettingsError

from .arguments import ArgumentConverter
from .frames import as_frame, to_frame, to_table
from .labelled import LabelledFlat, LabelledLines, LabelledPca, LabelledPlanes, LabelledRegression
from .results import FilePath, LabelledResult


class FunctionSpec(NamedTuple):
    """A function's name, its first docstring line, its result's class, and fixed settings."""

    name: str
    summary: str
    result_type: type[LabelledResult] = LabelledResult
    fixed_values: Mapping[str, Any] = {}


class UnknownOptionError(SettingsError, TypeError):
    """A function received a keyword `parameter` that it does not have."""


# By command. An analysis that is not listed gets `run_<command>`.
FUNCTION_SPECS = {
    "fit": (
        FunctionSpec("fit_plane", "Fit the plane closest to the rows", LabelledFlat),
        FunctionSpec("fit_line", "Fit the line closest to the rows", LabelledFlat, {"fit": "line"}),
    ),
    "planes": (FunctionSpec("find_planes", "Find every plane in a point cloud", LabelledPlanes),),
    "lines": (
        FunctionSpec("compare_lines", "Fit every kind of line through two columns", LabelledLines),
    ),
    "pca": (FunctionSpec("compute_pca", "Compute principal components", LabelledPca),),
    "regress": (
        FunctionSpec("fit_regression", "Regress a column on components", LabelledRegression),
    ),
}


def read_table(path: FilePath, **options: Any) -> pd.DataFrame:
    """Read a file with the page's own reader.

    No-data codes become NaN. Units, axes, notes and limits such as `<0.8` travel in
    `frame.attrs["orthofit"]`, and the other functions use them.

    Parameters
    ----------
    path : str or path
        Delimited text, a workbook, JSON, a statistics file or a point cloud.
    **options
        The command's reading flags, such as `separator`, `decimal`, `header`, `encoding` and
        `sheet`. Whatever is not given is detected.

    Raises
    ------
    AmbiguousError
        If the file has several readings. Its `parameter` is the option that settles it.
    TableError
        If the file holds no usable table.
    """
    from orthofit.data.readers.dispatch import read_file

    _check_keywords("read_table", options, list(READ_OPTION_NAMES))
    path = Path(path).expanduser()
    try:
        return to_frame(read_file(path, path.name, ReadOptions(**options)))
    except AmbiguousError as error:
        differences = error.list_differences()
        remedy = " or ".join(
            ", ".join(f"{name}={value!r}" for name, value in each.items()) for each in differences
        )
        parameter = next((name for each in differences for name in each), error.parameter)
        raise AmbiguousError(
            f"{error} Pass {remedy}.", error.choices, parameter=parameter
        ) from None


def _create_function(spec: FunctionSpec, analysis: Analysis[Any, Any]) -> Callable[..., Any]:
    fields = {field.keyword: field for field in analysis.list_flag_fields()}

    def run_analysis(frame: Any, *, report: FilePath | None = None, **arguments: Any) -> Any:
        _check_keywords(spec.name, arguments, list(fields))
        frame = read_table(frame) if isinstance(frame, str | PathLike) else as_frame(frame)
        converter = ArgumentConverter(frame, to_table(frame))
        values = converter.convert(fields, arguments)
        try:
            with disable_cache():
                run = analysis.run_command(converter.table, {**spec.fixed_values, **values})
        except OrthofitError as error:
            raise _rename_parameter(error, fields) from None
        result = spec.result_type(run, frame, converter.labels)
        if report is not None:
            result.write_report(report)
        return result

    function: Any = run_analysis
    function.__name__ = function.__qualname__ = spec.name
    function.__module__ = "orthofit"
    function.__signature__ = _build_signature(spec, fields)
    function.__doc__ = _build_docstring(spec, fields)
    return function


def _rename_parameter(error: OrthofitError, fields: Mapping[str, SettingField]) -> OrthofitError:
    """Make `error` name the function's keyword, where that differs from the setting's name."""
    for keyword, field in fields.items():
        if error.parameter == field.name != keyword:
            if isinstance(error, SettingsError) and error.requirement:
                return SettingsError.from_value(keyword, error.value, error.requirement)
            error.parameter = keyword
    return error


def _check_keywords(function_name: str, arguments: Mapping[str, Any], keywords: list[str]) -> None:
    if unknown := [name for name in arguments if name not in keywords]:
        options = ", ".join(get_close_matches(unknown[0], keywords, 1) or keywords)
        message = f"{function_name} has no parameter {unknown[0]!r}. It has: {options}."
        raise UnknownOptionError(message, parameter=unknown[0])


def _build_signature(spec: FunctionSpec, fields: Mapping[str, SettingField]) -> inspect.Signature:
    Parameter = inspect.Parameter
    parameters = [Parameter("frame", Parameter.POSITIONAL_OR_KEYWORD, annotation=Any)]
    for keyword, field in fields.items():
        annotation = _get_annotation(field)
        is_unset = annotation is Any and field.info.default in ("", ())
        default = None if is_unset else field.info.default
        parameters.append(
            Parameter(keyword, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        )
    parameters.append(Parameter("report", Parameter.KEYWORD_ONLY, default=None, annotation=Any))
    return inspect.Signature(parameters, return_annotation=spec.result_type)


def _get_annotation(field: SettingField) -> Any:
    """Scalars keep their type. Columns and lists also accept labels, arrays and Series."""
    annotation = field.info.annotation
    is_scalar = annotation in (bool, int, float, int | None, float | None)
    return annotation if is_scalar or get_origin(annotation) is Literal else Any


def _build_docstring(spec: FunctionSpec, fields: Mapping[str, SettingField]) -> str:
    entries = {"frame : DataFrame, array_like of shape (n, p) or path": "The data, never modified."}
    for keyword, field in fields.items():
        help_text = field.setting.flag.help if field.setting.flag else ""
        help_text = re.sub(
            r"--([a-z-]+)", lambda match: f"`{match[1].replace('-', '_')}`", help_text
        )
        entries[keyword] = f"{help_text[:1].upper()}{help_text[1:]}."
    entries["report : str or path, optional"] = "Where to write the offline HTML report."
    parameters = "\n".join(
        f"{name}\n{textwrap.fill(text, 92, initial_indent='    ', subsequent_indent='    ')}"
        for name, text in entries.items()
    )
    return (
        f"{spec.summary}.\n\nA column is given by its label, or as a Series or an array with a "
        "value for each row.\n\n"
        f"Parameters\n----------\n{parameters}\n\n"
        f"Returns\n-------\n{spec.result_type.__name__}\n\n"
        "Raises\n------\nOrthofitError\n"
        "    If the data or an argument cannot be used. Its `parameter` names the one to change.\n"
    )


def _create_functions() -> dict[str, Callable[..., Any]]:
    functions = {}
    for registration in REGISTRY:
        analysis = registration.load()
        default = FunctionSpec(
            f"run_{registration.command}", analysis.get_command().help.capitalize()
        )
        for spec in FUNCTION_SPECS.get(registration.command, [default]):
            functions[spec.name] = _create_function(spec, analysis)
    return functions


ANALYSIS_FUNCTIONS = _create_functions()
