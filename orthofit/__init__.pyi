# Generated from the settings models by `make stubs`.

from typing import Any, Literal

from .api.functions import read_table as read_table
from .api.labelled import (
    LabelledFlat,
    LabelledLines,
    LabelledPca,
    LabelledPlanes,
    LabelledRegression,
)
from .errors import OrthofitError as OrthofitError
from .server.launch import launch_app as launch_app

__version__: str

def fit_plane(
    frame: Any,
    *,
    tolerance: Any = None,
    min_points: Any = None,
    plane: Any = None,
    columns: Any = None,
    dim: int | None = None,
    scale: bool = False,
    robust: bool = False,
    group: Any = None,
    errors: Any = None,
    error_correlations: Any = None,
    weights: Any = None,
    scatter: bool = False,
    intervals: Literal['robust', 'classical'] = 'robust',
    level: float = 0.95,
    roles: Any = None,
    units: Any = None,
    error_forms: Any = None,
    error_targets: Any = None,
    no_data: Any = None,
    exclude: Any = None,
    report: Any = None,
) -> LabelledFlat:
    r"""Fit the plane closest to the rows.

    A column is given by its label, or as a Series or an array with a value for each row.

    Parameters
    ----------
    frame : DataFrame, array_like of shape (n, p) or path
        The data, never modified.
    tolerance
        The largest distance of a point from its plane (default: from the noise).
    min_points
        The fewest points that a found plane may have (default: about 0.25%).
    plane
        Use only the points of this plane, as the planes command numbers them.
    columns
        Names, positions or runs such as 2-40 (default: the likely three).
    dim
        1 for a line, 2 for a plane (default: one less than the columns).
    scale
        Standardise the variables.
    robust
        Resist outliers.
    group
        Also fit each group on its own.
    errors
        Each variable's error SD: a number (0 is exact), a percentage, a column, or #N for
        column N.
    error_correlations
        A number or a column for each pair of errors, in the order 1-2, 1-3, 2-3.
    weights
        A column that multiplies each row's log-likelihood.
    scatter
        Also estimate the intrinsic scatter, by maximum likelihood.
    intervals
        Classical gives the textbook formulas, which assume independent rows with equal errors
        (default: robust).
    level
        The confidence level of every interval (default: 0.95).
    roles
        What a column is: measurement, identifier, time, group, uncertainty, comment, east,
        north, up, down, west, south, longitude, latitude, west_longitude, south_latitude.
    units
        A column's unit, such as mm; a bare unit is that of all axes.
    error_forms
        What an uncertainty holds: 1sigma, 2sigma, 3sigma, ci95, percent, 2sigma_percent,
        3sigma_percent, ci95_percent, variance, weight, correlation.
    error_targets
        Whose uncertainty a column is.
    no_data
        Numbers that mean a missing value, or none; a bare code is that of all columns.
    exclude
        Rows to leave out, counted from 1.
    report : str or path, optional
        Where to write the offline HTML report.

    Returns
    -------
    LabelledFlat

    Raises
    ------
    OrthofitError
        If the data or an argument cannot be used. Its `parameter` names the one to change.
    """

def fit_line(
    frame: Any,
    *,
    tolerance: Any = None,
    min_points: Any = None,
    plane: Any = None,
    columns: Any = None,
    dim: int | None = None,
    scale: bool = False,
    robust: bool = False,
    group: Any = None,
    errors: Any = None,
    error_correlations: Any = None,
    weights: Any = None,
    scatter: bool = False,
    intervals: Literal['robust', 'classical'] = 'robust',
    level: float = 0.95,
    roles: Any = None,
    units: Any = None,
    error_forms: Any = None,
    error_targets: Any = None,
    no_data: Any = None,
    exclude: Any = None,
    report: Any = None,
) -> LabelledFlat:
    r"""Fit the line closest to the rows.

    A column is given by its label, or as a Series or an array with a value for each row.

    Parameters
    ----------
    frame : DataFrame, array_like of shape (n, p) or path
        The data, never modified.
    tolerance
        The largest distance of a point from its plane (default: from the noise).
    min_points
        The fewest points that a found plane may have (default: about 0.25%).
    plane
        Use only the points of this plane, as the planes command numbers them.
    columns
        Names, positions or runs such as 2-40 (default: the likely three).
    dim
        1 for a line, 2 for a plane (default: one less than the columns).
    scale
        Standardise the variables.
    robust
        Resist outliers.
    group
        Also fit each group on its own.
    errors
        Each variable's error SD: a number (0 is exact), a percentage, a column, or #N for
        column N.
    error_correlations
        A number or a column for each pair of errors, in the order 1-2, 1-3, 2-3.
    weights
        A column that multiplies each row's log-likelihood.
    scatter
        Also estimate the intrinsic scatter, by maximum likelihood.
    intervals
        Classical gives the textbook formulas, which assume independent rows with equal errors
        (default: robust).
    level
        The confidence level of every interval (default: 0.95).
    roles
        What a column is: measurement, identifier, time, group, uncertainty, comment, east,
        north, up, down, west, south, longitude, latitude, west_longitude, south_latitude.
    units
        A column's unit, such as mm; a bare unit is that of all axes.
    error_forms
        What an uncertainty holds: 1sigma, 2sigma, 3sigma, ci95, percent, 2sigma_percent,
        3sigma_percent, ci95_percent, variance, weight, correlation.
    error_targets
        Whose uncertainty a column is.
    no_data
        Numbers that mean a missing value, or none; a bare code is that of all columns.
    exclude
        Rows to leave out, counted from 1.
    report : str or path, optional
        Where to write the offline HTML report.

    Returns
    -------
    LabelledFlat

    Raises
    ------
    OrthofitError
        If the data or an argument cannot be used. Its `parameter` names the one to change.
    """

