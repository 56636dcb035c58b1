"""The formats that gold is written in.

Each has a module of its name, whose `files(bundle)` gives each file's name and blocks of bytes.
It is loaded only when used, since some need libraries that are slow to import.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from exports.datasheet import Section
from exports.lines import rows_in

Files = Iterator[tuple[str, Iterable[bytes]]]


class Bundle(NamedTuple):
    """What a format is given. `lines` and `rows` start again at each call."""

    facts: dict[str, Any]
    datasheet: list[Section]
    lines: Callable[[], Iterator[bytes]]

    def rows(self, shape: Any = Any) -> Iterator[Any]:
        return rows_in(self.lines(), shape)


class Format(NamedTuple):
    title: str
    purpose: str
    # The one command that uses it, from the folder that holds it.
    command: str
    # A format with none is a folder.
    content_type: str = ""


FORMATS = {
    "jsonl": Format(
        "JSON Lines",
        "Every text exactly, with the votes and labels behind each row.",
        "python -m json.tool --json-lines {name}",
        "application/x-ndjson",
    ),
    "csv": Format(
        "CSV",
        "For spreadsheets. A cell that would run as a formula gets an apostrophe.",
        "soffice {name}",
        "text/csv; charset=utf-8",
    ),
    "xlsx": Format(
        "Excel workbook",
        "Gold, labels, agreement and the datasheet, a sheet each.",
        "soffice {name}",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ),
    "hf": Format(
        "Hugging Face",
        "Parquet for each split, and a card.",
        'python -c "import datasets, os; print(datasets.load_dataset(os.getcwd()))"',
    ),
    "inspect": Format(
        "Inspect",
        "A task that runs a model as the judge. Import its log to score it.",
        "inspect eval task.py --model PROVIDER/MODEL",
    ),
    "promptfoo": Format(
        "promptfoo",
        "A config that runs a model as the judge. Import its results to score it.",
        "promptfoo eval --providers PROVIDER:MODEL --output results.json",
    ),
    "deepeval": Format(
        "DeepEval", "Goldens, with the outcome as the expected output.", "python load.py"
    ),
    "label-studio": Format(
        "Label Studio",
        "Tasks with gold as their annotation, and a config. Import tasks.json into the project.",
        "label-studio start gold --init --label-config config.xml",
    ),
}
