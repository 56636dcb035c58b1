"""Exports for the page: a job writes the file, and it is offered only once it is whole."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotation.models import Membership
from demur.commands import replacing
from demur.db import write_transaction
from demur.errors import NotFound
from demur.home import private_folder
from demur.jobs.models import Job
from demur.jobs.running import create_job
from demur.jobs.starting import start
from demur.progress import Report
from exports.exporting import Order, begin_export
from exports.models import Download

KEPT = 5


def write_download(
    progress: Report, *, download_id: int, member_id: int, order: dict[str, Any]
) -> None:
    download, member = Download.objects.get(pk=download_id), Membership.objects.get(pk=member_id)
    shutil.rmtree(download.path, ignore_errors=True)  # what a killed worker left
    export = begin_export(member.campaign, Order(**order), by=member, progress=progress)
    with replacing(private_folder(download.path) / "file") as file:
        file.writelines(export.blocks())
    with write_transaction():
        Download.objects.filter(pk=download_id).update(name=export.name)


def order_download(member: Membership, order: Order) -> Download:
    """A small one is done when this returns."""
    campaign = member.campaign
    with campaign.locked():
        finished = campaign.downloads.exclude(job__state__in=Job.UNFINISHED).order_by("-pk")
        for old in finished[KEPT - 1 :]:
            old.delete()
        download = campaign.downloads.create(member=member)
        arguments = {"download_id": download.pk, "member_id": member.pk, "order": asdict(order)}
        download.job = create_job(write_download, None, "Exporting", **arguments)
        download.save()
    # Measuring an item takes a twentieth of the time that exporting it does.
    whole = campaign.items.count() * order.measures
    start(
        download.job, whole if order.item_ids is None else len(order.item_ids) + whole // 20, None
    )
    return Download.objects.select_related("job").get(pk=download.pk)


def finished_file(member: Membership, download_id: int) -> tuple[Path, str]:
    """Only for whoever ordered it, since only they are marked as having seen its gold."""
    download = member.downloads.filter(pk=download_id, job__state=Job.State.DONE).first()
    if download is None or not download.path.exists():  # a backup leaves these files out
        raise NotFound
    return download.path / "file", download.name
