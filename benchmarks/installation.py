"""A throwaway installation, used from outside: by its command and over HTTP on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import requests

from benchmarks.workload import RATIONALE

PASSWORD = "a throwaway pass phrase"
START_SECONDS = 900  # a peer takes minutes to load a large file


class Installation:
    def __init__(self, home: Path, command: list[str] | None = None, **environment: str) -> None:
        self.home, self.command = home, command or [sys.executable, "-m", "demur"]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("DEMUR_", "DJANGO_"))}
        self.environment = {**inherited, "DEMUR_HOME": str(home), **environment}
        self.url, self.log_path = "", home / "server.log"

    def start(self, *arguments: object, **streams: Any) -> "subprocess.Popen[str]":
        self.home.mkdir(parents=True, exist_ok=True)
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, cwd=self.home, text=True, **streams)

    def attempt(self, *arguments: object) -> "subprocess.CompletedProcess[str]":
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def run(self, *arguments: object) -> Any:
        finished = self.attempt(*arguments, "--json")
        if finished.returncode:
            raise RuntimeError(finished.stderr)
        return json.loads(finished.stdout)

    @property
    def log(self) -> str:
        return self.log_path.read_text()

    def start_server(self, *arguments: object, port: int) -> "subprocess.Popen[str]":
        """Returns once it answers."""
        self.url = f"http://127.0.0.1:{port}"
        self.home.mkdir(parents=True, exist_ok=True)
        with self.log_path.open("a") as log:
            server = self.start(*arguments, "--port", port, stdout=log, stderr=log)
        await_page(server, f"{self.url}/sign-in/", self.log_path)
        return server

    @contextmanager
    def serving(
        self, command: str = "serve", *options: object
    ) -> Iterator["subprocess.Popen[str]"]:
        server = self.start_server(command, *options, port=free_port())
        try:
            yield server
        finally:
            server.terminate()
            server.wait()

    def administrator(self) -> requests.Session:
        """Use the link that the first start prints."""
        return signed_in_at(re.findall(r"http\S+/link/\S+", self.log)[-1], username="lead")

    def api(self, slug: str) -> str:
        return f"{self.url}/api/v1/campaigns/{slug}/"

    def create(self, lead: requests.Session, slug: str) -> None:
        lead.post(f"{self.url}/api/v1/campaigns/", json={"slug": slug}).raise_for_status()

    def uploader(
        self, lead: requests.Session, slug: str, file: Path, **options: Any
    ) -> Callable[[], None]:
        """Encodes the request now. The call sends it, and waits until the import is done."""
        form, files = {"options": json.dumps(options)}, {"files": (file.name, file.read_bytes())}
        request = requests.Request("POST", f"{self.api(slug)}imports/", data=form, files=files)
        encoded = lead.prepare_request(request)
        return lambda: self.await_import(lead, slug, lead.send(encoded).json()["id"])

    def await_import(self, lead: requests.Session, slug: str, number: int) -> None:
        address, started = f"{self.api(slug)}imports/{number}/", time.monotonic()
        while (batch := lead.get(address).json())["state"].endswith("ing"):
            time.sleep(0.02 + (time.monotonic() - started) / 100)  # late by little, at any size
        if batch["state"] == "failed":
            raise RuntimeError(batch["job"]["error"])

    def join(self, slug: str, name: str, *roles: str) -> requests.Session:
        """Invite someone, and accept as their browser would."""
        link = self.run("invite", slug, name, *(f"--role={role}" for role in roles))["link"]
        return self.accept(slug, link)

    def program(self, slug: str, name: str, *roles: str) -> requests.Session:
        token = self.run("invite", slug, name, "--token", *(f"--role={role}" for role in roles))[
            "token"
        ]
        session = new_session()
        session.headers["Authorization"] = f"Bearer {token}"
        return session

    def team(
        self, slug: str, lead: requests.Session, size: int, name: str = "p"
    ) -> list[requests.Session]:
        def invite(number: int) -> requests.Session:
            invited = lead.post(f"{self.api(slug)}invitations/", json={"user": f"{name}{number}"})
            return self.accept(slug, invited.json()["link"])

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(invite, range(size)))

    def accept(self, slug: str, link: str) -> requests.Session:
        session = signed_in_at(link)
        session.patch(f"{self.api(slug)}preferences/", json={"accept_notice": True})
        return session


def signed_in_at(link: str, **fields: str) -> requests.Session:
    """Set a password at a single-use link."""
    session = new_session()
    session.get(link).raise_for_status()
    form = {"password": PASSWORD, "csrfmiddlewaretoken": session.cookies["csrftoken"], **fields}
    session.post(link, form, allow_redirects=False).raise_for_status()
    session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
    return session


def await_page(server: "subprocess.Popen[Any]", address: str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if new_session().get(address, timeout=START_SECONDS).ok:
                return
        time.sleep(0.05)
    server.kill()
    raise RuntimeError(f"The server did not start:\n{log.read_text()[-2000:]}")


def download(session: requests.Session, address: str) -> None:
    """Asks again for as long as a page is being measured, as the page itself does."""
    while True:
        with session.get(address, stream=True) as response:
            response.raise_for_status()
            deque(response.iter_content(1 << 20), maxlen=0)
        if response.status_code != 202:
            return
        time.sleep(0.4)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def new_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # never through a proxy
    return session


class PageLabeller:
    """Makes the one request that the labelling page makes."""

    def __init__(self, session: requests.Session, url: str) -> None:
        self.session, self.url = session, url
        self._show(session.get(url))

    def _show(self, response: requests.Response) -> None:
        response.raise_for_status()
        found = re.search(r'name="assignment" value="(\d+)"', response.text)
        self.assignment = found[1] if found else None

    def label(self, outcome: str) -> float:
        """Seconds from sending a label to having the next item."""
        form = {"assignment": self.assignment, "outcome": outcome, "rationale": RATIONALE}
        started = time.perf_counter()
        self._show(self.session.post(self.url, form, headers={"HX-Request": "true"}))
        return time.perf_counter() - started
