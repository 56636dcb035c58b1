"""The data folder, and the secret that is generated into it."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from django.core.files import locks


def data_folder() -> Path:
    chosen = os.environ.get("DEMUR_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("demur")


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


@contextmanager
def file_lock(path: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Exclude other threads and processes. The system frees the lock if its holder is killed."""
    with path.open("ab", buffering=0) as handle:
        if not locks.lock(handle, locks.LOCK_EX | locks.LOCK_NB):
            on_wait()
            locks.lock(handle, locks.LOCK_EX)
        try:
            yield
        finally:
            locks.unlock(handle)


def secret_key(home: Path) -> str:
    path = home / "secret.key"
    path.touch(mode=0o600)
    with file_lock(home / "secret.lock"):  # two first commands must agree on one key
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
