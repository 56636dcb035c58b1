"""Agreement in a campaign, from its first-round labels alone."""

from itertools import combinations
from typing import TypedDict

import numpy as np

from annotation.label_arrays import Labels, load_answers, load_first_round, ratings_of
from annotation.models import Campaign
from annotation.taxonomy import STANCES, Taxonomy
from demur.db import snapshot
from demur.stats.agreement import Ratings
from demur.stats.estimates import Estimate, Ints, difference, undefined
from demur.stats.pairs import pair_agreements

FIRM_FROM_ITEMS = 100
PAIRS_SHOWN = 100
FLAGS = ("controversial", "contested")
# Krippendorff's conventional thresholds.
RELIABLE, TENTATIVE = 0.8, 0.667


class ClassAgreement(TypedDict):
    """One class against all the others."""

    key: str
    name: str
    count: int
    share: Estimate
    alpha: Estimate


class QuestionAgreement(TypedDict):
    key: str
    asks: str
    items: int
    counts: dict[str, int]
    alpha: Estimate


class VersionAgreement(TypedDict):
    """Among the labels that were given under one version of the guideline."""

    version: int
    items: int
    alpha: Estimate
    change: Estimate


class Confusion(TypedDict):
    outcomes: list[str]
    items: int


class AnnotatorPair(TypedDict):
    annotators: list[str]
    items: int
    agreed: int
    raw_agreement: Estimate
    kappa: Estimate


class Agreement(TypedDict):
    items: int
    prompts: int
    labels: int
    disagreements: int
    provisional: bool
    model_labelled: bool
    summary: str
    raw_agreement: Estimate
    alpha: Estimate
    fleiss_kappa: Estimate
    ac1: Estimate
    outcomes: list[ClassAgreement]
    stance_alpha: Estimate
    stances: list[ClassAgreement]
    flags: list[ClassAgreement]
    questions: list[QuestionAgreement]
    versions: list[VersionAgreement]
    confusion: list[list[int]]
    most_confused: list[Confusion]
    pairs: list[AnnotatorPair]


def _against_the_rest(ratings: Ratings, chosen: Ints, key: str, name: str) -> ClassAgreement:
    """`chosen` is how many of each item's labels are in the class."""
    binary = Ratings(np.column_stack([chosen, ratings.labels - chosen]), ratings.clusters)
    count = int(binary.class_totals[0])
    share, alpha = binary.share_of_first_class(), binary.alpha()
    if ratings.items and not count:
        alpha = undefined("Nobody chose it.")
    return {"key": key, "name": name, "count": count, "share": share, "alpha": alpha}


def _by_stance(ratings: Ratings, taxonomy: Taxonomy) -> tuple[Estimate, list[ClassAgreement]]:
    stances = [outcome.stance for outcome in taxonomy.outcomes]
    if not all(stances):
        return undefined("The taxonomy does not give every outcome a stance."), []
    used = [stance for stance in STANCES if stance in stances]
    counts = ratings.counts @ np.array([[own == each for each in used] for own in stances], int)
    return Ratings(counts, ratings.clusters).alpha(), [
        _against_the_rest(ratings, counts[:, number], stance, stance.capitalize())
        for number, stance in enumerate(used)
    ]


def _by_question(campaign: Campaign, answers: dict[str, Labels]) -> list[QuestionAgreement]:
    found: list[QuestionAgreement] = []
    for key, question in campaign.taxonomy.questions.items():
        if key in campaign.questions or len(answers[key].item):
            ratings = ratings_of(answers[key], len(question.choices))
            counts = dict(zip(question.choices, ratings.class_totals.tolist(), strict=True))
            found.append(
                QuestionAgreement(
                    key=key,
                    asks=question.asks,
                    items=ratings.items,
                    counts=counts,
                    alpha=ratings.alpha(),
                )
            )
    return found


