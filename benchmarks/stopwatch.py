"""Makes a sweep's requests and commands, and keeps what each one took."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import requests

from benchmarks.installation import Installation, download
from benchmarks.measuring import Cost, timed

# The most seconds that each kind of work may take at 100,000 items.
PAGE, STATISTICS, LONG = 0.2, 2.0, float("inf")


class Timing(NamedTuple):
    cost: Cost
    budget: float


class Stopwatch:
    """In an address or an argument, `{name}` stands for an entry of `known`."""

    def __init__(self, site: Installation, session: requests.Session) -> None:
        self.site, self.session = site, session
        self.known: dict[str, Any] = {}
        self.timings: dict[str, Timing] = {}

    def address(self, path: str) -> str:
        """A path is under the campaign's pages or, with `api/`, its API; or it starts with `/`."""
        if not path.startswith("/"):
            in_api = path.removeprefix("api/")
            path = (
                f"/c/{{slug}}/{path}" if in_api == path else f"/api/v1/campaigns/{{slug}}/{in_api}"
            )
        return self.site.url + path.format(**self.known)

    def work(self, name: str, work: Callable[[], object], budget: float = LONG) -> None:
        self.timings[name] = Timing(Cost(timed(work)), budget)

    def get(self, *paths: str, budget: float = PAGE) -> None:
        """The median of three requests, or one of work that may be slow."""
        for path in paths:
            request = partial(download, self.session, self.address(path))
            times = [timed(request) for _ in range(3 if budget == PAGE else 1)]
            self.timings[f"GET {path or '.'}"] = Timing(Cost(statistics.median(times)), budget)

    def send(self, request: str, files: Any = None, budget: float = PAGE, **fields: Any) -> Any:
        """`request` is a method, a path and any remark. Gives the answer, as JSON if it is."""
        method, path, *_ = request.split()
        body: Any = {"json" if "api/" in path and not files else "data": fields, "files": files}
        started = time.perf_counter()
        response = self.session.request(method, self.address(path), allow_redirects=False, **body)
        self.timings[request] = Timing(Cost(time.perf_counter() - started), budget)
        if not response.ok:
            raise RuntimeError(f"{request}: {response.status_code} {response.text[:500]}")
        return (
            response.json()
            if response.headers.get("Content-Type") == "application/json"
            else response
        )

    def command(self, *lines: str, site: Installation | None = None) -> None:
        """The time and peak memory of each whole command, its start included."""
        for line in lines:
            arguments, started = line.format(**self.known).split(), time.perf_counter()
            with (self.site.home / "command.log").open("w+") as log:
                process = (site or self.site).start(
                    *arguments, stdout=subprocess.DEVNULL, stderr=log
                )
                _, process.returncode, usage = os.wait4(process.pid, 0)
                if process.returncode:
                    log.seek(0)
                    raise RuntimeError(f"demur {line}: {log.read()[-2000:]}")
            megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
            cost = Cost(time.perf_counter() - started, megabytes)
            self.timings[f"demur {line}"] = Timing(cost, 0.5 if line == "--help" else LONG)

    def await_jobs(self) -> None:
        jobs = self.address("/api/v1/jobs/")
        while self.session.get(jobs).json()[0]["state"] in ("queued", "running"):
            time.sleep(0.1)
