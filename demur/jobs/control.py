"""What an administrator can see of jobs, and do to them."""

from datetime import datetime

from django.db.models import Q

from demur.accounts.models import User
from demur.audit.log import record
from demur.db import write_transaction
from demur.errors import Conflict, NotFound
from demur.jobs.models import Job
from demur.jobs.running import JobProgress, cancel, describe_job
from demur.jobs.worker import enqueue

LISTED = 100
RESET_BY_RETRY = ("state", "stage", "done", "total", "error", "heartbeat")


class JobEntry(JobProgress):
    id: int
    title: str
    attempts: int
    created_at: datetime


def list_jobs() -> list[JobEntry]:
    """Unfinished ones come first, so that an old one can still be cancelled."""
    jobs = Job.objects.defer("arguments", "result").alias(is_unfinished=Q(state__in=Job.UNFINISHED))
    return [
        {
            "id": job.pk,
            "title": job.title,
            "attempts": job.attempts,
            "created_at": job.created_at,
            **describe_job(job),
        }
        for job in jobs.order_by("-is_unfinished", "-pk")[:LISTED]
    ]


def control(job_id: int, action: str, *, by: User) -> None:
    """`cancel` stops a job after its current step; `retry` goes on from where it got to."""
    with write_transaction():
        job = Job.objects.filter(pk=job_id).first()
        if job is None or action not in ("cancel", "retry"):
            raise NotFound
        if job.state not in (Job.UNFINISHED if action == "cancel" else Job.STOPPED):
            raise Conflict(f"The job is {job.state}.")
        if action == "cancel":
            cancel(job.pk)
        else:
            new = Job()
            again = {name: getattr(new, name) for name in RESET_BY_RETRY}
            Job.objects.filter(pk=job.pk).update(**again)
            enqueue(job)
        record(by, f"job {action}", job=job.pk, title=job.title)
