"""Label Studio Community on its default SQLite.

Never open it in a browser: its page makes the server contact GitHub, which no setting turns off.
"""

import json
import secrets
import sqlite3
import subprocess
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import requests

from benchmarks.installation import PASSWORD, await_page, free_port, new_session
from benchmarks.measuring import Cost, measured, timed
from benchmarks.workload import OUTCOMES, RATIONALE, rows

OUTBOUND_OFF = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
CONFIG = f"""<View>
<Text name="prompt" value="$prompt"/><Text name="response" value="$response"/>
<Choices name="outcome" toName="response" choice="single-radio" required="true">
{"".join(f'<Choice value="{outcome}"/>' for outcome in OUTCOMES)}</Choices>
<Choices name="flags" toName="response" choice="multiple">
<Choice value="controversial"/><Choice value="contested"/></Choices>
<TextArea name="rationale" toName="response"/>
</View>"""
OVERLAP = 2


def _result(outcome: str, rationale: str = "") -> list[dict[str, Any]]:
    values = [("outcome", "choices", {"choices": [outcome]})]
    values += [("rationale", "textarea", {"text": [rationale]})] * bool(rationale)
    return [
        {"id": name, "from_name": name, "to_name": "response", "type": kind, "value": value}
        for name, kind, value in values
    ]


class Account:
    """Someone who has signed up, and who labels in `project`."""

    def __init__(self, url: str, project: int = 0) -> None:
        self.url, self.project, self.session = url, project, new_session()
        self.call("GET", "/user/signup/")
        form = {"email": f"{secrets.token_hex(6)}@example.com", "password": PASSWORD}
        form["csrfmiddlewaretoken"] = self.session.cookies["csrftoken"]
        self.call("POST", "/user/signup/", data=form, allow_redirects=False)
        self.id = self.call("GET", "/api/current-user/whoami").json()["id"]

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        self.session.close()  # a connection that is kept alive adds 90 ms to its loop
        response = self.session.request(method, self.url + path, **options)
        response.raise_for_status()
        return response

    def label(self, outcome: str) -> float:
        """The two calls of its page that the loop cannot do without."""
        started, project = time.perf_counter(), self.project
        task = self.call("POST", f"/api/dm/actions?id=next_task&project={project}", json={})
        body = {"result": _result(outcome, RATIONALE), "lead_time": 5.0, "draft_id": 0}
        address = f"/api/tasks/{task.json()['id']}/annotations?project={project}"
        self.call("POST", address, json=body | {"project": project})
        return time.perf_counter() - started


class LabelStudio:
    """A server. `start` is the seconds until its first page."""

    def __init__(self, tools: Path, folder: Path) -> None:
        folder.mkdir()
        port, log = free_port(), folder / "server.log"
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        command = [
            f"{tools}/label-studio/bin/label-studio",
            "start",
            "--no-browser",
            f"--port={port}",
        ]
        # Nothing is inherited: it reads bare names such as HOST and DEBUG.
        environment = {"HOME": str(folder), "BASE_DATA_DIR": str(folder), **OUTBOUND_OFF}
        with log.open("wb") as output:
            self.server = subprocess.Popen(
                [*command, "--internal-host=127.0.0.1"],
                env=environment,
                cwd=folder,
                stdout=output,
                stderr=output,
            )
        self.start = timed(lambda: await_page(self.server, f"{self.url}/user/login/", log))
        self.owner = Account(self.url)

    def close(self) -> None:
        self.server.kill()
        self.server.wait()

    def create(self, config: str = CONFIG) -> int:
        settings = {"title": "Benchmark", "label_config": config, "maximum_annotations": OVERLAP}
        return self.owner.call("POST", "/api/projects", json=settings).json()["id"]

    def upload(self, project: int, tasks: bytes) -> None:
        headers = {"Content-Type": "application/json"}
        self.owner.call("POST", f"/api/projects/{project}/import", data=tasks, headers=headers)

    def load(self, items: int, labelled_by: Sequence[Account] = ()) -> tuple[int, Cost]:
        """A new project, and the cost of importing its items."""
        tasks = [
            {
                "data": {name: row[name] for name in ("id", "model", "prompt", "response")},
                "annotations": [
                    {"completed_by": account.id, "result": _result(row[column])}
                    for account, column in zip(labelled_by, "ab", strict=False)
                ],
            }
            for row in rows(items, labelled=bool(labelled_by))
        ]
        project, body = self.create(), json.dumps(tasks).encode()
        with measured(self.server.pid) as cost:
            self.upload(project, body)
        return project, cost

    def export(self, project: int, kind: str) -> bytes:
        return self.owner.call("GET", f"/api/projects/{project}/export?exportType={kind}").content

    def labels_by_item(self, project: int) -> list[int]:
        with closing(sqlite3.connect(self.folder / "label_studio.sqlite3", timeout=60)) as database:
            sql = "SELECT COUNT(*) FROM task_completion WHERE project_id = ? GROUP BY task_id"
            return [count for (count,) in database.execute(sql, [project])]
