"""Writing workbooks, so that text stays text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from demur.errors import Invalid
from demur.tables.table import blocks_of

CELL_LIMIT = 32_767
SHEET_ROWS = 1_048_576
CUT_MARK = " […cut: too long for a cell]"

# What XML cannot carry or would alter, and an underscore that already looks like an escape.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _units(text: str) -> int:
    """Excel counts UTF-16 units, of which an emoji has two."""
    return len(text.encode("utf-16-le")) // 2


def fits_cell(text: str) -> bool:
    return len(text) < CELL_LIMIT // 7 or _units(_escaped(text)) <= CELL_LIMIT


def longest_fit(text: str, suffix: str = "") -> int:
    """How much of `text` a cell can hold before `suffix`."""
    length = min(len(text), CELL_LIMIT - len(suffix))
    while (excess := _units(_escaped(text[:length] + suffix)) - CELL_LIMIT) > 0:
        length -= max(excess // 7, 1)
    return length


def workbook_cell(sheet: Any, value: Any, *, styled: bool = False) -> Any:
    """What to append to a write-only sheet. `styled` always gives a cell, which takes a style."""
    if isinstance(value, str):
        if not fits_cell(value):
            value = value[: longest_fit(value, CUT_MARK)] + CUT_MARK
        value = _escaped(value) or None
    # openpyxl would take "=1+1" for a formula and "#N/A" for an error.
    is_text = isinstance(value, str)
    if not styled and not (is_text and value.startswith(("=", "#"))):
        return value
    cell = WriteOnlyCell(sheet, value)
    if is_text:
        cell.data_type = "s"
    return cell


def start_sheet(book: Any, title: str, widths: dict[str, int]) -> Any:
    """A write-only sheet with a frozen header row."""
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    header = []
    for number, (name, width) in enumerate(widths.items(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
        cell = workbook_cell(sheet, name, styled=True)
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="E8EEEC")
        header.append(cell)
    sheet.append(header)
    return sheet


def workbook_blocks(
    sheets: Mapping[str, tuple[dict[str, int], Iterable[Sequence[Any]]]],
) -> Iterator[bytes]:
    """Each sheet is its columns' widths and its rows."""
    book = Workbook(write_only=True)
    for title, (widths, rows) in sheets.items():
        sheet, count = start_sheet(book, title, widths), 0
        for count, row in enumerate(rows, 1):
            if count >= SHEET_ROWS:
                raise Invalid(f"A worksheet holds {SHEET_ROWS - 1:,} rows. Use CSV or JSON Lines.")
            sheet.append([workbook_cell(sheet, v) if isinstance(v, str) else v for v in row])
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{count + 1}"
    with TemporaryFile() as file:
        # What `book.save` does, with lighter compression.
        ExcelWriter(book, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)).save()
        yield from blocks_of(file)
