"""Drivers for the tools that are timed side by side. Each makes the requests of its own page."""

import re
from typing import Protocol
from urllib.parse import urljoin

import requests

_ASSET = re.compile(r"""<(?:script|link)\b[^>]*?(?:src|href)=["']([^"']+\.(?:js|css)\b[^"']*)""")
_MODULE = re.compile(r'^import .*"(\./[^"]+)";$', re.MULTILINE)


class Labeller(Protocol):
    def label(self, outcome: str) -> float:
        """Seconds from sending a label to having the next item."""


def asset_bytes(session: requests.Session, page: str) -> int:
    """The scripts and styles that a page names on its own server, uncompressed."""
    response = session.get(page)
    response.raise_for_status()
    waiting = [urljoin(response.url, each) for each in _ASSET.findall(response.text)]
    sizes: dict[str, int] = {}
    for address in waiting:
        if address.startswith(urljoin(page, "/")) and address not in sizes:
            asset = session.get(address)
            sizes[address] = len(asset.content) * asset.ok
            waiting += [urljoin(address, each) for each in _MODULE.findall(asset.text)]
    return sum(sizes.values())
