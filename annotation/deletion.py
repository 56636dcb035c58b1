"""Deleting a campaign for good."""

import shutil

from django.db.models import Q, QuerySet

from annotation.importing.steps import folder_of
from annotation.models import Campaign, Item
from demur.accounts.models import User
from demur.audit.log import record
from demur.audit.models import AuditEvent
from demur.db import in_turns
from demur.errors import Invalid, quoted
from demur.jobs.models import Job
from demur.jobs.running import create_job
from demur.jobs.starting import start
from demur.progress import Report, counting


def _jobs_of(campaign: Campaign) -> QuerySet[Job]:
    """Checks, undoings and exports have no scope, and are known by what they work on."""
    batch_ids = list(campaign.imports.values_list("pk", flat=True))
    member_ids = list(campaign.members.values_list("pk", flat=True))
    return Job.objects.filter(
        Q(scope=campaign.pk)
        | Q(arguments__batch_id__in=batch_ids)
        | Q(arguments__member_id__in=member_ids)
    )


def run_deletion(progress: Report, *, campaign_id: int) -> None:
    campaign = Campaign.objects.filter(pk=campaign_id).first()
    if campaign is None:
        return
    item_ids = counting(list(campaign.items.values_list("pk", flat=True)), "Deleting", progress)
    in_turns(item_ids, campaign.locked, lambda chunk: Item.objects.filter(pk__in=chunk).delete())
    for batch in campaign.imports.all():
        shutil.rmtree(folder_of(batch), ignore_errors=True)
    with campaign.locked():
        AuditEvent.objects.filter(scope=campaign_id).delete()
        jobs = _jobs_of(campaign)
        campaign.delete()
        jobs.delete()


def delete_campaign(
    campaign: Campaign, *, name: str, by: User | None, watcher: Report | None = None
) -> None:
    if name.strip() != campaign.name:
        raise Invalid(f"To delete it, give its name exactly: {quoted(campaign.name, 120)}.")
    with campaign.locked():
        _jobs_of(campaign).filter(state__in=Job.UNFINISHED).update(state=Job.State.CANCELLED)
        Campaign.objects.filter(pk=campaign.pk).update(state=Campaign.State.ARCHIVED)
        record(by, "campaign deleted", name=campaign.name, slug=campaign.slug)
        job = create_job(run_deletion, None, "Deleting a campaign", campaign_id=campaign.pk)
    start(job, campaign.items.count(), watcher)
