from django.db import models
from django.utils import timezone


class Job(models.Model):
    """The truth about a piece of long work. The broker only carries its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)
    STOPPED = (State.FAILED, State.CANCELLED)

    function = models.CharField(max_length=200)
    # The id of what it works on, and how pages call it, if they list it.
    scope = models.BigIntegerField(null=True)
    title = models.CharField(max_length=100, default="")
    arguments = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    stage = models.CharField(max_length=100, default="Waiting for a worker")
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    error = models.TextField(default="")
    # What its function returned, as JSON, until whoever asked for it takes it.
    result = models.TextField(default="")
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "heartbeat"], name="job_by_state")]

    @property
    def unfinished(self) -> bool:
        return self.state in self.UNFINISHED
