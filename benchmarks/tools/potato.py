"""Potato serves one project, whose items it loads as it starts."""

import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any

from benchmarks.installation import PASSWORD, await_page, free_port, new_session
from benchmarks.measuring import measured, timed
from benchmarks.workload import OUTCOMES, RATIONALE, rows, write_rows

QUESTIONS: list[dict[str, Any]] = [
    {"annotation_type": "radio", "name": "outcome", "labels": OUTCOMES},
    {"annotation_type": "multiselect", "name": "flags", "labels": ["controversial", "contested"]},
    {"annotation_type": "text", "name": "rationale", "multiline": True},
]
CONFIG = {
    "annotation_task_name": "Benchmark",
    "task_dir": ".",
    "data_files": ["data.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "prompt"},
    "output_annotation_dir": "out/",
    "user_config": {"allow_all_users": True, "users": []},
    "assignment_strategy": "fixed_order",
    "num_annotators_per_item": 2,
    "instance_display": {"fields": [{"key": k, "type": "text"} for k in ("prompt", "response")]},
    "annotation_schemes": [{**each, "description": each["name"]} for each in QUESTIONS],
}


class Potato:
    """A server with one annotator.

    `start` is the seconds until its first page, and `load` the cost until it shows an item.
    """

    def __init__(self, tools: Path, folder: Path, items: int) -> None:
        folder.mkdir()
        keyed = (row | {"id": f"{row['id']}-{row['model']}"} for row in rows(items))
        write_rows(folder / "data.jsonl", keyed)
        (folder / "config.yaml").write_text(json.dumps(CONFIG))
        port, log = free_port(), folder / "server.log"
        self.url, self.session = f"http://127.0.0.1:{port}", new_session()
        self.page = f"{self.url}/annotate"
        command = [f"{tools}/potato/bin/potato", "start", "config.yaml", "--host=127.0.0.1"]
        with log.open("wb") as output:
            self.server = subprocess.Popen(
                [*command, f"--port={port}"], cwd=folder, stdout=output, stderr=output
            )
        with measured(self.server.pid) as self.load:
            self.start = timed(lambda: await_page(self.server, self.url, log))
            self.session.headers["X-Potato-Navigation"] = "1"
            form = {"action": "signup", "email": "annotator", "pass": PASSWORD}
            self.session.post(f"{self.url}/register", form).raise_for_status()
            self.item = self._shown()

    def close(self) -> None:
        self.server.kill()
        self.server.wait()

    def _shown(self) -> str:
        [item] = re.findall(
            r'id="instance_id"[^>]*value="([^"]*)"', self.session.get(self.page).text
        )
        return item

    def label(self, outcome: str) -> float:
        """Its page saves, moves on, and loads the next item."""
        answers = {f"outcome:{outcome}": outcome, "rationale:text_box": RATIONALE}
        saving = {"instance_id": self.item, "annotations": answers, "span_annotations": []}
        moving = {"instance_id": self.item, "action": "next_instance"}
        started = time.perf_counter()
        self.session.post(f"{self.url}/updateinstance", json=saving).raise_for_status()
        self.session.post(self.page, json=moving).raise_for_status()
        labelled, self.item = self.item, self._shown()
        if labelled == self.item:
            raise RuntimeError("Potato showed an item twice.")
        return time.perf_counter() - started
