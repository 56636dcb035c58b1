"""Statistics for a page: at once in most campaigns, and by a job in a very large one.

A job's result is shown once, with its time, and then dropped. So is one that nobody takes.
"""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.apps import apps
from django.db.models import Model, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.models import Campaign, Membership
from demur.db import write_transaction
from demur.errors import Invalid
from demur.jobs.models import Job
from demur.jobs.running import RESULTS_KEPT, create_job, path_of
from demur.jobs.starting import start_later
from demur.progress import Report

# As many items as are measured in about two seconds.
LARGE = 150_000


def is_large(campaign: Campaign) -> bool:
    return campaign.items.all()[LARGE:].exists()


def change_since(campaign: Campaign, began: datetime) -> str | None:
    """The title of any bulk work that a measurement may have caught half done."""
    overlapping = Q(state__in=Job.UNFINISHED) | Q(heartbeat__gte=began)
    jobs = Job.objects.filter(overlapping, scope=campaign.pk)
    return jobs.values_list("title", flat=True).first()


def run_measure(progress: Report, *, member_id: int, call: list[Any]) -> Any:
    function, model, pk, arguments = call
    progress("Measuring", 0, 0)
    return import_string(function)(apps.get_model(model).objects.get(pk=pk), **arguments)


def measurements() -> QuerySet[Job]:
    return Job.objects.filter(function=path_of(run_measure))


def job_for(
    member: Membership, function: Callable[..., Any], subject: Model, arguments: dict[str, Any]
) -> Job:
    """The member's job for `function(subject, **arguments)`, which is started if there is none."""
    call = [path_of(function), subject._meta.label, subject.pk, arguments]
    with write_transaction():
        theirs = measurements().filter(arguments__member_id=member.pk)
        theirs.filter(state__in=Job.STOPPED, heartbeat__lt=timezone.now() - RESULTS_KEPT).delete()
        job = next((each for each in theirs if each.arguments["call"] == call), None)
        if job is None:
            job = create_job(run_measure, None, "Measuring", member_id=member.pk, call=call)
            start_later(job)
    return job


def drop_measurements(member: Membership) -> None:
    """They are about to change something, and will want to see its effect."""
    if (theirs := measurements().filter(arguments__member_id=member.pk)).exists():
        with write_transaction():
            theirs.delete()


def take_result(job: Job) -> Any:
    """Of a job that has ended."""
    with write_transaction():
        Job.objects.filter(pk=job.pk).delete()
    if job.state != Job.State.DONE:
        raise Invalid(job.error or "An administrator cancelled the measuring.")
    return json.loads(job.result)
