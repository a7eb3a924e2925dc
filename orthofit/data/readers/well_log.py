"""Read a well log in the Log ASCII Standard, versions 1.2 and 2.0."""

import re
from dataclasses import replace

from orthofit.data.options import ReadOptions
from orthofit.data.table import DroppedLine, Table

from .delimited import read_named_rows
from .errors import DamagedFileError, NoTableError, UnsupportedFormatError
from .numerals import parse_texts

# MNEMONIC.UNIT  VALUE : DESCRIPTION
_HEADER_LINE = re.compile(r"(?m)^[ \t]*([^\s.#~][^.\n]*)\.([^\s:]*)([^:\n]*):?(.*)$")
_REMEDY = "Export the curves as CSV, for example with lasio, and open that."


def read_well_log(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read the curves of the UTF-8 `data`, with their units and the declared NULL value.

    Raises
    ------
    UnsupportedFormatError
        For version 3, and for data that blanks do not separate.
    DamagedFileError
        If the data do not match the curves.
    """
    marker = re.search(rb"(?mi)^[ \t]*~A.*\n", data)
    header = data[: marker.end() if marker else 1 << 20].decode(errors="replace")
    sections = {
        text[:1].upper(): _HEADER_LINE.findall(text.partition("\n")[2])
        for text in re.split(r"(?m)^[ \t]*~", header)
    }
    settings = {
        mnemonic.strip().upper(): value.strip().upper()
        for mnemonic, _, value, _ in sections.get("V", []) + sections.get("W", [])
    }
    if settings.get("VERS", "").startswith("3") or settings.get("DLM", "SPACE") == "COMMA":
        raise UnsupportedFormatError(
            f"This is a well log in LAS 3.0, which Orthofit does not read. {_REMEDY}",
            format_name="a LAS 3.0 well log",
        )
    curves = sections.get("C", [])
    error = DamagedFileError(f"The well log's data do not match its list of curves. {_REMEDY}")
    if not marker or not curves:
        raise error
    body, first_line, description = data[marker.end() :], header.count("\n") + 1, "well log"
    skipped_lines = [DroppedLine(1, f"well log header, down to line {first_line - 1}")]
    if settings.get("WRAP") == "YES":
        cells = re.sub(rb"(?m)^#.*", b"", body).split()
        if len(cells) % len(curves):
            raise error
        body = b"\n".join(map(b" ".join, zip(*[iter(cells)] * len(curves), strict=True)))
        first_line, description, skipped_lines = 1, "well log (listed by depth step)", []
    names = [mnemonic.strip() for mnemonic, *_ in curves]
    try:
        table = read_named_rows(body, name, names, description, first_line)
    except NoTableError:
        raise error from None
    null_values = tuple(
        v for v in parse_texts([settings.get("NULL", "")], False).tolist() if v == v
    )
    columns = tuple(
        replace(
            column,
            metadata=replace(
                column.metadata,
                unit="ft" if index == 0 and unit.upper() == "F" else unit,
                description=text.strip(),
                null_values=null_values,
            ),
        )
        for index, (column, (_, unit, _, text)) in enumerate(
            zip(table.columns, curves, strict=True)
        )
    )
    return replace(table, columns=columns, skipped_lines=(*skipped_lines, *table.skipped_lines))
