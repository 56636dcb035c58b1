"""The address that links point to."""

from pathlib import Path

from django.conf import settings


def _note() -> Path:
    return settings.DEMUR_HOME / "address"


def remember_local_address(url: str) -> None:
    """Lets a command that runs beside the server print links with the right port."""
    _note().write_text(url)


def absolute_url(path: str) -> str:
    """Commands spell `path` out: `reverse` would load every view, which doubles their time."""
    if settings.DEMUR_URL:
        return settings.DEMUR_URL + path
    return (_note().read_text() if _note().exists() else "http://127.0.0.1:8000") + path
