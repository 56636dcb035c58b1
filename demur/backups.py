"""A backup is one SQLite file, whichever database it came from or goes to."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, transaction
from django.db.models import BinaryField, DateTimeField, JSONField, TextField
from django.db.models.functions import Cast

from demur.accounts.models import AccountLink
from demur.db import ExactJSONField, chunked, execute, insert_rows, snapshot, write_transaction
from demur.errors import Conflict, Invalid
from demur.progress import Report
from demur.schema import copy_sqlite, migrate

FILE = "file"
# Sessions and failed sign-ins are not worth keeping; Django makes the other two afresh.
LEFT_OUT = ("sessions", "axes", "auth", "contenttypes")


STORED_DIFFERENTLY = (BinaryField, DateTimeField, JSONField)


def _models() -> list[Any]:
    return [model for model in apps.get_models() if model._meta.app_label not in LEFT_OUT]


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    """Makes the SQLite file the database `FILE`."""
    described: Any = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    connections.settings[FILE] = connections.configure_settings(described)["default"]
    try:
        yield
    finally:
        connections[FILE].close()
        del connections[FILE], connections.settings[FILE]


def _copy_rows(source: str, target: str, progress: Report) -> None:
    """Inside a transaction on `target`, whose foreign keys are checked only at its end."""
    models, into = _models(), connections[target]
    for done, model in enumerate(models):
        fields = model._meta.concrete_fields
        columns = ", ".join(into.ops.quote_name(field.column) for field in fields)
        # JSON that is kept as text is copied as text.
        selected = [
            Cast(f.attname, TextField()) if isinstance(f, ExactJSONField) else f.attname
            for f in fields
        ]
        differing = [(n, f) for n, f in enumerate(fields) if isinstance(f, STORED_DIFFERENTLY)]
        rows = model.objects.using(source).order_by("pk").values_list(*selected)
        for chunk in chunked(map(list, rows.iterator(200)), 200):
            progress("Copying", done, len(models))
            for row, (place, field) in product(chunk, differing):
                row[place] = field.get_db_prep_save(row[place], into)
            insert_rows(model, columns, chunk, target)


def back_up(path: Path, progress: Report) -> None:
    path = path.resolve()
    if path.is_dir() or path == Path(str(connection.settings_dict["NAME"])).resolve():
        raise Invalid("Give the name of the file to write, which is not the database itself.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".demur-") as folder:
        partial = Path(folder, "partial")
        if connection.vendor == "sqlite":
            copy_sqlite(partial)
        else:
            with _opened(partial):
                migrate(FILE)
                with snapshot(), transaction.atomic(FILE):
                    _copy_rows("default", FILE, progress)
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)


def restore(path: Path, progress: Report) -> None:
    """Into an installation that holds nothing. A backup of an older version is migrated."""
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        copy = Path(shutil.copyfile(path, Path(folder, "backup")))
        with _opened(copy):
            try:
                tables = connections[FILE].introspection.table_names()
                with connections[FILE].cursor() as cursor:
                    is_sound = cursor.execute("PRAGMA quick_check").fetchone() == ("ok",)
            except DatabaseError:
                tables, is_sound = [], False
            if not is_sound or AccountLink._meta.db_table not in tables:
                raise Invalid(f"{path} is not a backup of Demur, or is damaged.")
            migrate(FILE)
            with write_transaction():
                AccountLink.objects.filter(user=None).delete()  # a first start's unused link
                if any(model.objects.exists() for model in _models()):
                    raise Conflict(
                        "This installation has data, and restoring would overwrite it."
                        " Use an empty DEMUR_HOME or database."
                    )
                _copy_rows(FILE, "default", progress)
                for sql in connection.ops.sequence_reset_sql(no_style(), _models()):
                    execute(sql)