def find_planes(
    frame: Any,
    *,
    tolerance: Any = None,
    min_points: Any = None,
    columns: Any = None,
    intervals: Literal['robust', 'classical'] = 'robust',
    level: float = 0.95,
    roles: Any = None,
    units: Any = None,
    error_forms: Any = None,
    error_targets: Any = None,
    no_data: Any = None,
    exclude: Any = None,
    report: Any = None,
) -> LabelledPlanes:
    r"""Find every plane in a point cloud.

    A column is given by its label, or as a Series or an array with a value for each row.

    Parameters
    ----------
    frame : DataFrame, array_like of shape (n, p) or path
        The data, never modified.
    tolerance
        The largest distance of a point from its plane (default: from the noise).
    min_points
        The fewest points that a found plane may have (default: about 0.25%).
    columns
        Names, positions or runs such as 2-40 (default: the likely three).
    intervals
        Classical gives the textbook formulas, which assume independent rows with equal errors
        (default: robust).
    level
        The confidence level of every interval (default: 0.95).
    roles
        What a column is: measurement, identifier, time, group, uncertainty, comment, east,
        north, up, down, west, south, longitude, latitude, west_longitude, south_latitude.
    units
        A column's unit, such as mm; a bare unit is that of all axes.
    error_forms
        What an uncertainty holds: 1sigma, 2sigma, 3sigma, ci95, percent, 2sigma_percent,
        3sigma_percent, ci95_percent, variance, weight, correlation.
    error_targets
        Whose uncertainty a column is.
    no_data
        Numbers that mean a missing value, or none; a bare code is that of all columns.
    exclude
        Rows to leave out, counted from 1.
    report : str or path, optional
        Where to write the offline HTML report.

    Returns
    -------
    LabelledPlanes

    Raises
    ------
    OrthofitError
        If the data or an argument cannot be used. Its `parameter` names the one to change.
    """

def compare_lines(
    frame: Any,
    *,
    x: Any = None,
    y: Any = None,
    sx: Any = None,
    sy: Any = None,
    rho: Any = None,
    x2: Any = None,
    y2: Any = None,
    agreement: bool = False,
    at: Any = None,
    percent: bool = False,
    log: Literal['', 'x', 'y', 'xy'] = '',
    group: Any = None,
    test_slope: Any = None,
    intervals: Literal['robust', 'classical'] = 'robust',
    level: float = 0.95,
    roles: Any = None,
    units: Any = None,
    error_forms: Any = None,
    error_targets: Any = None,
    no_data: Any = None,
    exclude: Any = None,
    report: Any = None,
) -> LabelledLines:
    r"""Fit every kind of line through two columns.

    A column is given by its label, or as a Series or an array with a value for each row.

    Parameters
    ----------
    frame : DataFrame, array_like of shape (n, p) or path
        The data, never modified.
    x
        The column on the x axis.
    y
        The column on the y axis.
    sx
        Error SD of x: a number, a percentage, a column's name, or #N for column N.
    sy
        Error SD of y: a number, a percentage, a column's name, or #N for column N.
    rho
        Correlation of the errors: a number, a column's name, or #N for column N.
    x2
        A second reading of x: the two are averaged, and give its error SD.
    y2
        A second reading of y: the two are averaged, and give its error SD.
    agreement
        Compare two methods: add Passing-Bablok and the limits of agreement.
    at
        Decision levels: values of x at which to give each line's bias.
    percent
        Give differences, and errors from duplicates, in percent of the mean.
    log
        Fit the base-10 logarithms of these axes.
    group
        Fit each group, and test for a common slope, elevation and shift.
    test_slope
        Test the major axes against this slope, such as 1 or 3/4.
    intervals
        Classical gives the textbook formulas, which assume independent rows with equal errors
        (default: robust).
    level
        The confidence level of every interval (default: 0.95).
    roles
        What a column is: measurement, identifier, time, group, uncertainty, comment, east,
        north, up, down, west, south, longitude, latitude, west_longitude, south_latitude.
    units
        A column's unit, such as mm; a bare unit is that of all axes.
    error_forms
        What an uncertainty holds: 1sigma, 2sigma, 3sigma, ci95, percent, 2sigma_percent,
        3sigma_percent, ci95_percent, variance, weight, correlation.
    error_targets
        Whose uncertainty a column is.
    no_data
        Numbers that mean a missing value, or none; a bare code is that of all columns.
    exclude
        Rows to leave out, counted from 1.
    report : str or path, optional
        Where to write the offline HTML report.

    Returns
    -------
    LabelledLines

    Raises
    ------
    OrthofitError
        If the data or an argument cannot be used. Its `parameter` names the one to change.
    """

