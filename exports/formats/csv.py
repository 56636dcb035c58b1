from itertools import chain

from demur.tables.csv_writing import csv_blocks
from exports.formats import Bundle, Files
from exports.formats.flat import flat_columns, flat_rows


def files(bundle: Bundle) -> Files:
    yield "gold.csv", csv_blocks(chain([list(flat_columns(bundle))], flat_rows(bundle)))
