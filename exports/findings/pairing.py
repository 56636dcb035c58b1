"""Two models, or two values of a field, on the prompts that they share."""

from typing import Any, TypedDict

import numpy as np

from annotation.models import Campaign
from demur.db import snapshot
from demur.errors import Invalid, listed, quoted
from demur.stats.estimates import Estimate, Rate, paired_difference, rate
from demur.stats.grouping import group_numbers
from exports.item_table import ItemTable

NO_PAIRS = "They share no such prompt that has gold."


class PairedRate(TypedDict):
    name: str
    first: Rate
    second: Rate
    difference: Estimate


class Contrast(TypedDict):
    """Each difference is the first's rate less the second's."""

    field: str
    first: str
    second: str
    pair_by: str
    rates: list[PairedRate]


def _paired(name: str, hits: Any, sides: list[Any], keys: list[Any]) -> PairedRate:
    """Several responses under one key count once, as their mean. The first key is the cluster."""
    rows = np.flatnonzero(sides[0] | sides[1])
    pair = group_numbers(*(key[rows] for key in keys))
    sizes, sums = (
        np.array([np.bincount(pair, side[rows] & counts) for side in sides])
        for counts in (True, hits[rows])
    )
    shared = sizes.all(axis=0)
    first, second = sums[:, shared] / sizes[:, shared]
    clusters = np.zeros(sizes.shape[1], np.int64)
    clusters[pair] = group_numbers(keys[0][rows])
    clusters = clusters[shared]
    return {
        "name": name,
        "first": rate(first, clusters, NO_PAIRS),
        "second": rate(second, clusters, NO_PAIRS),
        "difference": paired_difference(first - second, clusters, NO_PAIRS),
    }


def contrast(
    campaign: Campaign, *, field: str, first: str, second: str, pair_by: str = ""
) -> Contrast:
    """Pairs share a prompt, or the value of `pair_by`; and a model, unless models are compared."""
    pair_by, taxonomy = pair_by or "prompt", campaign.taxonomy
    with snapshot():
        table = ItemTable(campaign)
        values = table.field(field)
        pair = table.prompt if pair_by == "prompt" else table.field(pair_by)
    for value in (first, second):
        if not (values == value).any():
            raise Invalid(
                f"No item has {field} {quoted(value)}."
                f" There are {listed(sorted(set(values))[:20])}."
            )
    usable = (table.outcome >= 0) & (pair_by == "prompt" or pair != "")
    sides = [usable & (values == value) for value in (first, second)]
    keys = [pair] if field == "model" else [pair, table.model]
    outcomes = list(taxonomy.by_key)
    rates = [
        _paired(
            each.name,
            table.outcome == outcomes.index(each.outcome),
            [side & (table.expected == each.expects) for side in sides],
            keys,
        )
        for each in taxonomy.rates
    ]
    if taxonomy.refusals:
        rates.append(
            _paired(
                "Any refusal, on all prompts", table.has_outcome(taxonomy.refusals), sides, keys
            )
        )
    return {"field": field, "first": first, "second": second, "pair_by": pair_by, "rates": rates}
