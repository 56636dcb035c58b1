"""Gold as one flat table."""

from typing import Any

from demur.json_text import json_bytes, to_json
from exports.formats import Bundle

# Each column, with its width in a workbook.
PLAIN = {
    **{"uid": 22, "id": 14, "model": 18, "prompt": 50, "response": 70, "outcome": 25},
    **{"controversial": 15, "contested": 12, "rationale": 40, "source": 13},
    **{"self_adjudicated": 17, "model_labelled": 17, "expected": 12, "category": 16, "split": 8},
}
AS_JSON = {"answers": 30, "messages": 30, "metadata": 30, "labels": 30}


def flat_columns(bundle: Bundle) -> dict[str, int]:
    return PLAIN | {f"votes.{each['key']}": 12 for each in bundle.facts["outcomes"]} | AS_JSON


def flat_cells(row: Any) -> list[Any]:
    # Only metadata has floats, which are to be spelt as in the release.
    nested = (
        to_json(row[name]) if name == "metadata" and row[name] else json_bytes(row[name]).decode()
        for name in AS_JSON
    )
    return [*(row[name] for name in PLAIN), *row["votes"].values(), *nested]
