"""Starting work whose size is known: small work is done at once, and large work by a worker."""

from django.db.models import QuerySet

from demur.jobs.models import Job
from demur.jobs.running import run_here
from demur.progress import Report, unreported

# As many items as take about a second.
SMALL = 3000


def start_later(job: Job) -> None:
    from demur.jobs.worker import enqueue  # noqa: PLC0415 (Celery is slow to import)

    enqueue(job)


def start(job: Job, size: int, watcher: Report | None) -> None:
    """Call it after the job's transaction. A command has a `watcher`, and needs no worker."""
    if watcher or size <= SMALL:
        run_here(job.pk, watcher or unreported)
    else:
        start_later(job)


def unfinished_jobs(scope: int) -> QuerySet[Job]:
    return Job.objects.filter(scope=scope, state__in=Job.UNFINISHED).order_by("pk")
