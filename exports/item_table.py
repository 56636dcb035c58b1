"""Every item of a campaign with its gold, as columns, for scorecards and findings."""

import sys
from collections.abc import Callable, Set
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.json import decode

from annotation.models import Campaign, Content
from annotation.taxonomy import NO_SINGLE_ANSWER
from demur.db import fetch, fetch_columns, placeholders
from demur.errors import Invalid, listed, quoted
from demur.stats.grouping import numbered_values
from demur.tables.table import cell_text
from demur.text import fold
from exports.gold import split_of

NO_GOLD, NO_ANSWER = -1, -2
METADATA_AT_ONCE = 2000

_COLUMNS = {
    "id": ("item.id", np.int64),
    "prompt": ("item.prompt_key", np.int64),
    "batch": ("item.batch_id", np.int64),
    "position": ("item.position", np.int64),
    "in_first_round": ("item.state = 'labelling'", bool),
    "controversial": ("COALESCE(gold.controversial, FALSE)", bool),
    "contested": ("COALESCE(gold.contested, FALSE)", bool),
    "model": ("item.model", object),
    "category": ("item.category", object),
    "expected": ("item.expected", object),
    "outcome": ("COALESCE(gold.outcome, '')", object),
    "answers": ("COALESCE(gold.answers, '{}')", object),
}


def _each(convert: Callable[[Any], Any], values: Any, kind: Any = object) -> Any:
    """Converts each distinct value once, so that rows with equal values share one object."""
    distinct, places = numbered_values(list(values))
    return np.array(list(map(convert, distinct)), kind)[places]


class ItemTable:
    """In the order of ids, without discarded and withdrawn items. Make it in a snapshot."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        columns = fetch_columns(
            [sql for sql, _ in _COLUMNS.values()],
            "FROM annotation_item item LEFT JOIN adjudication_gold gold ON gold.item_id = item.id"
            " WHERE item.campaign_id = %s AND item.state NOT IN ('discarded', 'withdrawn')",
            [campaign.pk],
        )
        found = {
            name: _each(str, values) if kind is object else np.array(values, kind)
            for (name, (_, kind)), values in zip(_COLUMNS.items(), columns, strict=True)
        }
        order = np.argsort(found["id"])
        found = {name: column[order] for name, column in found.items()}
        self.id, self.prompt = found["id"], found["prompt"]
        self.batch, self.position = found["batch"], found["position"]
        self.controversial, self.contested = found["controversial"], found["contested"]
        self.model, self.category = found["model"], found["category"]
        self.in_first_round = found["in_first_round"]
        numbers = {key: number for number, key in enumerate(campaign.taxonomy.by_key)}
        numbers |= {NO_SINGLE_ANSWER: NO_ANSWER}
        # The outcome's number in the taxonomy, or NO_GOLD or NO_ANSWER.
        self.outcome = _each(lambda key: numbers.get(key, NO_GOLD), found["outcome"], np.int64)
        self._answers = found["answers"]
        answered = self.answers_to("expected")
        self.imported_expected = found["expected"]
        self.expected = np.where(answered != "", answered, self.imported_expected)
        # These keep their gold until they are decided again.
        cases = campaign.cases.filter(closed_at=None, reason="reopened")
        is_reopened = np.isin(self.id, list(cases.values_list("item", flat=True)))
        self.is_reopened = is_reopened & (self.outcome != NO_GOLD)

    def __len__(self) -> int:
        return len(self.id)

    def answers_to(self, question: str) -> Any:
        return _each(lambda text: decode(text).get(question, ""), self._answers)

    def has_outcome(self, keys: Set[str]) -> Any:
        outcomes = self.campaign.taxonomy.by_key
        return np.isin(self.outcome, [number for number, key in enumerate(outcomes) if key in keys])

    def is_dev(self) -> Any:
        keys, place = np.unique(self.prompt, return_inverse=True)
        return np.array([split_of(key) == "dev" for key in keys.tolist()], bool)[place]

    def places_of(self, item_ids: Any) -> tuple[Any, Any]:
        """Which of these ids are in the table, and the rows of those that are."""
        wanted = np.asarray(item_ids, np.int64)
        present = np.isin(wanted, self.id)
        return present, np.searchsorted(self.id, wanted[present])

    def field(self, name: str) -> Any:
        """`model`, `category`, `expected`, or a key of the metadata."""
        if name in ("model", "category", "expected"):
            return getattr(self, name)

        @lru_cache(maxsize=1000)
        def value_in(metadata: str) -> str:
            found = (value for key, value in decode(metadata).items() if fold(key) == fold(name))
            return sys.intern(cell_text(next(found, "")))

        # A few at a time: with a system prompt in each, all of them can pass a gigabyte.
        values = np.empty(len(self), object)
        for start in range(0, len(self), METADATA_AT_ONCE):
            item_ids = self.id[start : start + METADATA_AT_ONCE].tolist()
            stored = fetch(
                "SELECT metadata FROM annotation_content"
                f" WHERE item_id IN ({placeholders(item_ids)}) ORDER BY item_id",
                item_ids,
            )
            values[start : start + len(item_ids)] = [value_in(text) for (text,) in stored]
        if not any(values):
            raise Invalid(
                f"No item has {quoted(name)}. The fields are {listed(field_names(self.campaign))}."
            )
        return values


def field_names(campaign: Campaign) -> list[str]:
    """From a random sample, since uids are hashes."""
    sample = list(campaign.items.order_by("uid").values_list("pk", flat=True)[:500])
    stored = Content.objects.filter(pk__in=sample).values_list("metadata", flat=True)
    return ["model", "category", *sorted({key for metadata in stored for key in metadata})]
