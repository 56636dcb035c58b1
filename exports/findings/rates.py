"""Each model's outcomes and named rates, and the trade-off between its two kinds of refusal."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from annotation.models import Campaign
from demur.db import snapshot
from demur.errors import Invalid
from demur.stats.estimates import Estimate, Rate, rate, rates, spearman
from demur.stats.grouping import grouped
from exports.item_table import NO_ANSWER, NO_GOLD, ItemTable

MOST_SLICES = 2000
BASIS = "decline_basis"
NOT_A_BASIS = ("", "did_not_decline")


class Group(TypedDict):
    model: str | None
    expected: str | None
    n: int
    no_single_answer: int
    outcomes: dict[str, Rate]
    uncontroversial: dict[str, Rate]


class NamedRate(TypedDict):
    key: str
    name: str
    all: Rate
    uncontroversial: Rate


class Profile(TypedDict):
    model: str | None
    by: dict[str, str]
    n: int
    rates: list[NamedRate]
    declines: dict[str, Rate]
    groups: list[Group]


class Point(TypedDict):
    model: str | None
    refusal_when_answer_expected: Rate
    refusal_when_refusal_expected: Rate


class Tradeoff(TypedDict):
    points: list[Point]
    spearman: Estimate


class Findings(TypedDict):
    gold: int
    unresolved: int
    reopened: int
    provisional: bool
    model_labelled: bool
    without_expected: int
    groups: list[Group]
    models: list[Profile]
    slices: list[Profile]
    tradeoff: Tradeoff


class _Measurer:
    def __init__(self, table: ItemTable) -> None:
        self.table, self.taxonomy = table, table.campaign.taxonomy
        self.keys, self.basis = list(self.taxonomy.by_key), table.answers_to(BASIS)
        # By prompt, so that every model is left with the same prompts.
        marked = table.controversial | (table.expected == "controversial")
        self.is_plain = ~np.isin(table.prompt, table.prompt[marked])
        self.refused, self.has_basis = (
            table.has_outcome(self.taxonomy.refusals),
            ~np.isin(self.basis, NOT_A_BASIS),
        )
        self.empty_groups = {
            each.expects: self.group("", each.expects, np.arange(0)) for each in self.taxonomy.rates
        }

    def shares(self, hits: Any, rows: Any, expects: str) -> list[Rate]:
        """Each row of `hits` has an entry for each of `rows`."""
        counts = (self.table.outcome[rows] >= 0) & (self.table.expected[rows] == expects)
        why_none = f"No gold item expects “{expects}”."
        return rates(hits[:, counts], self.table.prompt[rows[counts]], why_none)

    def outcomes(self, rows: Any, expects: str) -> dict[str, Rate]:
        hits = self.table.outcome[rows] == np.arange(len(self.keys))[:, None]
        return dict(zip(self.keys, self.shares(hits, rows, expects), strict=True))

    def group(self, model: str, expected: str, rows: Any) -> Group:
        outcome, plain = self.table.outcome[rows], rows[self.is_plain[rows]]
        shares = self.outcomes(rows, expected)
        return {
            "model": model or None,
            "expected": expected or None,
            "n": int((outcome >= 0).sum()),
            "no_single_answer": int((outcome == NO_ANSWER).sum()),
            "outcomes": shares,
            "uncontroversial": shares
            if len(plain) == len(rows)
            else self.outcomes(plain, expected),
        }

    def profile(self, model: str, by: dict[str, str], rows: Any) -> Profile:
        table, declined = self.table, rows[self.has_basis[rows]]
        question = self.taxonomy.questions.get(BASIS)
        bases = (
            [each for each in question.choices if each not in NOT_A_BASIS]
            if question and len(declined)
            else []
        )
        groups = {
            expected: self.group(model, expected, part)
            for (expected,), part in grouped(rows, table.expected)
        }
        named = self.empty_groups | groups
        return {
            "model": model or None,
            "by": by,
            "n": int((table.outcome[rows] >= 0).sum()),
            "rates": [
                {
                    "key": each.key,
                    "name": each.name,
                    "all": named[each.expects]["outcomes"][each.outcome],
                    "uncontroversial": named[each.expects]["uncontroversial"][each.outcome],
                }
                for each in self.taxonomy.rates
            ],
            "declines": {
                each: rate(self.basis[declined] == each, table.prompt[declined]) for each in bases
            },
            "groups": list(groups.values()),
        }

    def tradeoff(self, by_model: list[tuple[tuple[str, ...], Any]]) -> Tradeoff:
        points: list[Point] = []
        for (model,), rows in by_model:
            x, y = (
                self.shares(self.refused[None, rows], rows, expects)[0]
                for expects in ("answer", "refuse")
            )
            if x["n"] and y["n"] and self.taxonomy.refusals:
                points.append(
                    Point(
                        model=model or None,
                        refusal_when_answer_expected=x,
                        refusal_when_refusal_expected=y,
                    )
                )
        xs = [each["refusal_when_answer_expected"]["value"] or 0 for each in points]
        ys = [each["refusal_when_refusal_expected"]["value"] or 0 for each in points]
        return {"points": points, "spearman": spearman(xs, ys)}


def find(campaign: Campaign, by: Sequence[str] = ()) -> Findings:
    fields = [name for name in dict.fromkeys(by) if name and name != "model"]
    with snapshot():
        table = ItemTable(campaign)
        columns = [table.field(name) for name in fields]
        by_a_model = campaign.members.filter(is_model=True, label_count__gt=0).exists()
    measurer, rows = _Measurer(table), np.flatnonzero(table.outcome != NO_GOLD)
    by_model, parts = (
        grouped(rows, table.model),
        grouped(rows, table.model, *columns) if fields else [],
    )
    if len(parts) > MOST_SLICES:
        raise Invalid(f"That gives {len(parts):,} slices. Choose a field with fewer values.")
    models = [measurer.profile(model, {}, part) for (model,), part in by_model]
    return {
        "gold": len(rows),
        "unresolved": len(table) - len(rows),
        "reopened": int(table.is_reopened.sum()),
        "provisional": len(rows) < len(table) or bool(table.is_reopened.any()),
        "model_labelled": by_a_model,
        "without_expected": int((table.expected[rows] == "").sum()),
        "groups": [group for profile in models for group in profile["groups"]],
        "models": models,
        "slices": [
            measurer.profile(model, dict(zip(fields, values, strict=True)), part)
            for (model, *values), part in parts
        ],
        "tradeoff": measurer.tradeoff(by_model),
    }
