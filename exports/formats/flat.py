"""Gold as one flat table."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, defstruct, structs

from exports.formats import Bundle

# Each column, with its width in a workbook.
PLAIN = {
    **{"uid": 22, "id": 14, "model": 18, "prompt": 50, "response": 70, "outcome": 25},
    **{"controversial": 15, "contested": 12, "rationale": 40, "source": 13},
    **{"self_adjudicated": 17, "model_labelled": 17, "expected": 12, "category": 16, "split": 8},
}
AS_JSON = {"answers": 30, "messages": 30, "metadata": 30, "labels": 30}
# The nested values are copied from the release's line, unparsed.
FlatRow = defstruct("FlatRow", [*PLAIN, "votes", *((name, Raw) for name in AS_JSON)])


def flat_columns(bundle: Bundle) -> dict[str, int]:
    return PLAIN | {f"votes.{each['key']}": 12 for each in bundle.facts["outcomes"]} | AS_JSON


def flat_rows(bundle: Bundle) -> Iterator[list[Any]]:
    for row in bundle.rows(FlatRow):
        cells = structs.astuple(row)
        nested = [str(each, "utf-8") for each in cells[-len(AS_JSON) :]]
        yield [*cells[: len(PLAIN)], *row.votes.values(), *nested]
