"""Writing CSV for spreadsheets, so that text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

BLOCK_CHARACTERS = 1 << 16
_FORMULA_STARTS = frozenset("=+-@\t\r")


def _guarded(row: Sequence[Any]) -> list[Any]:
    return [
        ("'" + value if value[:1] in _FORMULA_STARTS else value)
        if isinstance(value, str)
        else ("true" if value is True else "false" if value is False else value)
        for value in row
    ]


def csv_blocks(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """UTF-8 with the mark that makes Excel read it as such, and with no cell that would run."""
    buffer = io.StringIO()
    buffer.write("\ufeff")
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(_guarded(row))
        if buffer.tell() > BLOCK_CHARACTERS:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()
