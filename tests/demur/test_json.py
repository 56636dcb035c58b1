"""Stored text, uids and release checksums all rest on one spelling of JSON."""

import json

from hypothesis import given
from hypothesis import strategies as st

from demur.json_text import json_bytes, to_json
from exports.lines import json_lines, rows_in

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def test_both_encoders_spell_every_character_alike():
    text = "".join(chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000)
    assert json_bytes(text) == to_json(text).encode()


@given(VALUES)
def test_both_encoders_spell_any_value_without_floats_alike(value):
    assert json_bytes(value) == to_json(value).encode()


@given(st.lists(VALUES, max_size=4))
def test_lines_come_back_whole_however_they_are_split(rows):
    rows = [*rows, "a\u2028b\u2029c\x85d", 10**30]
    blocks = list(json_lines(rows))
    assert list(rows_in(blocks)) == rows
    assert list(map(json.loads, b"".join(blocks).decode().splitlines())) == rows
