import json
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings

from demur.db import chunked
from demur.errors import Invalid
from demur.json_text import to_json
from demur.tables.table import blocks_of
from exports.datasheet import as_markdown
from exports.formats import Bundle, Files

try:
    import pyarrow as pa
    import pyarrow.parquet
except ImportError:
    raise Invalid("This format needs pyarrow: install Demur's parquet extra.") from None

TEXTS = ("uid", "id", "model", "prompt", "response", "reasoning", "outcome", "rationale", "source")
FLAGS = ("controversial", "contested", "model_labelled")
# Their keys differ from row to row, which Parquet has no type for.
AS_JSON = ("answers", "metadata")


def _fields(texts: tuple[str, ...], flags: tuple[str, ...] = ()) -> list[tuple[str, Any]]:
    return [(name, pa.string()) for name in texts] + [(name, pa.bool_()) for name in flags]


def _schema(bundle: Bundle) -> Any:
    """Stated in full: left to guess, a reader makes the id "007" a number."""
    label = _fields(("pseudonym", "round", "outcome", "rationale", "answers"), FLAGS)
    return pa.schema(
        [
            *_fields(
                (*TEXTS, "expected", "category", *AS_JSON), (*FLAGS, "self_adjudicated", "filtered")
            ),
            ("messages", pa.list_(pa.struct(_fields(("role", "content", "reasoning"))))),
            ("votes", pa.struct([(each["key"], pa.int32()) for each in bundle.facts["outcomes"]])),
            ("labels", pa.list_(pa.struct(label))),
        ]
    )


def _record(row: Any) -> dict[str, Any]:
    labels = [label | {"answers": to_json(label["answers"])} for label in row["labels"]]
    return row | {name: to_json(row[name]) for name in AS_JSON} | {"labels": labels}


def _parquet(bundle: Bundle, split: str) -> Iterator[bytes]:
    schema, rows = _schema(bundle), (row for row in bundle.rows() if row["split"] == split)
    with TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for chunk in chunked(map(_record, rows), 5000):
                writer.write_table(pa.Table.from_pylist(chunk, schema))
        yield from blocks_of(file)


def files(bundle: Bundle) -> Files:
    # An empty split would make the whole folder fail to load.
    splits = [
        name for name in ("dev", "test") if any(row["split"] == name for row in bundle.rows())
    ]
    if not splits:
        raise Invalid("There is no gold to export, and Hugging Face cannot load an empty set.")
    for split in splits:
        yield f"{split}.parquet", _parquet(bundle, split)
    data_files = [{"split": split, "path": f"{split}.parquet"} for split in splits]
    header = (
        f"---\npretty_name: {json.dumps(bundle.facts['slug'])}\n"
        f"configs: {json.dumps([{'config_name': 'default', 'data_files': data_files}])}\n---\n\n"
    )
    yield "README.md", [(header + as_markdown(bundle.datasheet)).encode()]
