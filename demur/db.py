"""Transactions and bulk statements that behave alike on SQLite and PostgreSQL."""

import json
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, groupby, islice
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.db import connection, connections, models, transaction
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from django.utils import timezone

from demur.home import file_lock
from demur.json_text import to_json

T = TypeVar("T")
ROWS_A_STATEMENT = 50


class _ThisThread(threading.local):
    in_snapshot = False
    # When it last had to wait for another writer.
    waited_at = -math.inf


_this_thread = _ThisThread()


def _note_wait() -> None:
    _this_thread.waited_at = time.monotonic()


@contextmanager
def write_transaction() -> Iterator[None]:
    """A transaction that will write.

    SQLite's busy timeout polls, so a steady writer starves the others for seconds. A file
    lock wakes the next writer at once, whichever process it is in.
    """
    waits_its_turn = connection.vendor == "sqlite" and not connection.in_atomic_block
    turn = (
        file_lock(settings.DEMUR_HOME / "write.lock", _note_wait)
        if waits_its_turn
        else nullcontext()
    )
    with turn, transaction.atomic():
        yield


def locked_row(sql: str, params: Any) -> Any:
    """The one row that `sql` selects, locked until the write transaction ends."""
    if connection.vendor == "sqlite":  # it has only one writer anyway
        return fetch(sql, params)[0]
    if free := fetch(f"{sql} FOR NO KEY UPDATE SKIP LOCKED", params):
        return free[0]
    _note_wait()
    return fetch(f"{sql} FOR NO KEY UPDATE", params)[0]


def in_snapshot() -> bool:
    return _this_thread.in_snapshot


@contextmanager
def _read_transaction() -> Iterator[None]:
    if connection.vendor == "sqlite":
        execute("BEGIN DEFERRED")  # atomic() would begin IMMEDIATE, and take the write lock
        try:
            yield
        finally:
            execute("ROLLBACK")
    else:
        with transaction.atomic():
            execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


@contextmanager
def snapshot() -> Iterator[None]:
    """Several reads that see one moment, and block no writer."""
    if in_snapshot() or connection.in_atomic_block:
        yield
        return
    _this_thread.in_snapshot = True
    try:
        with _read_transaction():
            yield
    finally:
        _this_thread.in_snapshot = False


def execute(sql: str, params: Any = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def execute_many(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


def fetch(sql: str, params: Any = None) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def fetch_columns(selected: Sequence[str], source: str, params: Any) -> Iterator[list[Any]]:
    """The values of each expression, with the rows in one order throughout.

    Each comes as one JSON array, which is read three times faster than rows, and lets other
    threads run while the database works.
    """
    gather = "json_group_array({})" if connection.vendor == "sqlite" else "json_agg({})::text"
    [arrays] = fetch(f"SELECT {', '.join(map(gather.format, selected))} {source}", params)
    return (msgspec.json.decode(array or "[]") for array in arrays)


def placeholders(values: Sequence[object]) -> str:
    return ", ".join(["%s"] * len(values)) or "NULL"  # IN () is no SQL


def sql_now() -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now())


def insert_rows(
    model: type[models.Model], columns: str, rows: Sequence[Sequence[Any]], alias: str = "default"
) -> None:
    """Insert values that are ready for the database, several times faster than `bulk_create`."""
    if not rows:
        return
    target, database = f"{model._meta.db_table} ({columns})", connections[alias]
    with database.cursor() as cursor, database.wrap_database_errors:
        if database.vendor == "postgresql" and len(rows) > 1:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        # Many rows to a statement: SQLite updates its table of sequences after each one.
        one_row = f"({placeholders(rows[0])})"
        for size, group in groupby(chunked(rows, ROWS_A_STATEMENT), len):
            sql = f"INSERT INTO {target} VALUES {', '.join([one_row] * size)}"
            cursor.executemany(sql, [list(chain.from_iterable(chunk)) for chunk in group])


@receiver(connection_created)
def _without_jit(connection: Any, **_: Any) -> None:
    """PostgreSQL would spend longer compiling these queries than running them."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")


def refresh_statistics(*tables: Any) -> None:
    """Until autovacuum gets to them, PostgreSQL would plan for tables as small as they were."""
    if connection.vendor == "postgresql":
        execute(f"ANALYZE {', '.join(table._meta.db_table for table in tables)}")


def chunked(values: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


def in_turns(
    values: Iterable[T],
    lock: Callable[[], AbstractContextManager[object]],
    write: Callable[[list[T]], object],
) -> None:
    """Write in short transactions, and in shorter ones with pauses while others write too."""
    remaining = iter(values)
    size = 100
    while chunk := list(islice(remaining, size)):
        with lock():
            began = time.monotonic()
            write(chunk)
        ended = time.monotonic()
        took, is_shared = max(ended - began, 1e-4), ended - _this_thread.waited_at < 10
        # Shared, it holds the lock a third of the time, so that most labels find it free.
        budget, pause = (0.008, min(2 * took, 0.05)) if is_shared else (0.1, 0.001)
        size = max(20, min(2000, 2 * size, int(size * budget / took)))
        if not connection.in_atomic_block:
            time.sleep(pause)


class ExactJSONField(models.Field):
    """JSON kept as text. PostgreSQL's jsonb would refuse NUL and reorder keys."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else to_json(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)
