"""The one spelling of JSON that stored text, uids and checksums rest on."""

import json

import msgspec

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
# The same JSON ten times faster, but for how it spells a float's exponent.
json_bytes = msgspec.json.encode
