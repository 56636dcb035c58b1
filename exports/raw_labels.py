"""Every label ever given: revisions, checks and excluded ones too, under pseudonyms."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from annotation.models import Campaign, Label
from demur.db import chunked
from demur.errors import Invalid
from demur.json_text import to_json
from demur.progress import Report, counting
from demur.tables.csv_writing import csv_blocks
from exports.gold import without_emails
from exports.lines import json_lines

SAME_NAME = (
    *("round", "revision", "current", "counted", "outcome", "controversial", "contested"),
    *("rationale", "answers", "guideline_version", "seconds"),
)
COLUMNS = {
    **{"uid": "item__uid", "id": "item__source_id", "model": "item__model"},
    **{"pseudonym": "member__pseudonym", "model_labelled": "member__is_model"},
    **{name: name for name in SAME_NAME},
    **{"imported": "batch", "at": "created_at"},
}


def _rows(campaign: Campaign, progress: Report) -> Iterator[dict[str, Any]]:
    label_ids = list(campaign.labels.order_by("pk").values_list("pk", flat=True))
    for chunk in chunked(counting(label_ids, "Writing", progress), 1000):
        for values in (
            Label.objects.filter(pk__in=chunk).order_by("pk").values_list(*COLUMNS.values())
        ):
            row = dict(zip(COLUMNS, values, strict=True))
            row.update(imported=bool(row["imported"]), at=row["at"].isoformat())
            yield row | {"rationale": without_emails(row["rationale"])}


def raw_labels(campaign: Campaign, format: str, progress: Report) -> Iterator[bytes]:
    if format not in ("jsonl", "csv"):
        raise Invalid("Raw labels are written as jsonl or csv.")
    rows = _rows(campaign, progress)
    if format == "jsonl":
        return json_lines(rows)
    cells = (list((row | {"answers": to_json(row["answers"])}).values()) for row in rows)
    return csv_blocks(chain([list(COLUMNS)], cells))
