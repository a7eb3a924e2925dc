"""Published data sets, with their credits."""

from orthofit.data.table import ColumnDefaults

from .example import Example

BODY = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")

EXAMPLES = {
    "textbook": Example(
        "Textbook sample",
        'The 50 points of the MathWorks example "Fitting an Orthogonal Regression Using '
        'Principal Components Analysis", regenerated.',
        defaults=ColumnDefaults(
            pair=("x", "z"),
        ),
    ),
    "penguins": Example(
        "Penguins",
        "Three species near Palmer Station. Gorman, Palmer Station LTER; Horst, Hill and Gorman "
        "(CC0).",
        defaults=ColumnDefaults(
            columns=("bill_length_mm", "flipper_length_mm", "body_mass_g"),
            pair=("flipper_length_mm", "bill_length_mm"),
            variables=BODY,
            response="body_mass_g",
        ),
    ),
    "hald": Example(
        "Hald cement",
        "Four ingredients of 13 cements, and the heat y that each gave off. Woods, Steinour and "
        "Starke, 1932.",
        defaults=ColumnDefaults(
            variables=("x1", "x2", "x3", "x4"),
            response="y",
        ),
        page="components",
    ),
    "hitters": Example(
        "Hitters",
        "Baseball players' records and salaries. StatLib, through the ISLP package (BSD).",
        defaults=ColumnDefaults(
            columns=("Hits", "Runs", "RBI"),
            pair=("Runs", "RBI"),
            response="Salary",
        ),
        page="regression",
    ),
}
