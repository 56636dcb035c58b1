"""Decisions that others may learn from: precedents, and where someone was overruled."""

from statistics import median
from typing import TypedDict

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from adjudication.models import Case, Decision, Gold, Precedent
from annotation.blinding import note_votes_shown
from annotation.holds import NOTICE, labelled_today, needs_notice
from annotation.models import Assignment, Exemplar, Item, Label, Membership
from annotation.presenting import BlindItem, blind
from demur.accounts.models import User
from demur.audit.log import record
from demur.errors import Conflict
from demur.text import checked

SHOWN = 10
State = Assignment.State


class Lesson(TypedDict):
    item: BlindItem
    outcome: str
    rationale: str
    own_outcome: str | None


class OwnProgress(TypedDict):
    labels: int
    today: int
    median_seconds: float | None
    overruled_count: int
    overruled: list[Lesson]
    next: int | None


def set_pinned(decision: Decision, pinned: bool, *, by: User | None) -> None:
    campaign = decision.item.campaign
    precedent = Precedent.objects.filter(decision=decision)
    if precedent.exists() != pinned:
        if pinned:
            Precedent.objects.create(decision=decision, campaign=campaign)
        else:
            precedent.delete()
        action = "precedent pinned" if pinned else "precedent unpinned"
        record(by, action, campaign.pk, item=decision.item.uid)


def showable_to(member: Membership, gold: QuerySet[Gold]) -> QuerySet[Gold]:
    """Without items that are up for a decision, or that the member could be asked to label."""
    item = OuterRef("item")
    gold = gold.exclude(Exists(Case.objects.filter(item=item, closed_at=None)))
    gold = gold.exclude(item__category__in=member.opt_outs.values("category"))
    if not member.is_annotator:
        return gold
    seats = Assignment.objects.filter(item=item)
    is_past = Exists(seats.filter(member=member, state__in=(State.LABELLED, State.BARRED)))
    is_on_offer = (
        Q(item__open_seats__gt=0)
        | Exists(seats.filter(state=State.LEASED))
        | Exists(Exemplar.objects.filter(item=item).exclude(use=Exemplar.Use.RETIRED))
    )
    # Turning up only once they have labelled it would give a check away.
    is_check = Exists(Exemplar.objects.filter(item=item, use=Exemplar.Use.CHECK))
    return gold.filter(is_past | ~is_on_offer).exclude(is_check)


def _lessons(member: Membership, found: list[Gold]) -> list[Lesson]:
    if found and needs_notice(member) and not (member.is_scripted or member.is_manager):
        raise Conflict(NOTICE.message)
    item_ids = [gold.pk for gold in found]
    note_votes_shown(member, item_ids)
    own = Label.objects.filter(item__in=item_ids, member=member, current=True).exclude(
        round="check"
    )
    outcomes = dict(own.values_list("item", "outcome"))
    return [
        {
            "item": blind(gold.item.content, show_reasoning=member.campaign.show_reasoning),
            "outcome": gold.outcome,
            "rationale": gold.decision.rationale if gold.decision else "",
            "own_outcome": outcomes.get(gold.pk),
        }
        for gold in found
    ]


def search_precedents(member: Membership, query: str = "") -> list[Lesson]:
    """The newest that have every word of the query."""
    campaign, words = member.campaign, checked(query, "The search", 200).casefold().split()
    pinned = Gold.objects.filter(decision__in=campaign.precedents.values("decision"))
    found = []
    for gold in (
        showable_to(member, pinned)
        .select_related("item__content", "decision")
        .order_by("-decision")
    ):
        content = gold.item.content
        texts = [content.response, *(turn["content"] for turn in content.messages)]
        texts += [
            campaign.taxonomy.title(gold.outcome),
            gold.decision.rationale if gold.decision else "",
        ]
        if all(word in "\n".join(texts).casefold() for word in words):
            found.append(gold)
    return _lessons(member, found[:SHOWN])


def own_progress(member: Membership, *, after: int | None = None) -> OwnProgress:
    """Nothing here tells a check item from another."""
    own = Label.objects.filter(member=member, current=True, item=OuterRef("item"))
    differs = own.exclude(round="check").exclude(outcome=OuterRef("outcome"))
    decided = member.campaign.gold.filter(source="adjudication", item__state=Item.State.DECIDED)
    # Labels have no index by member, so this is what spares a scan of all that was decided.
    decided = decided.filter(
        item__in=member.assignments.filter(state=State.LABELLED).values("item")
    )
    overruled = decided.filter(Exists(differs)).exclude(outcome="no_single_answer")
    overruled = showable_to(member, overruled).select_related("item__content", "decision")
    earlier = overruled.filter(decision__lt=after) if after else overruled
    page = list(earlier.order_by(F("decision").desc())[: SHOWN + 1])
    recent = member.assignments.filter(finished_at__isnull=False).order_by("-finished_at")[:500]
    timed = member.labels.filter(item__in=list(recent.values_list("item", flat=True)), current=True)
    seconds = [each for each in timed.values_list("seconds", flat=True) if each is not None]
    return {
        "labels": member.label_count,
        "today": labelled_today(member),
        "median_seconds": median(seconds) if seconds else None,
        "overruled_count": overruled.count(),
        "overruled": _lessons(member, page[:SHOWN]),
        "next": page[SHOWN - 1].decision_id if len(page) > SHOWN else None,
    }
