"""What a manager does with an import: upload, check again, confirm, undo."""

import shutil
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict

from django.core.files.move import file_move_safe
from django.core.files.uploadedfile import UploadedFile

from annotation.importing.analysis import source_of
from annotation.importing.options import Options
from annotation.importing.report import ImportReport
from annotation.importing.steps import begin_step, folder_of, forget, job_of
from annotation.importing.undoing import count_worked_on
from annotation.models import Campaign, ImportBatch
from demur.accounts.models import User
from demur.audit.log import record
from demur.db import write_transaction
from demur.errors import Conflict, Invalid, NotFound
from demur.home import private_folder
from demur.jobs.models import Job
from demur.jobs.running import JobProgress, cancel, describe_job, run_here
from demur.jobs.starting import start_later
from demur.progress import Report
from demur.tables.limits import check_file_size
from demur.text import counted
from demur.web import stored_path

Step = ImportBatch.Step

# An import's state, from its latest step: (while the job runs, once it is done).
STATES = {
    "check": ("checking", "checked"),
    "write": ("importing", "imported"),
    "undo": ("undoing", "undone"),
}


class ImportEntry(TypedDict):
    id: int
    files: list[str]
    created_at: datetime
    state: str
    job: JobProgress
    options: dict[str, Any]
    report: ImportReport | None


def state_of(batch: ImportBatch) -> str:
    job = job_of(batch)
    if job.unfinished or job.state == Job.State.DONE:
        return STATES[batch.step][not job.unfinished]
    return "failed"


def describe_import(batch: ImportBatch) -> ImportEntry:
    return {
        "id": batch.pk,
        "files": [source["name"] for source in batch.files],
        "created_at": batch.created_at,
        "state": state_of(batch),
        "job": describe_job(job_of(batch)),
        "options": batch.options,
        "report": batch.report,
    }


def list_imports(campaign: Campaign) -> list[ImportEntry]:
    return [
        describe_import(each) for each in campaign.imports.select_related("job").order_by("-id")
    ]


def import_with_id(campaign: Campaign, import_id: int) -> ImportBatch:
    batch = campaign.imports.select_related("job").filter(pk=import_id).first()
    if batch is None:
        raise NotFound(f"This campaign has no import {import_id}.")
    return batch


def problems_file(batch: ImportBatch) -> Path:
    path = folder_of(batch) / "problems.csv"
    if not (batch.report and batch.report["problem_count"] and path.exists()):
        raise NotFound("This import has no problems to download.")
    return path


def upload(
    campaign: Campaign, files: list[UploadedFile], options: Options, *, by: User, write: bool
) -> ImportBatch:
    if not files:
        raise Invalid("Choose a file to import.")
    options.check(campaign.taxonomy)
    for file in files:
        check_file_size(file.size or 0)
    batch = ImportBatch(campaign=campaign, created_by=by, files=[], options=options.to_json())
    for number, file in enumerate(files):
        path = private_folder(folder_of(batch)) / str(number)  # never a name that the sender chose
        file_move_safe(str(stored_path(file)), str(path))
        name = file.name or "upload"
        if any(source["name"] == name for source in batch.files):
            name = f"{Path(name).stem} ({number + 1}){Path(name).suffix}"
        batch.files.append(source_of(path, name))
    with write_transaction():
        batch.save()
        start_later(begin_step(batch, Step.WRITE if write else Step.CHECK))
    return batch


def _require_state(batch: ImportBatch, *states: str) -> None:
    batch.refresh_from_db()
    if state_of(batch) not in states:
        raise Conflict(f"That cannot be done while the import is {state_of(batch)}.")


def resubmit(batch: ImportBatch, options: Options | None = None, *, write: bool) -> None:
    """Check the files again, or import them, with other options or with the same."""
    if options:
        options.check(batch.campaign.taxonomy)
    with batch.campaign.locked():
        _require_state(batch, "checking", "checked", "failed")
        if not all(Path(source["path"]).exists() for source in batch.files):
            raise Conflict("The files of this import are no longer kept. Upload them again.")
        if batch.has_written and (not write or (options and options.to_json() != batch.options)):
            raise Conflict("Part of this import is written. Resume it as it is, or undo it.")
        cancel(job_of(batch).pk)
        if options:
            if not options.reads_like(Options.from_json(batch.options)):
                batch.survey = None
            batch.options = options.to_json()
        start_later(begin_step(batch, Step.WRITE if write else Step.CHECK))


def undo(batch: ImportBatch, *, by: User | None, watcher: Report | None = None) -> bool:
    """Take back what it wrote, or forget it if it wrote nothing. Says whether it still exists.

    With a `watcher` the work is done here and now, and not by a worker.
    """
    if batch.has_written:
        batch.campaign.require_not_closed()
    if batch.has_written and (busy := count_worked_on(batch)):
        raise Conflict(
            f"It cannot be undone: people have worked on {counted(busy, 'item')} of it,"
            " or hold them in a workbook."
        )
    with batch.campaign.locked():
        _require_state(batch, "checking", "checked", "failed", "imported")
        if not batch.has_written:
            cancel(job_of(batch).pk)
            forget(batch)
            return False
        names = ", ".join(source["name"] for source in batch.files)
        record(by, "import undone", batch.campaign_id, files=names)
        job = begin_step(batch, Step.UNDO)
        if watcher is None:
            start_later(job)
    if watcher:
        run_here(job.pk, watcher)
    shutil.rmtree(folder_of(batch), ignore_errors=True)
    batch.refresh_from_db()
    return True