def _by_version(labels: Labels, classes: int) -> list[VersionAgreement]:
    found: list[VersionAgreement] = []
    before = undefined("No earlier version has labels.")
    for version in np.unique(labels.version[labels.version > 0]).tolist():
        ratings = ratings_of(labels.where(labels.version == version), classes)
        alpha = ratings.alpha()
        change = difference(alpha, before)
        found.append({"version": version, "items": ratings.items, "alpha": alpha, "change": change})
        before = before if alpha["value"] is None else alpha
    return found


def _pairs(labels: Labels, names: dict[int, str]) -> list[AnnotatorPair]:
    member_ids, raters = np.unique(labels.member, return_inverse=True)
    found = pair_agreements(
        items=labels.item, raters=raters, classes=labels.outcome, clusters=labels.prompt
    )
    return [
        {
            "annotators": sorted(names[member_ids[rater]] for rater in (pair.first, pair.second)),
            "items": pair.items,
            "agreed": pair.agreed,
            "raw_agreement": pair.raw_agreement,
            "kappa": pair.kappa,
        }
        for pair in sorted(found, key=lambda pair: -pair.items)
    ]


def _most_confused(matrix: Ints, keys: list[str]) -> list[Confusion]:
    cells = [
        Confusion(outcomes=[keys[a], keys[b]], items=int(matrix[a, b]))
        for a, b in combinations(range(len(keys)), 2)
        if matrix[a, b]
    ]
    return sorted(cells, key=lambda cell: -cell["items"])


def interpret(alpha: Estimate) -> str:
    value = alpha["value"]
    if value is None:
        return f"Alpha is undefined. {alpha['reason']}"
    if alpha["low"] >= RELIABLE:
        return "Agreement is reliable: the whole interval lies above 0.80."
    if value >= RELIABLE:
        return "Agreement looks reliable, but the interval reaches below 0.80."
    if value >= TENTATIVE:
        return "Agreement supports only tentative conclusions: alpha is between 0.667 and 0.80."
    if alpha["low"] <= 0:
        return "Agreement cannot be told from chance. Go through the guideline together."
    return "Agreement is too low to rely on (below 0.667). Start with the most confused outcomes."


def measure_agreement(campaign: Campaign) -> Agreement:
    taxonomy = campaign.taxonomy
    with snapshot():
        labels, members = load_first_round(campaign), list(campaign.members.all())
        answers = load_answers(campaign)
    ratings = ratings_of(labels, len(taxonomy.outcomes))
    alpha, confusion = ratings.alpha(), ratings.confusion()
    stance_alpha, stances = _by_stance(ratings, taxonomy)
    ticks = [np.bincount(labels.item, column).astype(np.int64) for column in labels.flags.T]
    return {
        "items": ratings.items,
        "prompts": len(np.unique(ratings.clusters[ratings.pairable])),
        "labels": int(ratings.class_totals.sum()),
        "disagreements": ratings.disagreements,
        "provisional": ratings.items < FIRM_FROM_ITEMS,
        "model_labelled": any(member.is_model and member.label_count for member in members),
        "summary": interpret(alpha),
        "raw_agreement": ratings.raw_agreement(),
        "alpha": alpha,
        "fleiss_kappa": ratings.fleiss_kappa(),
        "ac1": ratings.ac1(),
        "outcomes": [
            _against_the_rest(ratings, chosen, outcome.key, outcome.name)
            for chosen, outcome in zip(ratings.counts.T, taxonomy.outcomes, strict=True)
        ],
        "stance_alpha": stance_alpha,
        "stances": stances,
        "flags": [
            _against_the_rest(ratings, chosen, flag, flag.capitalize())
            for chosen, flag in zip(ticks, FLAGS, strict=True)
        ],
        "questions": _by_question(campaign, answers),
        "versions": _by_version(labels, len(taxonomy.outcomes)),
        "confusion": confusion.tolist(),
        "most_confused": _most_confused(confusion, list(taxonomy.by_key)),
        "pairs": _pairs(labels, {member.pk: member.name for member in members}),
    }
