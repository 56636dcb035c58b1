"""Saving, revising and skipping. The page, the API and workbooks all come through here."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from annotation.answers import Answer, valid_label
from annotation.holds import CAPPED, CLOSED, EXCLUDED, PAUSED, is_capped
from annotation.models import Assignment, Campaign, Item, Label, Membership
from annotation.seats import release_leases, take_seat
from annotation.signals import route_again
from demur.audit.log import record
from demur.db import execute, fetch, placeholders, sql_now
from demur.errors import Conflict, NotFound
from demur.json_text import to_json

State = Assignment.State

SEAT_GONE = "This item has passed to someone else, so your label was not saved."
SAW_VOTES = "You have been shown this item's votes, so you can no longer label it."
ADJUDICATED = "An adjudicator has taken this item, so its labels can no longer change."
STALE = "This item already has another label of yours, perhaps from another tab."


class Saved(NamedTuple):
    label_id: int
    created: bool


def own_assignment(member: Membership, assignment_id: int) -> Assignment:
    try:
        return Assignment.objects.select_related("item").get(
            pk=assignment_id, member=member, leased_at__isnull=False
        )
    except Assignment.DoesNotExist:
        raise NotFound from None


def why_closed(member: Membership, assignment: Assignment) -> str | None:
    """Why the member can no longer label or revise this item, if they cannot."""
    if member.campaign.is_closed or member.excluded:
        return (EXCLUDED if member.excluded else CLOSED).message
    if assignment.saw_votes:
        return SAW_VOTES
    if assignment.state == State.LABELLED:
        # A check must not stand out by being the one item that cannot be revised.
        return (
            None if assignment.is_check or assignment.item.state in Item.REVISABLE else ADJUDICATED
        )
    if not assignment.reservation_id and is_capped(member):
        return CAPPED.message
    if assignment.state == State.SKIPPED and member.campaign.state == Campaign.State.PAUSED:
        return PAUSED.message
    return None if assignment.state == State.LEASED or _has_room(member, assignment) else SEAT_GONE


def _has_room(member: Membership, assignment: Assignment) -> bool:
    if not assignment.is_check:
        return bool(assignment.item.open_seats)
    # A check has no seats, and must not stand out as the one skipped item that stays open.
    lease = timedelta(minutes=member.campaign.lease_minutes)
    return not assignment.finished_at or timezone.now() < assignment.finished_at + lease


def revisions_of(assignment: Assignment) -> list[Label]:
    """Newest first."""
    if assignment.state != State.LABELLED:
        return []
    labels = Label.objects.filter(item=assignment.item_id, member=assignment.member_id)
    return list(labels.order_by("-revision"))


def save_label(
    member: Membership, assignment_id: int, answer: Answer, *, revises: int | None = None
) -> Saved:
    """Safe to retry: the same answer again changes nothing."""
    campaign = member.campaign
    with campaign.locked():
        assignment = own_assignment(member, assignment_id)
        answer = valid_label(campaign, answer)
        earlier = revisions_of(assignment)
        current = earlier[0] if earlier else None
        is_retry = revises in (None, *(label.pk for label in earlier[:2]))
        if current and is_retry and Answer.of(current) == answer:
            return Saved(current.pk, created=False)
        if revises != (current.pk if current else None):
            raise Conflict(STALE if current else "There is no such label to revise.")
        if reason := why_closed(member, assignment):
            raise Conflict(reason)
        if current:
            Label.objects.filter(pk=current.pk).update(current=False, counted=False)
            record(member.user, "label revised", campaign.pk, item=assignment.item.uid)
        else:
            _fill_seat(assignment)
        label_id = _insert(member, assignment, answer, current)
        if not assignment.is_check:
            route_again(campaign, [assignment.item_id])
    return Saved(label_id, created=True)


def _fill_seat(assignment: Assignment) -> None:
    # Late, or back after a skip, while a seat is still open.
    if assignment.state != State.LEASED and not assignment.is_check:
        take_seat(assignment.item_id)
    execute(
        "UPDATE annotation_assignment SET state = 'labelled',"
        " finished_at = COALESCE(finished_at, %s) WHERE id = %s",
        [sql_now(), assignment.pk],
    )
    execute(
        "UPDATE annotation_membership SET label_count = label_count + 1 WHERE id = %s",
        [assignment.member_id],
    )


def _round(assignment: Assignment) -> str:
    if assignment.is_check:
        return "check"
    return "tie_break" if assignment.item.state == Item.State.TIE_BREAK else "first"


def _insert(
    member: Membership, assignment: Assignment, answer: Answer, revised: Label | None
) -> int:
    if revised:
        history = (
            revised.revision + 1,
            revised.round,
            member.campaign.guideline_version,
            revised.seconds,
        )
    else:
        began = None if assignment.reservation_id else assignment.leased_at
        seconds = (timezone.now() - began).total_seconds() if began else None
        version = assignment.guideline_version or member.campaign.guideline_version
        history = (1, _round(assignment), version, seconds)
    keys = (member.campaign_id, assignment.item_id, member.pk)
    values = [*keys, *answer[:-1], to_json(answer.answers), *history, sql_now()]
    # Read here, under the lock: an exclusion may have come since the request began.
    counted = "%s AND NOT (SELECT excluded FROM annotation_membership WHERE id = %s)"
    [(label_id,)] = fetch(
        "INSERT INTO annotation_label (campaign_id, item_id, member_id, outcome, controversial,"
        " contested, rationale, answers, revision, round, guideline_version, seconds, created_at,"
        f" counted) VALUES ({placeholders(values)}, {counted}) RETURNING id",
        [*values, not assignment.is_check, member.pk],
    )
    return label_id


def skip(member: Membership, assignment_id: int) -> None:
    """No vote is cast, the seat goes to someone else, and nothing is held against anyone."""
    campaign = member.campaign
    with campaign.locked():
        assignment = own_assignment(member, assignment_id)
        if assignment.state == State.LABELLED:
            raise Conflict("You have labelled this item already.")
        if assignment.state in (State.LEASED, State.RELEASED):
            this = Assignment.objects.filter(pk=assignment.pk)
            release_leases(campaign, this)
            this.update(state=State.SKIPPED, finished_at=timezone.now())
