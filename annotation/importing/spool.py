"""Checked rows, waiting on disk, so that memory does not grow with the file.

They come back in the order of their uids, which is the queue's. That brings an item's rows
together, and fills the indexes on position and uid from one end instead of at random. Uids are
hashes, so their first two digits cut the rows into 256 parts that each sort in memory.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import IO

from msgspec import msgpack

from annotation.importing.entries import Entry

BYTES_HELD = 16_000_000
# Roughly what Python takes for a row's small fields, and for each of its judgements.
ROW_BYTES = 500


@dataclass
class Part:
    held: list[Entry] = field(default_factory=list)
    # Where its rows lie in the file: (start, length).
    blocks: list[tuple[int, int]] = field(default_factory=list)
    # Separated by spaces, for as long as every row is a whole item and nothing more.
    bare_uids: bytearray | None = field(default_factory=bytearray)


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.rows = self.held_bytes = 0
        self._parts: dict[str, Part] = defaultdict(Part)

    def __len__(self) -> int:
        return self.rows

    def add(self, entry: Entry) -> None:
        part = self._parts[entry.uid[:2]]
        part.held.append(entry)
        if entry.judgements or not (entry.messages and entry.response):
            part.bare_uids = None
        elif part.bare_uids is not None:
            part.bare_uids += f"{entry.uid} ".encode()
        self.rows += 1
        self.held_bytes += entry.text_bytes + ROW_BYTES * (1 + len(entry.judgements))
        if self.held_bytes > BYTES_HELD:
            for part in self._parts.values():
                part.blocks.append((self.file.tell(), self.file.write(msgpack.encode(part.held))))
                part.held = []
            self.held_bytes = 0

    def parts(self) -> list[Part]:
        return [self._parts[digits] for digits in sorted(self._parts)]

    def items_in(self, part: Part) -> list[list[Entry]]:
        """Each item's rows, in the order of the files."""
        rows, uid = [], attrgetter("uid")
        for start, length in part.blocks:
            self.file.seek(start)
            rows += msgpack.decode(self.file.read(length), type=list[Entry])
        entries = sorted(rows + part.held, key=uid)
        return [list(same) for _, same in groupby(entries, uid)]
