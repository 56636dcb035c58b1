"""JSON Lines, in blocks of whole lines."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from demur.db import chunked

# JSON allows these raw, but `str.splitlines` and some editors would break the line at them.
LINE_BREAKS = {each.encode(): each.encode("unicode_escape") for each in "\u2028\u2029"}
LINE_BREAKS["\x85".encode()] = b"\\u0085"
_encoder = msgspec.json.Encoder()


def json_lines(rows: Iterable[Any]) -> Iterator[bytes]:
    for chunk in chunked(rows, 50):
        block = _encoder.encode_lines(chunk)
        for character, escaped in LINE_BREAKS.items():
            block = block.replace(character, escaped)
        yield block


def rows_in(blocks: Iterable[bytes], shape: Any = Any) -> Iterator[Any]:
    """A `shape` that names a few fields is read much faster than whole rows."""
    decoder = msgspec.json.Decoder(shape)
    for block in blocks:
        yield from decoder.decode_lines(block)
