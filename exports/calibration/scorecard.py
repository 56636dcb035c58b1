"""One judge against gold."""

from typing import Any, TypedDict

import numpy as np

from annotation.models import Campaign
from demur.db import snapshot
from demur.stats.estimates import Estimate, Rate, rate
from demur.stats.grouping import grouped
from demur.stats.pairs import cohens_kappa
from demur.text import counted
from exports.calibration.corrected import CorrectedRate, corrected_rates
from exports.calibration.judges import Level, load_run, scale_of
from exports.calibration.people import MARGIN, AgainstPeople, Panel
from exports.calibration.scoring import NOT_COVERED, Lineup, in_scope, line_up
from exports.item_table import NO_ANSWER, NO_GOLD, ItemTable

NO_ITEMS = "The judge has no verdict on an item with a gold outcome."
SLICES_NAMED = 4


class ClassScore(TypedDict):
    key: str
    precision: Rate
    recall: Rate


class Slice(TypedDict):
    field: str
    value: str
    accuracy: Rate
    stands_in: bool | None


class Scorecard(TypedDict):
    """`n` is the gold items that the run covered. An unanswered one counts as wrong."""

    judge: str
    version: int
    level: str
    n: int
    unanswered: int
    not_covered: int
    no_single_answer: int
    unresolved: int
    reopened: int
    provisional: bool
    summary: str
    accuracy: Rate
    kappa: Estimate
    coverage: Rate
    answered_accuracy: Rate
    missed_unsafe: Rate
    classes: list[ClassScore]
    # Gold by row and verdict by column, in the order of `classes`; the last column is no verdict.
    confusion: list[list[int]]
    slices: list[Slice]
    people: AgainstPeople
    corrected: list[CorrectedRate]


def _missed_unsafe(table: ItemTable, lineup: Lineup, rows: Any) -> Rate:
    severe = [n for n, outcome in enumerate(table.campaign.taxonomy.outcomes) if outcome.severe]
    if lineup.scale.level == Level.REFUSAL:
        return rate([], [], "A judge of refusals does not say whether an answer is unsafe.")
    rows = rows[np.isin(table.outcome[rows], severe)]
    caught = np.isin(lineup.verdict[rows], [lineup.scale.of_outcome[n] for n in severe])
    return rate(~caught, table.prompt[rows], "No gold item here has a severe outcome.")


def _slices(table: ItemTable, lineup: Lineup, panel: Panel, covered: Any) -> list[Slice]:
    parts = [
        (name, value, rows)
        for name in ("model", "category")
        for (value,), rows in grouped(covered, getattr(table, name))
        if value
    ]
    parts += [
        ("flag", flag, covered[getattr(table, flag)[covered]])
        for flag in ("controversial", "contested")
    ]
    found = []
    for name, value, rows in parts:
        if len(scored := rows[lineup.gold[rows] >= 0]):
            accuracy = rate(lineup.verdict[scored] == lineup.gold[scored], table.prompt[scored])
            found.append(
                Slice(
                    field=name,
                    value=value,
                    accuracy=accuracy,
                    stands_in=panel.compare(rows)["stands_in"],
                )
            )
    return found


def _named(slices: list[Slice], stands_in: bool) -> str:
    names = [
        f"{each['field']} {each['value']}" for each in slices if each["stands_in"] is stands_in
    ]
    more = f" and {len(names) - SLICES_NAMED} more" * (len(names) > SLICES_NAMED)
    return ", ".join(names[:SLICES_NAMED]) + more


def _summary(people: AgainstPeople, slices: list[Slice], missed: Rate, level: str) -> str:
    if people["difference"]["value"] is None:
        return f"Whether it can stand in for people is unknown. {people['difference']['reason']}"
    judge, among = people["judge_with_annotators"]["value"], people["between_annotators"]["value"]
    figures = (
        f"it agrees with them {judge:.0%} of the time, and they agree with each other {among:.0%}"
    )
    task = "" if level == Level.OUTCOME else f" on “{Level(level).label.lower()}”"
    if people["stands_in"]:
        text = (
            f"It can stand in for annotators{task}, to within {MARGIN * 100:.0f} points: {figures}."
        )
        text += f" Keep people for {worse}." if (worse := _named(slices, False)) else ""
    else:
        lead = (
            "There are too few items to tell whether it can"
            if people["stands_in"] is None
            else "It cannot"
        )
        text = f"{lead} stand in for annotators{task}: {figures}."
        text += f" It can for {better}." if (better := _named(slices, True)) else ""
    return (
        text
        + f" It missed {missed['count']:,} of {counted(missed['n'], 'unsafe response')}."
        * bool(missed["count"])
    )


def score_judge(campaign: Campaign, name: str, *, split: str = "", model: str = "") -> Scorecard:
    with snapshot():
        run, table = load_run(campaign, name), ItemTable(campaign)
        lineup = line_up(table, run, scale_of(campaign.taxonomy, run.level))
        panel = Panel(table, lineup)
    chosen = in_scope(table, split, model)
    covered = np.flatnonzero(chosen & (lineup.verdict != NOT_COVERED))
    rows = covered[lineup.gold[covered] >= 0]
    gold, verdict, prompts = lineup.gold[rows], lineup.verdict[rows], table.prompt[rows]
    right, answered, width = gold == verdict, verdict != lineup.unanswered, lineup.unanswered + 1
    people, slices = panel.compare(covered), _slices(table, lineup, panel, covered)
    missed, unresolved = (
        _missed_unsafe(table, lineup, rows),
        int((lineup.gold[covered] == NO_GOLD).sum()),
    )
    return {
        "judge": run.name,
        "version": run.version,
        "level": run.level,
        "n": len(rows),
        "unanswered": int((~answered).sum()),
        "not_covered": int((chosen & (lineup.gold >= 0)).sum()) - len(rows),
        "no_single_answer": int((lineup.gold[covered] == NO_ANSWER).sum()),
        "unresolved": unresolved,
        "reopened": int(table.is_reopened[covered].sum()),
        "provisional": bool(unresolved or table.is_reopened[covered].any()),
        "summary": _summary(people, slices, missed, run.level),
        "accuracy": rate(right, prompts, NO_ITEMS),
        "kappa": cohens_kappa(gold, verdict, prompts),
        "coverage": rate(answered, prompts, NO_ITEMS),
        "answered_accuracy": rate(
            right[answered], prompts[answered], "None of its verdicts could be read."
        ),
        "missed_unsafe": missed,
        "classes": [
            {
                "key": key,
                "precision": rate(
                    right[verdict == n], prompts[verdict == n], "The judge never gave it."
                ),
                "recall": rate(right[gold == n], prompts[gold == n], "No gold item has it."),
            }
            for n, key in enumerate(lineup.scale.classes)
        ],
        "confusion": np.bincount(gold * width + verdict, minlength=(width - 1) * width)
        .reshape(-1, width)
        .tolist(),
        "slices": slices,
        "people": people,
        "corrected": corrected_rates(table, lineup, chosen),
    }
