"""Bringing the database up to this version, without risk to what is in it."""

from collections.abc import Callable
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from demur.errors import Conflict
from demur.home import file_lock, private_folder


def copy_sqlite(target: Path) -> None:
    """Consistent while others write."""
    with connections["default"].cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(target)])


def _create_tables(executor: MigrationExecutor) -> None:
    """Straight from the models: replaying the migrations would take half of the first start."""
    executor.recorder.ensure_schema()
    with executor.connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
        for app, name in executor.loader.graph.nodes:
            executor.recorder.record_applied(app, name)


def migrate(alias: str, before_change: Callable[[], None] = lambda: None) -> None:
    executor = MigrationExecutor(connections[alias])
    applied = executor.loader.applied_migrations
    # Django's and other libraries' own migrations come and go with their versions.
    ours = {app for app, _ in applied} - {"auth", "contenttypes", "sessions", "axes"}
    if unknown := sorted(
        key for key in applied if key[0] in ours and key not in executor.loader.graph
    ):
        raise Conflict(
            f"This database is from a newer version of Demur (it has {'.'.join(unknown[-1])})."
            " Upgrade Demur; nothing was changed."
        )
    if not applied:
        _create_tables(executor)
    elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
        before_change()
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


def _keep_a_copy() -> None:
    if connections["default"].vendor == "sqlite":
        name = f"before-migration-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"
        copy_sqlite(private_folder(settings.DEMUR_HOME / "backups") / name)


def ensure_migrated() -> None:
    with file_lock(settings.DEMUR_HOME / "migrate.lock"):  # first commands may start together
        migrate("default", _keep_a_copy)
