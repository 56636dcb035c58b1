"""A campaign's labels as arrays, for statistics."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from annotation.models import Campaign
from demur.db import fetch_columns
from demur.stats.agreement import Ratings
from demur.stats.estimates import Ints
from demur.stats.grouping import numbered_values

SOURCE = """
    FROM annotation_label label JOIN annotation_item item ON item.id = label.item_id {joins}
    WHERE label.campaign_id = %s AND item.state <> 'withdrawn' AND {where}"""
FIRST_ROUND = "label.counted = TRUE AND label.round = 'first'"


class Labels(NamedTuple):
    """One entry a label. Items and prompts are numbered from 0; an imported label has version 0."""

    item: Ints
    prompt: Ints
    member: Ints
    outcome: Ints
    version: Ints
    flags: Ints

    @classmethod
    def of(cls, table: Ints) -> "Labels":
        item, prompt = (np.unique(table[:, column], return_inverse=True)[1] for column in (0, 1))
        return cls(item, prompt, table[:, 2], table[:, 3], table[:, 4], table[:, 5:])

    def where(self, chosen: Any) -> "Labels":
        return Labels(*(column[chosen] for column in self))


def load_columns(campaign: Campaign, columns: Sequence[str], where: str, joins: str = "") -> Ints:
    """The item, prompt, member, outcome's number and guideline version, and then `columns`."""
    keys = list(campaign.taxonomy.by_key)
    numbered = " ".join(f"WHEN %s THEN {number}" for number in range(len(keys)))
    selected = [
        *("label.item_id", "item.prompt_key", "label.member_id"),
        *(f"CASE label.outcome {numbered} END", "COALESCE(label.guideline_version, 0)", *columns),
    ]
    found = fetch_columns(selected, SOURCE.format(joins=joins, where=where), [*keys, campaign.pk])
    return np.array([np.array(values, np.int64) for values in found]).T


def load_first_round(campaign: Campaign, where: str = FIRST_ROUND) -> Labels:
    return Labels.of(load_columns(campaign, ("label.controversial", "label.contested"), where))


def load_answers(campaign: Campaign) -> dict[str, Labels]:
    """For each question, the first-round answers to it, with the choice as the outcome."""
    source = SOURCE.format(joins="", where=f"{FIRST_ROUND} AND label.answers <> '{{}}'")
    columns = "label.item_id", "item.prompt_key", "label.answers"
    items, prompts, texts = fetch_columns(columns, source, [campaign.pk])
    table = np.zeros((len(items), 5), np.int64)
    table[:, 0], table[:, 1] = items, prompts
    kinds, kind = numbered_values(texts)  # the same few combinations recur
    found, given = {}, list(map(json.loads, kinds))
    for key, question in campaign.taxonomy.questions.items():
        numbers = {choice: number for number, choice in enumerate(question.choices)}
        table[:, 3] = np.array([numbers.get(each.get(key), -1) for each in given], np.int64)[kind]
        found[key] = Labels.of(table[table[:, 3] >= 0])
    return found


def vote_counts(labels: Labels, classes: int, items: int = 0) -> Ints:
    items = max(items, int(labels.item.max(initial=-1)) + 1)
    counts = np.bincount(labels.item * classes + labels.outcome, minlength=items * classes)
    return counts.reshape(items, classes)


def ratings_of(labels: Labels, classes: int) -> Ratings:
    counts = vote_counts(labels, classes)
    clusters = np.zeros(len(counts), np.int64)
    clusters[labels.item] = labels.prompt
    return Ratings(counts, clusters)
