"""Claiming and running a job, in a worker or in the command that made it."""

import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypedDict

from django.db import Error, connection
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from demur.db import in_snapshot, write_transaction
from demur.errors import UserError
from demur.jobs.models import Job
from demur.json_text import to_json
from demur.logs import describe_error
from demur.progress import Report, unreported

PROGRESS_SECONDS = 0.5
HEARTBEAT_SECONDS = 3
PRESUMED_DEAD_AFTER = timedelta(seconds=20)
MOST_ATTEMPTS = 5
RESULTS_KEPT = timedelta(minutes=1)


class Cancelled(UserError):
    pass


class JobProgress(TypedDict):
    state: str
    stage: str
    done: int
    total: int
    error: str


def describe_job(job: Job) -> JobProgress:
    return {
        "state": job.state,
        "stage": job.stage,
        "done": job.done,
        "total": job.total,
        "error": job.error,
    }


def path_of(function: Callable[..., object]) -> str:
    return f"{function.__module__}.{function.__name__}"


def create_job(
    function: Callable[..., object], scope: int | None = None, title: str = "", /, **arguments: Any
) -> Job:
    """`function(progress, **arguments)` must be safe to run again after a crash."""
    return Job.objects.create(
        function=path_of(function), scope=scope, title=title, arguments=arguments
    )


def _update(
    job_id: int, states: tuple[str, ...], attempt: int | None = None, **changes: Any
) -> bool:
    """A runner names its attempt, so that it stands down once another has taken the job."""
    with write_transaction():
        job = Job.objects.filter(pk=job_id, state__in=states)
        job = job if attempt is None else job.filter(attempts=attempt)
        return bool(job.update(heartbeat=timezone.now(), **changes))


def claim(job_id: int) -> bool:
    """A message may be delivered twice; only one delivery wins this update."""
    return _update(job_id, (Job.State.QUEUED,), state=Job.State.RUNNING, attempts=F("attempts") + 1)


def cancel(job_id: int) -> None:
    _update(job_id, Job.UNFINISHED, state=Job.State.CANCELLED)


class _Heartbeat(threading.Thread):
    """Stores progress as it is reported, and beats by itself only through a slow step.

    A second writer that was always there would make bulk work slow down to make room for it.
    """

    def __init__(self, job: Job, watcher: Report) -> None:
        super().__init__(daemon=True)
        self.job, self.watcher = job, watcher
        self.progress: dict[str, Any] = {"stage": "Starting"}
        self.stored_at = time.monotonic()
        self.finished = threading.Event()
        self.is_wanted, self.thread_stores = True, False

    def _beat(self, every: float) -> None:
        if time.monotonic() - self.stored_at >= every:
            self.stored_at = time.monotonic()
            self.is_wanted = _update(
                self.job.pk, (*Job.UNFINISHED, Job.State.DONE), self.job.attempts, **self.progress
            )

    def report(self, stage: str, done: int, total: int) -> None:
        self.progress = {"stage": stage, "done": done, "total": total}
        self.watcher(stage, done, total)
        self.thread_stores = in_snapshot()  # a snapshot cannot write
        if not self.thread_stores:
            self._beat(PROGRESS_SECONDS)
        if not self.is_wanted:
            raise Cancelled("The job was cancelled.")

    def run(self) -> None:
        while not self.finished.wait(0.5):
            try:
                self._beat(PROGRESS_SECONDS if self.thread_stores else HEARTBEAT_SECONDS)
            except (Error, OSError):
                connection.close()  # the next beat connects again
        connection.close()


def run_claimed(job_id: int, watcher: Report = unreported) -> None:
    """Run the job and store how it ended. A failure is raised as well as stored."""
    job = Job.objects.get(pk=job_id)
    heartbeat = _Heartbeat(job, watcher)
    heartbeat.start()
    try:
        result = import_string(job.function)(heartbeat.report, **job.arguments)
    except BaseException as error:
        cause = str(error) if isinstance(error, UserError) else describe_error(error)
        stored = _update(job_id, Job.UNFINISHED, job.attempts, state=Job.State.FAILED, error=cause)
        if not stored and isinstance(error, FileNotFoundError):  # its files went with it
            raise Cancelled("The job was cancelled.") from error
        raise
    else:
        ending = {"state": Job.State.DONE, "result": "" if result is None else to_json(result)}
        _update(job_id, Job.UNFINISHED, job.attempts, **ending, **heartbeat.progress)
    finally:
        heartbeat.finished.set()
        heartbeat.join()


def run_here(job_id: int, watcher: Report) -> None:
    """Run a job without a worker, even one that failed or whose runner was killed just now."""
    taken = {"state": Job.State.RUNNING, "error": "", "attempts": F("attempts") + 1}
    _update(job_id, (*Job.UNFINISHED, Job.State.FAILED), None, **taken)
    run_claimed(job_id, watcher)


def drop_untaken_results() -> None:
    old = Job.objects.filter(state=Job.State.DONE, heartbeat__lt=timezone.now() - RESULTS_KEPT)
    if (untaken := old.exclude(result="")).exists():
        with write_transaction():
            untaken.delete()


def requeue_abandoned() -> list[int]:
    """Queue again the jobs whose runner died or whose message was lost, and return their ids."""
    silent = Job.objects.filter(
        state__in=Job.UNFINISHED, heartbeat__lt=timezone.now() - PRESUMED_DEAD_AFTER
    )
    if not silent.exists():
        return []
    with write_transaction():
        silent.filter(attempts__gte=MOST_ATTEMPTS).update(
            state=Job.State.FAILED, error=f"The job was interrupted {MOST_ATTEMPTS} times."
        )
        job_ids = list(silent.values_list("pk", flat=True))
        silent.filter(pk__in=job_ids).update(state=Job.State.QUEUED, heartbeat=timezone.now())
    return job_ids
