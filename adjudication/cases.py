"""The queue of cases: who may take one, and opening one by hand."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull
from django.utils import timezone

from adjudication.models import Case, Review
from adjudication.routing import dispute
from adjudication.settling import load_ballots
from annotation.answers import tidy_rationale
from annotation.holds import DONE, WAITING, Idle, hold_on_anyone
from annotation.models import Campaign, Item, Label, Membership, OptOut, Role
from annotation.queue import COUNTED_AHEAD, lease_end
from annotation.seats import set_state
from demur.audit.log import record
from demur.errors import Conflict, Invalid, NotFound, quoted
from demur.text import checked, person_name

WAITS_FOR_ADDRESSEE = timedelta(days=2)
SETTLED = (Item.State.AGREED, Item.State.DECIDED, Item.State.DISCARDED)
PASSED_ON = "This case has been decided, or has passed to someone else."


def open_cases(campaign: Campaign) -> QuerySet[Case]:
    return Case.objects.filter(campaign=campaign, closed_at=None)


def barred(campaign: Campaign, member: Any, outer: Callable[[str], Any] = OuterRef) -> Q:
    """The member has passed the case, opted out of its category, or labelled its item.

    `outer` refers to a field of the case, from inside a subquery.
    """
    rule = Q(Exists(Review.objects.filter(member=member, case=outer("pk"), passed=True)))
    if OptOut.objects.filter(member__campaign=campaign).exists():  # or the items need no join
        rule |= Q(Exists(OptOut.objects.filter(member=member, category=outer("item__category"))))
    if not campaign.allow_own_cases:
        own = Label.objects.filter(member=member, item=outer("item"))
        # For an EXISTS here, PostgreSQL would read every label first.
        rule |= Q(IsNull(Subquery(own.values("item")[:1]), False))
    return rule


def cases_for(member: Membership) -> QuerySet[Case]:
    return open_cases(member.campaign).exclude(barred(member.campaign, member))


def cases_left(member: Membership) -> int | None:
    """None when they are too many to count after every decision."""
    left = cases_for(member)[:COUNTED_AHEAD].count()
    return left if left < COUNTED_AHEAD else None


def case_on_offer(member: Membership, *, by_program: bool = False) -> Case | Idle:
    """The same case until it is decided or passed; then any passed to them; then by priority."""
    if hold := hold_on_anyone(member, by_program=by_program):
        return hold
    adjudicators = member.campaign.members.filter(Membership.holding(Role.ADJUDICATOR))
    taken = Q(holder__in=adjudicators) | Q(addressee__in=adjudicators)
    allowed = cases_for(member).order_by("-priority", "pk")
    case = allowed.filter(holder=member).first() or allowed.filter(addressee=member).first()
    case = case or allowed.exclude(taken & Q(expires_at__gt=timezone.now())).first()
    return case or (WAITING if allowed.exists() else DONE)


def next_case(member: Membership, *, by_program: bool = False) -> Case | Idle:
    """Claim the case on offer. From then on its labels cannot be revised."""
    campaign = member.campaign
    with campaign.locked():
        case = case_on_offer(member, by_program=by_program)
        if isinstance(case, Idle):
            return case
        Case.objects.filter(holder=member).update(holder=None)
        case.holder, case.addressee, case.expires_at = member, None, lease_end(campaign)
        case.save(update_fields=["holder", "addressee", "expires_at"])
        set_state([case.item_id], Item.State.IN_REVIEW)
    return case


def case_in(campaign: Campaign, case_id: int | None) -> Case:
    case = campaign.cases.filter(pk=case_id or 0).first()
    if case is None:
        raise NotFound
    return case


def require_holder(member: Membership, case: Case) -> None:
    """A lease that has run out is still good, until someone else takes the case."""
    member.campaign.require_not_closed()
    if not cases_for(member).filter(pk=case.pk, holder=member).exists():
        raise Conflict(PASSED_ON)


def colleagues_for(member: Membership, case: Case) -> QuerySet[Membership]:
    """The other adjudicators who may take the case."""
    fields = {"pk": case.pk, "item": case.item_id, "item__category": case.item.category}
    others = member.campaign.members.filter(Membership.holding(Role.ADJUDICATOR)).exclude(
        pk=member.pk
    )
    return others.exclude(barred(member.campaign, OuterRef("pk"), fields.get)).order_by("name")


def comment_on(member: Membership, case: Case, text: str) -> None:
    if not (text := tidy_rationale(text, "The comment")):
        raise Invalid("A comment needs some text.")
    with member.campaign.locked():
        require_holder(member, case)
        case.comments.get_or_create(member=member, text=text)


def pass_case(member: Membership, case: Case, *, to: str = "", comment: str = "") -> None:
    """To anyone, or to the adjudicator named, for whom it then waits a while."""
    with member.campaign.locked():
        if case.reviews.filter(member=member, passed=True).exists():
            return
        require_holder(member, case)
        addressee = (
            colleagues_for(member, case)
            .filter(name=person_name(checked(to, "The name", 200)))
            .first()
        )
        if to and addressee is None:
            raise Invalid(f"{quoted(to)} is no adjudicator who may take this case.")
        if comment.strip():
            comment_on(member, case, comment)
        case.reviews.update_or_create(member=member, defaults={"passed": True})
        until = timezone.now() + WAITS_FOR_ADDRESSEE
        Case.objects.filter(pk=case.pk).update(holder=None, addressee=addressee, expires_at=until)
        record(member.user, "case passed", member.campaign_id, item=case.item.uid, to=to)


def open_by_hand(campaign: Campaign, item_ids: Sequence[int], reason: str, note: str = "") -> None:
    """Under the campaign's lock, for items that are not in adjudication."""
    Case.objects.filter(item__in=item_ids, closed_at=None).delete()  # a spot check, never claimed
    Case.objects.bulk_create(
        Case(
            campaign=campaign,
            item_id=item_id,
            reason=reason,
            note=note,
            priority=dispute(ballot.votes, campaign.taxonomy.severe).priority,
        )
        for item_id, ballot in load_ballots(item_ids).items()
    )
    set_state(item_ids, Item.State.IN_REVIEW)