def compute_pca(
    frame: Any,
    *,
    columns: Any = None,
    scale: bool = False,
    keep: Any = None,
    group: Any = None,
    roles: Any = None,
    units: Any = None,
    error_forms: Any = None,
    error_targets: Any = None,
    no_data: Any = None,
    exclude: Any = None,
    report: Any = None,
) -> LabelledPca:
    r"""Compute principal components.

    A column is given by its label, or as a Series or an array with a value for each row.

    Parameters
    ----------
    frame : DataFrame, array_like of shape (n, p) or path
        The data, never modified.
    columns
        Names, positions or runs (default: every measurement).
    scale
        Analyse the correlation matrix, not the covariance matrix.
    keep
        Components to keep (default: by parallel analysis).
    group
        The column that colours rows.
    roles
        What a column is: measurement, identifier, time, group, uncertainty, comment, east,
        north, up, down, west, south, longitude, latitude, west_longitude, south_latitude.
    units
        A column's unit, such as mm; a bare unit is that of all axes.
    error_forms
        What an uncertainty holds: 1sigma, 2sigma, 3sigma, ci95, percent, 2sigma_percent,
        3sigma_percent, ci95_percent, variance, weight, correlation.
    error_targets
        Whose uncertainty a column is.
    no_data
        Numbers that mean a missing value, or none; a bare code is that of all columns.
    exclude
        Rows to leave out, counted from 1.
    report : str or path, optional
        Where to write the offline HTML report.

    Returns
    -------
    LabelledPca

    Raises
    ------
    OrthofitError
        If the data or an argument cannot be used. Its `parameter` names the one to change.
    """

def fit_regression(
    frame: Any,
    *,
    response: Any = None,
    columns: Any = None,
    scale: bool = False,
    folds: Any = 10,
    seed: int = 0,
    consecutive: bool = False,
    replicates: Any = None,
    method: Literal['pcr', 'pls'] = 'pcr',
    components: int | None = None,
    level: float = 0.95,
    roles: Any = None,
    units: Any = None,
    error_forms: Any = None,
    error_targets: Any = None,
    no_data: Any = None,
    exclude: Any = None,
    report: Any = None,
) -> LabelledRegression:
    r"""Regress a column on components.

    A column is given by its label, or as a Series or an array with a value for each row.

    Parameters
    ----------
    frame : DataFrame, array_like of shape (n, p) or path
        The data, never modified.
    response
        The column to predict.
    columns
        Predictors (default: all others but ids).
    scale
        Standardise the variables.
    folds
        Default: 10.
    seed
        Shuffles the folds (default: 0).
    consecutive
        Folds are runs of neighbouring rows, for data ordered in time or space.
    replicates
        Rows with one value of this column share a fold; none turns this off (default: a sample
        identifier, or a shared response and similar predictors).
    method
        Default: pcr.
    components
        Default: the least cross-validated error.
    level
        The confidence level of every interval (default: 0.95).
    roles
        What a column is: measurement, identifier, time, group, uncertainty, comment, east,
        north, up, down, west, south, longitude, latitude, west_longitude, south_latitude.
    units
        A column's unit, such as mm; a bare unit is that of all axes.
    error_forms
        What an uncertainty holds: 1sigma, 2sigma, 3sigma, ci95, percent, 2sigma_percent,
        3sigma_percent, ci95_percent, variance, weight, correlation.
    error_targets
        Whose uncertainty a column is.
    no_data
        Numbers that mean a missing value, or none; a bare code is that of all columns.
    exclude
        Rows to leave out, counted from 1.
    report : str or path, optional
        Where to write the offline HTML report.

    Returns
    -------
    LabelledRegression

    Raises
    ------
    OrthofitError
        If the data or an argument cannot be used. Its `parameter` names the one to change.
    """
