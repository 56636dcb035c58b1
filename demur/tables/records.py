"""Tables made of JSON records, whose columns are the keys that any record has."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from demur.tables import limits
from demur.tables.table import METADATA_PREFIX, Choice, FileError, Number, Row, Table, place

Record = dict[str, Any]
# Gives the rows anew on each call. Their cells are the records as parsed, of any JSON type.
Records = Callable[[], Iterator[Row]]


def _number(text: str) -> Number | str:
    number = Number(text)
    return number if math.isfinite(number) else text


# Inspect and pandas write a bare NaN for a missing value.
_decoder = json.JSONDecoder(parse_float=_number, parse_constant=lambda _: None)


def parse_json(text: str, line: int = 0) -> Any:
    """`line` is the file's line, where `text` is only that one."""
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        where = f"line {line or error.lineno}, character {error.colno}"
        raise FileError(f"it is not valid JSON at {where}: {error.msg}") from error
    except RecursionError as error:
        raise FileError(f"line {line}: " * bool(line) + limits.TOO_DEEP) from error
    except ValueError as error:
        raise FileError(f"line {line}: " * bool(line) + "a number has too many digits") from error


def from_list(records: list[Any]) -> Records:
    return lambda: (Row(n, 0, each, n / len(records)) for n, each in enumerate(records, 1))


def as_metadata(values: Any) -> Record:
    if not isinstance(values, dict):
        return {}
    return {METADATA_PREFIX + key: value for key, value in values.items()}


def flatten(record: Record) -> Record:
    if isinstance(record.get("metadata"), dict):
        return {k: v for k, v in record.items() if k != "metadata"} | as_metadata(
            record["metadata"]
        )
    return record


def _converted(
    rows: Iterable[Row], convert: Callable[[Record], Record], name: str
) -> Iterator[Row]:
    for row in rows:
        if not isinstance(row.cells, dict):
            raise FileError(f"{place(row.number, row.line)} is not a JSON object")
        try:
            cells = convert(row.cells)
        except (KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
            raise FileError(f"{place(row.number, row.line)} is not shaped as in {name}") from error
        if cells:
            yield row if cells is row.cells else row._replace(cells=cells)


def table_of(name: str, records: Records, convert: Callable[[Record], Record] = flatten) -> Table:
    columns: Record = {}
    for row in _converted(records(), convert, name):
        if not row.cells.keys() <= columns.keys():
            columns.update(dict.fromkeys(row.cells))
            limits.check_width(len(columns))
    return Table(name, list(columns), lambda: _converted(records(), convert, name))


def verdict_table(name: str, records: Records, convert: Callable[[Record], Record]) -> Table:
    """For a judge's run over an export: `convert` gives a `uid`, a `judge` and a `verdict`."""
    table = table_of(name, records, convert)
    table.roles = [Choice("verdict", "verdict"), Choice("judge", "annotator", "verdict")]
    return table
