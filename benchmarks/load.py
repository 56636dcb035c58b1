"""A large team at work on the labelling page, each thinking between labels."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import requests

from benchmarks.installation import Installation, PageLabeller
from benchmarks.measuring import spread
from benchmarks.workload import OUTCOMES, write_items

ITEMS, TEAM, THINKING_SECONDS, SECONDS = 10_000, 200, 5, 300


def run_load(site: Installation) -> None:
    site.run("campaign", "create", "load")
    site.run("import", "load", write_items(site.home / "load.jsonl", ITEMS))
    team = site.team("load", site.program("load", "lead", "manager"), TEAM)
    seconds: list[float] = []
    errors: list[Exception] = []
    deadline = time.monotonic() + SECONDS

    def work(number: int) -> None:
        rng, labeller = random.Random(number), None
        while time.monotonic() < deadline:
            time.sleep(rng.uniform(0, 2 * THINKING_SECONDS))
            try:
                if labeller is None:
                    labeller = PageLabeller(team[number], f"{site.url}/c/load/label/")
                else:
                    seconds.append(labeller.label(rng.choice(OUTCOMES[:2])))
            except requests.RequestException as error:
                errors.append(error)

    with ThreadPoolExecutor(TEAM) as pool:
        list(pool.map(work, range(TEAM)))
    print(f"{TEAM} annotators for {SECONDS} s: {spread(seconds)}, {len(errors)} errors")
    print(f"{len(seconds):,} labels acknowledged, {site.run('status', 'load')['labels']:,} stored")
