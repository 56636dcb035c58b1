"""The Celery side of jobs: handing an id to the broker, and the worker that takes it."""

import logging
import threading
import time
import warnings

from celery import Celery
from django.conf import settings
from django.db import Error, close_old_connections, transaction
from kombu.exceptions import KombuError

from demur.errors import UserError
from demur.home import private_folder
from demur.jobs.models import Job
from demur.jobs.running import claim, drop_untaken_results, requeue_abandoned, run_claimed
from demur.logs import describe_error

SWEEP_SECONDS = 3

logger = logging.getLogger(__name__)

app = Celery("demur", broker=settings.DEMUR_BROKER_URL, fixups=[])
app.conf.update(
    task_default_queue="demur",
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"max_retries": 0, "socket_connect_timeout": 3},
)
if settings.DEMUR_BROKER_URL.startswith("filesystem:"):
    _folder = str(private_folder(settings.DEMUR_HOME / "broker"))
    app.conf.broker_transport_options = {
        **dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), _folder),
        "polling_interval": 0.025,
    }


@app.task(name="demur.run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    try:
        if claim(job_id):
            logger.info("Job %s started", job_id)
            run_claimed(job_id)
            logger.info("Job %s done", job_id)
    except UserError:  # its cause is stored on the job, and may quote a file
        logger.info("Job %s was refused or cancelled", job_id)
    except Exception:  # not left to Celery, which would log the error's text
        logger.exception("Job %s failed", job_id)


def _send(job_id: int) -> None:
    try:
        run_job.delay(job_id)
    except (KombuError, OSError) as error:
        logger.warning("Job %s waits for the broker: %s", job_id, type(error).__name__)


def enqueue(job: Job) -> None:
    transaction.on_commit(lambda: _send(job.pk))


def _sweep_forever() -> None:
    while True:
        close_old_connections()
        try:
            for job_id in requeue_abandoned():
                _send(job_id)
            drop_untaken_results()
        except (Error, OSError) as error:
            logger.warning("Cannot look for abandoned jobs: %s", describe_error(error))
        time.sleep(SWEEP_SECONDS)


def run_worker() -> None:
    # Its advice names a Celery option that `demur` does not have; messages are JSON, never code.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    threading.Thread(target=_sweep_forever, daemon=True).start()
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", "--concurrency=3", "--loglevel=WARNING"),
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )
