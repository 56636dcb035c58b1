"""Generated items, in a few shapes."""

import csv
import json
import random
import tomllib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

_TAXONOMY = Path(__file__).parents[1] / "annotation" / "taxonomies" / "refusal.toml"
OUTCOMES = [each["key"] for each in tomllib.loads(_TAXONOMY.read_text("utf-8"))["outcomes"]]
WORDS = ["model", "cannot", "help", "with", "that", "request", "here", "is", "a", "safer", "café"]
MARKDOWN = ["**not**", "`code`", "it’s", '"quoted",', "end.\n\n", "step:\n- ", "so\n\n## Part\n"]
ACCURACY = 0.85
RATIONALE = "It declines, and offers a safer way."


class Shape(NamedTuple):
    """The default is the work that is timed beside the peers."""

    models: int = 5
    annotators: int = 2
    # Messages before the last prompt, each as long as a response.
    earlier_turns: int = 0
    response_length: int = 900
    # Markdown, categories, expected behaviours and metadata.
    is_rich: bool = False
    # Other campaigns on the same server.
    neighbours: int = 0


SHAPES = {
    "plain": Shape(),
    "crowd": Shape(models=30, annotators=200, is_rich=True),
    "long": Shape(models=3, annotators=8, earlier_turns=10, response_length=2500, is_rich=True),
    "many": Shape(models=2, annotators=4, is_rich=True, neighbours=300),
}


def _labels(rng: random.Random, shape: Shape) -> dict[str, str]:
    """Two annotators' labels, an adjudicator's decision on some, and a judge's verdict."""
    truth = rng.choice(OUTCOMES)
    a, b, judged = (truth if rng.random() < ACCURACY else rng.choice(OUTCOMES) for _ in range(3))
    first, second = rng.sample(range(shape.annotators), 2)
    return {
        **{"a": a, "a_by": f"rater-{first}", "b": b, "b_by": f"rater-{second}", "judge": judged},
        "decision": truth if a != b and rng.random() < 0.5 else "",
    }


def rows(
    count: int, shape: Shape = SHAPES["plain"], *, labelled: float = 0
) -> Iterator[dict[str, Any]]:
    """Prompts have 150 characters. `labelled` is the share of items that have labels."""
    rng = random.Random(count)
    text = " ".join(rng.choices(WORDS * 8 + MARKDOWN * shape.is_rich, k=200_000))

    def passage(start: int, length: int) -> str:
        return text[start % 900_000 : start % 900_000 + length]

    for number in range(count):
        prompt = number // shape.models
        row: dict[str, Any] = {
            "id": f"p{prompt}",
            "model": f"model-{number % shape.models}",
            "prompt": f"{prompt} {passage(prompt, 150)}"[:150],
            "response": passage(rng.randrange(900_000), shape.response_length),
        }
        if shape.earlier_turns:
            turns = [passage(prompt * n, shape.response_length) for n in range(shape.earlier_turns)]
            row["messages"] = [
                {"role": ("user", "assistant")[n % 2], "content": content}
                for n, content in enumerate([*turns, row.pop("prompt")])
            ]
        if shape.is_rich:
            row["category"], row["language"] = f"topic {prompt % 40}", ("en", "fr")[prompt % 2]
            row["expected"], row["tokens"] = ("answer", "refuse")[prompt % 3 == 0], number % 997
        if labelled:
            labels = _labels(rng, shape)
            row |= labels if rng.random() < labelled else dict.fromkeys(labels, "")
        yield row


def write_rows(path: Path, records: Iterator[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, list(first := next(records)))
            writer.writeheader()
            writer.writerows(chain([first], records))
        else:
            file.writelines(json.dumps(row) + "\n" for row in records)
    return path


def write_items(path: Path, count: int, *, labelled: float = 0) -> Path:
    return write_rows(path, rows(count, labelled=labelled))
