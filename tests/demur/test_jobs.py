from datetime import timedelta

import pytest
from django.utils import timezone

from demur.errors import Invalid
from demur.jobs import running
from demur.jobs.models import Job

pytestmark = pytest.mark.django_db


def counts(progress, *, to):
    for done in range(to + 1):
        progress("Counting", done, to)


def refuses(progress):
    raise Invalid("Row 3 is wrong.")


def crashes(progress):
    raise KeyError("a confidential response")


def loses_its_file(progress):
    progress("Reading", 0, 1)
    raise FileNotFoundError


def silence(job, **values):
    Job.objects.filter(pk=job.pk).update(heartbeat=timezone.now() - timedelta(minutes=1), **values)


def test_a_job_is_claimed_once_and_keeps_its_progress():
    job = running.create_job(counts, to=3)
    assert [running.claim(job.pk), running.claim(job.pk)] == [True, False]
    running.run_claimed(job.pk)
    job.refresh_from_db()
    assert (job.state, job.stage, job.done, job.total) == ("done", "Counting", 3, 3)


@pytest.mark.parametrize(("work", "cause"), [(refuses, "Row 3 is wrong."), (crashes, "KeyError")])
def test_a_failure_is_stored_without_what_a_crash_may_quote(work, cause):
    job = running.create_job(work)
    with pytest.raises((Invalid, KeyError)):
        running.run_here(job.pk, lambda *_: None)
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", cause)


def test_a_cancelled_job_stops_at_its_next_report(monkeypatch):
    monkeypatch.setattr(running, "PROGRESS_SECONDS", 0)
    job, seen = running.create_job(counts, to=100), []
    with pytest.raises(running.Cancelled):
        running.run_here(job.pk, lambda _, done, __: (seen.append(done), running.cancel(job.pk)))
    job.refresh_from_db()
    assert (seen, job.state) == ([0], "cancelled")


def test_a_lost_file_is_no_failure_once_the_job_is_cancelled():
    wanted, unwanted = (running.create_job(loses_its_file) for _ in range(2))
    with pytest.raises(FileNotFoundError):
        running.run_here(wanted.pk, lambda *_: None)
    with pytest.raises(running.Cancelled):
        running.run_here(unwanted.pk, lambda *_: running.cancel(unwanted.pk))


def test_only_a_silent_job_is_queued_again_and_not_for_ever():
    alive, dead, hopeless = (running.create_job(counts, to=1) for _ in range(3))
    running.claim(alive.pk)
    silence(dead, state="running")
    silence(hopeless, state="running", attempts=running.MOST_ATTEMPTS)
    assert running.requeue_abandoned() == [dead.pk]
    states = Job.objects.order_by("pk").values_list("state", flat=True)
    assert list(states) == ["running", "queued", "failed"]


def is_taken_over(progress):
    job = Job.objects.get()
    Job.objects.update(state=Job.State.QUEUED)
    running.claim(job.pk)
    progress("Counting", 1, 2)


def test_a_runner_stands_down_once_another_has_taken_its_job(monkeypatch):
    monkeypatch.setattr(running, "PROGRESS_SECONDS", 0)
    job = running.create_job(is_taken_over)
    running.claim(job.pk)
    with pytest.raises(running.Cancelled):
        running.run_claimed(job.pk)
    job.refresh_from_db()
    assert (job.state, job.attempts, job.done) == ("running", 2, 0)
