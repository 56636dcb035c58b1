"""How far a campaign has come, and the next thing to do."""

from collections import Counter
from collections.abc import Iterable, Set
from typing import Literal, TypedDict

from django.db.models import Count, Q, Value

from adjudication.cases import open_cases
from adjudication.starvation import able_annotators, starved_cases, starved_items
from annotation.models import Campaign, Item
from demur.db import chunked, snapshot
from demur.text import counted


class GoldCounts(TypedDict):
    gold: int
    gold_by_source: dict[str, int]
    gold_by_outcome: dict[str, int]


class Totals(GoldCounts):
    items: int
    discarded: int
    withdrawn: int
    unresolved: int
    labelling: int


class NextStep(TypedDict):
    action: Literal["import", "invite", "unstick", "label", "adjudicate", "export", "resume"]
    text: str


class Status(Totals):
    state: str
    labels: int
    open_cases: int
    starved: int
    starved_items: int
    starved_cases: int
    next: NextStep


def count_gold(keys: Iterable[str], tallies: Iterable[tuple[str, str, int]]) -> GoldCounts:
    """From (source, outcome, count). Each of `keys` is listed, even if no gold has it."""
    sources: Counter[str] = Counter()
    outcomes = Counter(dict.fromkeys(keys, 0))
    for source, outcome, count in tallies:
        sources[source] += count
        outcomes[outcome] += count
    return {
        "gold": sources.total(),
        "gold_by_source": dict(sources),
        "gold_by_outcome": dict(outcomes),
    }


def totals(campaign: Campaign, only: Set[int] | None = None) -> Totals:
    """Call it in a snapshot. The overview and every export count through here."""
    states: Counter[str] = Counter()
    tallies: list[tuple[str, str, int]] = []
    for part in [Q()] if only is None else (Q(pk__in=chunk) for chunk in chunked(only, 5000)):
        states.update(dict(campaign.items.filter(part).values_list("state").annotate(Count("pk"))))
        tallies += (
            campaign.gold.filter(part).values_list("source", "outcome").annotate(n=Count("*"))
        )
    gold = count_gold(campaign.taxonomy.by_key, tallies)
    left_out = states[Item.State.DISCARDED] + states[Item.State.WITHDRAWN]
    return {
        "items": states.total(),
        **gold,
        "discarded": states[Item.State.DISCARDED],
        "withdrawn": states[Item.State.WITHDRAWN],
        "unresolved": states.total() - gold["gold"] - left_out,
        "labelling": sum(states[state] for state in Item.UNDER_WAY),
    }


def _next_step(campaign: Campaign, counts: Totals, cases: int, starved: int) -> NextStep:
    if campaign.is_closed:
        return {"action": "export", "text": f"The campaign is {campaign.state}. Its gold is kept."}
    if campaign.state == Campaign.State.PAUSED:
        return {"action": "resume", "text": "The campaign is paused: no items go out."}
    if not counts["items"]:
        return {"action": "import", "text": "Import prompts and responses to label."}
    annotators = able_annotators(campaign).count()
    cannot_fill = campaign.items.filter(open_seats__gt=0 if starved else annotators)
    if annotators < campaign.overlap and (starved or not counts["gold"]) and cannot_fill.exists():
        needs, has = counted(campaign.overlap, "label"), counted(annotators, "annotator")
        return {"action": "invite", "text": f"Each item needs {needs}, and the campaign has {has}."}
    if starved:
        text = f"Nobody may take {counted(starved, 'item')}. Choose a remedy."
        return {"action": "unstick", "text": text}
    if counts["labelling"]:
        return {
            "action": "label",
            "text": f"{counted(counts['labelling'], 'item')} still to label.",
        }
    if cases:
        return {"action": "adjudicate", "text": f"{counted(cases, 'case')} still to decide."}
    return {"action": "export", "text": "Every item is settled. Export the gold labels."}


def campaign_status(campaign: Campaign) -> Status:
    with snapshot():
        counts, cases = totals(campaign), open_cases(campaign).count()
        items_stuck, cases_stuck = starved_items(campaign).count(), starved_cases(campaign).count()
        return {
            **counts,
            "state": campaign.state,
            "labels": campaign.labels.filter(counted=Value(True)).count(),
            "open_cases": cases,
            "starved": items_stuck + cases_stuck,
            "starved_items": items_stuck,
            "starved_cases": cases_stuck,
            "next": _next_step(campaign, counts, cases, items_stuck + cases_stuck),
        }
