"""Items and cases that no active member may take, and what a manager can do about them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypedDict

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact
from django.utils import timezone

from adjudication.cases import barred, open_by_hand, open_cases
from adjudication.models import Case, Review
from annotation.campaigns import update_campaign
from annotation.models import Assignment, Campaign, Item, Label, Membership, OptOut, Role
from annotation.presenting import last_user_turn
from annotation.seats import announce_vacancies, close_seats
from demur.accounts.models import User
from demur.audit.log import record
from demur.db import in_turns
from demur.errors import Invalid, listed

LISTED = 50
State = Assignment.State


class StarvedEntry(TypedDict):
    uid: str
    prompt: str
    labels: int
    skips: int


class Starvation(TypedDict):
    annotators: int
    adjudicators: int
    item_count: int
    case_count: int
    skipped: bool
    passed: bool
    own_cases_would_help: bool
    # The first few of each.
    items: list[StarvedEntry]
    cases: list[StarvedEntry]


def holders_of(campaign: Campaign, role: Role) -> QuerySet[Membership]:
    return campaign.members.filter(Membership.holding(role))


def able_annotators(campaign: Campaign) -> QuerySet[Membership]:
    able = holders_of(campaign, Role.ANNOTATOR).filter(excluded=False)
    return able.exclude(practice=Membership.Practice.FAILED) if campaign.practice_required else able


def _had_by_all(annotators: Sequence[int]) -> Q:
    """Every one has labelled, skipped or seen the item. The shortest history comes first."""
    if not annotators:
        return Q(pk__isnull=False)
    used = Assignment.objects.exclude(state=State.RELEASED)
    first, *others = annotators
    had = Q(pk__in=used.filter(member=first).values("item"))
    of_item = used.filter(item=OuterRef("pk"), member__in=others)
    count = Subquery(of_item.values("item").annotate(count=Count("pk")).values("count"))
    return had & Q(Exact(count, len(others))) if others else had


def starved_items(campaign: Campaign) -> QuerySet[Item]:
    # Whoever has exported has seen every item that has gold.
    by_history = able_annotators(campaign).order_by("has_exported", "label_count")
    annotators = list(by_history.values_list("pk", flat=True))
    avoiding = defaultdict(set)
    for category, member_id in OptOut.objects.filter(member__in=annotators).values_list(
        "category", "member"
    ):
        avoiding[category].add(member_id)
    nobody_left = _had_by_all(annotators)
    for category, member_ids in avoiding.items():
        nobody_left |= Q(category=category) & _had_by_all(
            [m for m in annotators if m not in member_ids]
        )
    leases = Assignment.objects.filter(campaign=campaign, state=State.LEASED, is_check=False)
    in_hand = leases.filter(member__in=annotators, expires_at__gt=timezone.now())
    wanting = Q(open_seats__gt=0) & ~Q(pk__in=in_hand.values("item"))
    if orphaned := list(leases.exclude(member__in=annotators).values_list("item", flat=True)):
        wanting |= Q(pk__in=orphaned)
    is_bounded_by_a_history = annotators and not avoiding
    return (Item.objects if is_bounded_by_a_history else campaign.items).filter(
        wanting, nobody_left
    )


def starved_cases(campaign: Campaign) -> QuerySet[Case]:
    rule = barred(campaign, OuterRef("pk"), lambda field: OuterRef(OuterRef(field)))
    # By id, or each case would go through all of the campaign's members.
    able = Membership.objects.filter(pk__in=[m.pk for m in holders_of(campaign, Role.ADJUDICATOR)])
    return open_cases(campaign).exclude(Exists(able.exclude(rule)))


def _entries(items: QuerySet[Item]) -> list[StarvedEntry]:
    first = Item.objects.filter(pk__in=list(items.values_list("pk", flat=True)[:LISTED]))
    counted = first.select_related("content").annotate(
        labelled=Count("assignments", filter=Q(assignments__state=State.LABELLED)),
        skips=Count("assignments", filter=Q(assignments__state=State.SKIPPED)),
    )
    return [
        {
            "uid": item.uid,
            "prompt": last_user_turn(item.content.messages)[:200],
            "labels": item.labelled,
            "skips": item.skips,
        }
        for item in counted
    ]


def _skips(campaign: Campaign, items: QuerySet[Item]) -> QuerySet[Assignment]:
    annotators = able_annotators(campaign)
    return Assignment.objects.filter(item__in=items, state=State.SKIPPED, member__in=annotators)


def _passes(cases: QuerySet[Case]) -> QuerySet[Review]:
    return Review.objects.filter(case__in=cases, passed=True)


def describe_starvation(campaign: Campaign) -> Starvation:
    items, cases = starved_items(campaign), starved_cases(campaign)
    item_count, case_count = items.count(), cases.count()
    # Each further question would search the campaign again.
    items, cases = items if item_count else items.none(), cases if case_count else cases.none()
    adjudicators = holders_of(campaign, Role.ADJUDICATOR)
    own = Label.objects.filter(item__in=cases.values("item"), member__in=adjudicators)
    return {
        "annotators": able_annotators(campaign).count(),
        "adjudicators": adjudicators.count(),
        "item_count": item_count,
        "case_count": case_count,
        "skipped": _skips(campaign, items).exists(),
        "passed": _passes(cases).exists(),
        "own_cases_would_help": not campaign.allow_own_cases and own.exists(),
        "items": _entries(items),
        "cases": _entries(Item.objects.filter(pk__in=cases.values("item"))),
    }


def _offer_again(campaign: Campaign, items: QuerySet[Item], cases: QuerySet[Case]) -> int:
    with campaign.locked():
        skips = dict(_skips(campaign, items).values_list("pk", "item"))
        Assignment.objects.filter(pk__in=skips).update(state=State.RELEASED)
        announce_vacancies(campaign, sorted(set(skips.values())))
        passes = dict(_passes(cases).values_list("pk", "case"))
        Review.objects.filter(pk__in=passes).update(passed=False)
    return len(set(skips.values())) + len(set(passes.values()))


def _adjudicate(campaign: Campaign, items: QuerySet[Item], cases: QuerySet[Case]) -> int:
    def send(item_ids: list[int]) -> None:
        # One that is decided, or in adjudication already, only stops asking for labels.
        under_way = Item.objects.filter(pk__in=item_ids, state__in=Item.UNDER_WAY)
        open_by_hand(campaign, list(under_way.values_list("pk", flat=True)), Case.Reason.STARVED)
        close_seats(campaign, item_ids)

    starved = list(items.values_list("pk", flat=True))
    in_turns(starved, campaign.locked, send)
    return len(starved)


REMEDIES: dict[str, Callable[[Campaign, QuerySet[Item], QuerySet[Case]], int]] = {
    "offer-again": _offer_again,
    "adjudicate": _adjudicate,
}
ALLOW_OWN_CASES = "allow-own-cases"
REMEDY_NAMES = (*REMEDIES, ALLOW_OWN_CASES)


def apply_remedy(campaign: Campaign, remedy: str, *, uid: str = "", by: User | None) -> int:
    """To all that is starved, or to one item. Returns how many items and cases it moved."""
    campaign.require_not_closed()
    items, cases = starved_items(campaign), starved_cases(campaign)
    if remedy == ALLOW_OWN_CASES:
        before = cases.count()
        update_campaign(campaign, by=by, allow_own_cases=True)
        return before - starved_cases(campaign).count()
    if remedy not in REMEDIES:
        raise Invalid(f"The remedies are {listed(REMEDY_NAMES)}.")
    if uid:
        items, cases = items.filter(uid=uid), cases.filter(item__uid=uid)
    if moved := REMEDIES[remedy](campaign, items, cases):
        with campaign.locked():
            record(by, "remedy applied", campaign.pk, remedy=remedy, items=moved)
    return moved
