"""Bytes to text."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import chardet

from demur.errors import quoted
from demur.tables import limits
from demur.tables.table import FileError

# These are spelled in plain ASCII, so a prompt that quotes one would be taken for it.
_ASCII_LOOKALIKES = ("utf-7", "hz", "iso-2022-jp", "iso-2022-kr")
_BLOCK, _WINDOW = 1 << 16, 1 << 24


def detect_encoding(data: bytes) -> str:
    found = chardet.detect(
        data,
        max_bytes=len(data) or 1,
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_ASCII_LOOKALIKES,
    )
    return found["encoding"] or "utf-8"  # it names none for text that is rich in control codes


def telling_bytes(path: Path) -> bytes:
    """The file without the long run of ASCII that may come before its first accent.

    chardet copies what it is given, so it cannot be given gigabytes.
    """
    with path.open("rb") as file:
        opening = file.read(_BLOCK)
        if not opening.isascii():
            return opening + file.read(_WINDOW)
        block = next(
            (each for each in iter(lambda: file.read(_BLOCK), b"") if not each.isascii()), b""
        )
        return opening + block + file.read(_WINDOW)


@contextmanager
def _decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise FileError(
            f"it is not {encoding} text, nor another format that Demur reads."
            " If it is text, name its encoding"
        ) from error


def decode(data: bytes) -> str:
    encoding = detect_encoding(data)
    with _decoding(encoding):
        return data.decode(encoding)


def check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), codecs.lookup(name).name)
    except (LookupError, ValueError):
        raise FileError(f"{quoted(name)} is not a text encoding. Try utf-8 or cp1252") from None


@dataclass
class TextFile:
    path: Path
    encoding: str
    share_read: float = 0.0

    @contextmanager
    def _open(self) -> Iterator[io.TextIOWrapper]:
        with (
            _decoding(self.encoding),
            self.path.open(buffering=_BLOCK, encoding=self.encoding, newline="") as text,
        ):
            if text.read(1) != "\ufeff":  # a codec that was named by hand leaves the mark in
                text.seek(0)
            yield text

    def read(self, characters: int = -1) -> str:
        with self._open() as text:
            return text.read(characters)

    def lines(self) -> Iterator[str]:
        """Split at CR, LF and CRLF only, and with their ends kept."""
        size, number = self.path.stat().st_size, 0
        with self._open() as text:
            while line := text.readline(limits.ROW_CHARACTERS + 1):
                number += 1
                if len(line) > limits.ROW_CHARACTERS:
                    raise FileError(
                        f"line {number} is longer than {limits.ROW_CHARACTERS:,} characters"
                    )
                if not number % 256:
                    self.share_read = os.lseek(text.fileno(), 0, os.SEEK_CUR) / size
                yield line
