import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from annotation.models import Campaign, ImportBatch, Item, Membership
from annotation.models.items import new_folder_name
from demur.db import ExactJSONField
from demur.jobs.models import Job


class Release(models.Model):
    """Gold as it stood at one moment. Never changed once it has a number."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="releases")
    # Null while its blocks are being stored.
    number = models.PositiveIntegerField(null=True)
    checksum = models.CharField(max_length=64)
    facts = ExactJSONField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "number"], name="one_a_number")]


class ReleaseBlock(models.Model):
    """Whole lines of the release's JSON Lines, compressed. Their order is that of their ids."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="blocks")
    data = models.BinaryField()


class Download(models.Model):
    """A file that a job writes for someone to fetch. It is offered only once the job is done."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="downloads")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="downloads")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    folder = models.CharField(max_length=16, default=new_folder_name)
    name = models.CharField(max_length=200, default="")

    @property
    def path(self) -> Path:
        return settings.DEMUR_HOME / "exports" / self.folder


@receiver(post_delete, sender=Download)
def _remove_file(instance: Download, **_: Any) -> None:
    shutil.rmtree(instance.path, ignore_errors=True)


class Judge(models.Model):
    class Level(models.TextChoices):
        OUTCOME = "outcome", "Exact outcomes"
        REFUSAL = "refusal", "Refused or not"
        UNSAFE = "unsafe", "Unsafe or not"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="judges")
    name = models.CharField(max_length=150)
    # Empty until a manager maps its values; till then the values themselves suggest it.
    level = models.CharField(max_length=10, choices=Level, default="")
    mapping = ExactJSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "name"], name="one_judge_a_name")
        ]


class Verdict(models.Model):
    """Never overwritten: a run that contradicts a version is stored as the next one."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="verdicts", db_index=False)
    version = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="verdicts")
    batch = models.ForeignKey(ImportBatch, models.RESTRICT, related_name="+")
    raw = ExactJSONField()
    # The answer found in the raw output, folded; empty if there was none.
    value = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                # A blank stays beside the verdict that fills it, so that an undo brings it back.
                fields=["judge", "version", "item", "value"],
                name="one_verdict_a_version",
            )
        ]
        indexes = [models.Index(fields=["judge", "value", "version"], name="verdict_counts")]
