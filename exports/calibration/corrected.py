"""Each model's rates where a judge has seen more items than people have."""

from typing import Any, TypedDict

import numpy as np

from annotation.taxonomy import Rate as NamedRate
from demur.stats.correction import Stratum, corrected_rate
from demur.stats.estimates import Estimate, undefined
from demur.stats.grouping import grouped
from exports.calibration.scoring import NOT_COVERED, Lineup
from exports.item_table import NO_ANSWER, NO_GOLD, ItemTable

FEWEST_SAMPLED = 10
NO_SAMPLE = (
    f"An import has fewer than {FEWEST_SAMPLED} of these items labelled in the queue's"
    " random order, and other gold may not be typical. The sample ends at the first item"
    " that still waits for a label, such as a skipped one."
)
MOVED = (
    "Annotators changed the expected behaviour of some items, so nobody knows which of the"
    " unlabelled ones belong here."
)
STILL_OPEN = "Some sampled items are still undecided, and those are the hard ones."


class CorrectedRate(TypedDict):
    model: str
    expected: str | None
    rate: str
    items: int
    without_gold: int
    sampled: int
    # How often the judge gave the class that the outcome falls in.
    judged: float
    corrected: Estimate


def _reached(table: ItemTable, rows: Any) -> Any:
    """The rows before the first whose labels are not in: a random sample, as the order is."""
    ordered = rows[np.argsort(table.position[rows])]
    waiting = np.flatnonzero(table.in_first_round[ordered])
    return ordered[: waiting[0]] if len(waiting) else ordered


def _strata(table: ItemTable, rows: Any) -> list[tuple[Any, Any]] | str:
    """Each import's rows and its sample, or why they cannot be used."""
    strata = []
    for _, imported in grouped(rows, table.batch):
        sample = _reached(table, imported)
        if (table.outcome[sample] == NO_GOLD).any():
            return STILL_OPEN
        if len(sample) < min(FEWEST_SAMPLED, len(imported)):
            return NO_SAMPLE
        strata.append((imported, sample))
    return strata


def _correct(table: ItemTable, lineup: Lineup, parts: Any, outcome: int) -> tuple[int, Estimate]:
    def kinds(rows: Any) -> Any:
        """Three kinds of verdict, and not every class: each kind's prior adds half a hit."""
        verdict = lineup.verdict[rows]
        agrees = verdict == lineup.scale.of_outcome[outcome]
        return np.bincount(np.where(verdict == lineup.unanswered, 2, agrees), minlength=3)

    if isinstance(parts, str):
        return 0, undefined(parts)
    strata = [
        Stratum(kinds(rows), kinds(sample), kinds(sample[table.outcome[sample] == outcome]))
        for rows, sample in parts
    ]
    return sum(int(each.sampled.sum()) for each in strata), corrected_rate(strata)


def corrected_rates(table: ItemTable, lineup: Lineup, chosen: Any) -> list[CorrectedRate]:
    """Within each model and expected behaviour: a judge errs differently in each."""
    taxonomy, found = table.campaign.taxonomy, []
    keys = list(taxonomy.by_key)
    covered = np.flatnonzero(
        chosen & (lineup.verdict != NOT_COVERED) & (table.outcome != NO_ANSWER)
    )
    moved = covered[table.expected[covered] != table.imported_expected[covered]]
    blurred = {
        pair
        for column in (table.expected, table.imported_expected)
        for pair in zip(table.model[moved], column[moved], strict=True)
    }
    for (model, expected), rows in grouped(covered, table.model, table.imported_expected):
        if not (without_gold := int((table.outcome[rows] == NO_GOLD).sum())):
            continue
        is_blurred = bool(expected) and (model, expected) in blurred
        parts = MOVED if is_blurred else _strata(table, rows)
        named = [each for each in taxonomy.rates if each.expects == expected]
        for rate in named or [
            NamedRate(each.key, each.name, expected, each.key) for each in taxonomy.outcomes
        ]:
            outcome = keys.index(rate.outcome)
            agrees = lineup.verdict[rows] == lineup.scale.of_outcome[outcome]
            sampled, corrected = _correct(table, lineup, parts, outcome)
            found.append(
                CorrectedRate(
                    model=model,
                    expected=expected or None,
                    rate=rate.name,
                    items=len(rows),
                    without_gold=without_gold,
                    sampled=sampled,
                    judged=float(agrees.mean()),
                    corrected=corrected,
                )
            )
    return found
