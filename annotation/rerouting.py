"""Bringing items in line after a change of overlap, of policy, or of whose labels count."""

from collections.abc import Sequence

from annotation.models import Campaign, Item, Membership
from annotation.seats import recount_seats, release_leases
from annotation.signals import route_again
from demur.accounts.models import User
from demur.audit.log import record
from demur.db import execute, in_turns, placeholders
from demur.errors import Conflict
from demur.jobs.models import Job
from demur.jobs.running import create_job
from demur.jobs.starting import start
from demur.progress import Report, counting

TITLE = "Routing items again"


def refresh_items(campaign: Campaign, item_ids: Sequence[int]) -> None:
    """Under the campaign's lock."""
    execute(
        "UPDATE annotation_label SET counted = NOT counted"
        f" WHERE item_id IN ({placeholders(item_ids)}) AND annotation_label.current"
        " AND round <> 'check' AND counted ="
        " (SELECT excluded FROM annotation_membership member WHERE member.id = member_id)",
        item_ids,
    )
    route_again(campaign, item_ids)
    recount_seats(campaign, item_ids)


def reroute(progress: Report, *, campaign_id: int, member_id: int | None) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    items = Item.objects.filter(assignments__member=member_id) if member_id else campaign.items
    # In the queue's order, so that the seats which open are offered in that order too.
    item_ids = list(items.order_by("position").values_list("pk", flat=True))
    counted = counting(item_ids, "Routing", progress)
    in_turns(counted, campaign.locked, lambda chunk: refresh_items(campaign, chunk))


def plan_rerouting(campaign: Campaign, member: Membership | None = None) -> Job:
    """Call it in the transaction of the change, so that a crash cannot part the two."""
    if campaign.is_closed:
        raise Conflict("That could change the gold of a closed campaign. Reopen it first.")
    arguments = {"campaign_id": campaign.pk, "member_id": member and member.pk}
    return create_job(reroute, campaign.pk, TITLE, **arguments)


def is_half_routed(campaign: Campaign) -> bool:
    return Job.objects.filter(scope=campaign.pk, title=TITLE, state__in=Job.STOPPED).exists()


def set_excluded(
    member: Membership, excluded: bool, *, by: User | None, watcher: Report | None = None
) -> None:
    """Their labels are kept, and count for nothing until they are included again."""
    campaign = member.campaign
    with campaign.locked():
        member.refresh_from_db(fields=["excluded", "label_count"])
        if member.excluded == excluded:
            return
        member.excluded = excluded
        member.save(update_fields=["excluded"])
        release_leases(campaign, member.assignments.all())
        action = "labels excluded" if excluded else "labels included again"
        record(by, action, campaign.pk, member=member.name)
        job = plan_rerouting(campaign, member)
    # Their items lie scattered, and each costs as much as ten that lie together.
    start(job, min(10 * member.label_count, campaign.items.count()), watcher)
