from collections.abc import Iterator
from typing import Any, TypedDict

from demur.json_text import to_json
from demur.tables.workbook_writing import workbook_blocks
from exports.datasheet import agreement_lines
from exports.formats import Bundle, Files
from exports.formats.flat import flat_columns, flat_rows

LABEL_COLUMNS = {
    **{"pseudonym": 18, "round": 10, "outcome": 25, "controversial": 15, "contested": 12},
    **{"rationale": 50, "model_labelled": 17},
}
FACT_COLUMNS = {"Fact": 44, "Value": 70}


class Labelled(TypedDict):
    uid: str
    labels: list[dict[str, Any]]


def _labels(bundle: Bundle) -> Iterator[list[Any]]:
    for row in bundle.rows(Labelled):
        for label in row["labels"]:
            answers = to_json(label["answers"]) if label["answers"] else None
            yield [row["uid"], *(label[name] for name in LABEL_COLUMNS), answers]


def files(bundle: Bundle) -> Files:
    columns = {name: width for name, width in flat_columns(bundle).items() if name != "labels"}
    datasheet = [(title, *line) for title, lines in bundle.datasheet for line in lines]
    sheets = {
        "Gold": (columns, (cells[:-1] for cells in flat_rows(bundle))),
        "Labels": ({"uid": 22, **LABEL_COLUMNS, "answers": 40}, _labels(bundle)),
        "Agreement": (FACT_COLUMNS, agreement_lines(bundle.facts)),
        "Datasheet": ({"Section": 30, **FACT_COLUMNS}, datasheet),
    }
    yield "gold.xlsx", workbook_blocks(sheets)
