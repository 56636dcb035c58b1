"""Demur, Label Studio and Potato on the same work, in one run, against Demur's targets."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import cached_property, partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import krippendorff
import numpy as np
import requests

from benchmarks.installation import Installation, download
from benchmarks.measuring import Cost, duration, measured, spread, timed
from benchmarks.tools import Labeller, asset_bytes, label_studio, potato
from benchmarks.tools.demur import Demur
from benchmarks.workload import OUTCOMES, rows

MILLION = 1_000_000
ROUNDS, LABELS_A_ROUND = 10, 20
TEAM, TEAM_SECONDS = 20, 30
RESAMPLES = 1000


class Row(NamedTuple):
    work: str
    # Demur's, and then any of Label Studio's and Potato's.
    figures: Iterable[object]
    result: str = ""
    is_met: bool | None = None


def _three_times(work: str, own: float, theirs: float) -> Row:
    """The target for whatever has none of its own."""
    return Row(work, map(duration, (own, theirs)), f"{theirs / own:.1f}×", theirs >= 3 * own)


def _medians(teams: Mapping[Any, Sequence[Labeller]]) -> dict[Any, float]:
    """All take turns, so that the machine's changes of pace fall on them alike."""
    seconds: dict[Any, list[float]] = {name: [] for name in teams}
    for round in range(ROUNDS + 1):
        for name, team in teams.items():
            # In a team of two, every second label completes an item, as gold or as a case.
            times = [team[n % len(team)].label(OUTCOMES[n % 6 == 0]) for n in range(LABELS_A_ROUND)]
            seconds[name] += times * bool(round)  # the first round warms up
    return {name: statistics.median(each) for name, each in seconds.items()}


def _race(team: Sequence[Labeller]) -> tuple[float, int]:
    """Labels a second, and how many were refused or failed."""
    saved: list[bool] = []

    def work(labeller: Labeller) -> None:
        outcomes = cycle(OUTCOMES[:2])
        while time.perf_counter() < started + TEAM_SECONDS:
            try:
                saved.append(bool(labeller.label(next(outcomes))))
            except requests.HTTPError:
                saved.append(False)

    started = time.perf_counter()
    with ThreadPoolExecutor(len(team)) as pool:
        list(pool.map(work, team))
    return sum(saved) / (time.perf_counter() - started), saved.count(False)


def _plain_bootstrap(items: int) -> float:
    """Seconds for one interval on alpha, from counts that are in memory already."""
    counts, rng = np.zeros((items, len(OUTCOMES)), int), np.random.default_rng(0)
    for number, row in enumerate(rows(items, labelled=1)):
        np.add.at(counts[number], [OUTCOMES.index(row[column]) for column in "ab"], 1)
    alpha = partial(krippendorff.alpha, level_of_measurement="nominal")
    samples = (counts[rng.integers(items, size=items)] for _ in range(RESAMPLES))
    return timed(lambda: [alpha(value_counts=sample) for sample in samples])


class Contest:
    """Each method whose name is in `EVENTS` gives rows of the table. Servers start when needed."""

    def __init__(self, folder: Path, tools: Path, stack: ExitStack, database: str) -> None:
        self.folder, self.stack, self.database = folder, stack, database
        self.tools = tools.resolve()

    @cached_property
    def demur(self) -> Demur:
        site = Installation(self.folder / "demur", DEMUR_DATABASE_URL=self.database)
        return self.stack.enter_context(closing(Demur(site)))

    @cached_property
    def studio(self) -> label_studio.LabelStudio:
        studio = label_studio.LabelStudio(self.tools, self.folder / "studio")
        return self.stack.enter_context(closing(studio))

    def potato(self, items: int) -> closing[potato.Potato]:
        return closing(potato.Potato(self.tools, self.folder / f"potato-{items}", items))

    @cached_property
    def potato_start(self) -> float:
        """What it takes with next to no items. It is left out of its time to load more."""
        with self.potato(10) as empty:
            return empty.load.seconds

    def accounts(self, project: int, count: int) -> list[label_studio.Account]:
        return [label_studio.Account(self.studio.url, project) for _ in range(count)]

    def start(self) -> Iterator[Row]:
        with self.potato(1000) as small:
            times = self.demur.start, self.studio.start, small.start
            ratio = min(times[1:]) / times[0]
            yield Row(
                "First start to first page", map(duration, times), f"{ratio:.1f}×", ratio >= 1
            )
            [labeller] = self.demur.labellers(self.demur.load(1000)[0], 1)
            page = f"{self.studio.url}/projects/{self.studio.load(1000)[0]}/data?labeling=1"
            sizes = [
                asset_bytes(labeller.session, labeller.url),
                asset_bytes(self.studio.owner.session, page),
                asset_bytes(small.session, small.page),
            ]
        kilobytes = (f"{size / 1000:,.0f} KB" for size in sizes)
        yield Row("Scripts and styles of the labelling page", kilobytes, "", sizes[0] < 150_000)

    def _labelling(self, items: int) -> Iterator[Row]:
        (slug, own), (project, theirs) = self.demur.load(items), self.studio.load(items)
        with self.potato(items) as loaded:
            teams = self.demur.labellers(slug, 2), self.accounts(project, 2), [loaded]
            times = list(_medians(dict(enumerate(teams))).values())
        loading = Cost(loaded.load.seconds - self.potato_start, loaded.load.megabytes)
        ratio = min(theirs.seconds, loading.seconds) / own.seconds
        costs = own, theirs, f"{loading} (its sign-in page answers after {duration(loaded.start)})"
        is_met = ratio >= 3 and own.megabytes < 400
        yield Row(f"Import {items:,} items", costs, f"{ratio:.1f}×", is_met)
        ratios = times[1] / times[0], times[2] / times[0]
        result, is_met = "{:.0f}× and {:.1f}×".format(*ratios), ratios[0] >= 10 and ratios[1] >= 4
        yield Row(f"Label and next, {items:,} items", map(duration, times), result, is_met)

    def small(self) -> Iterator[Row]:
        return self._labelling(10_000)

    def large(self) -> Iterator[Row]:
        return self._labelling(100_000)

    def team(self) -> Iterator[Row]:
        slug, project = self.demur.load(10_000)[0], self.studio.load(10_000)[0]
        races = _race(self.demur.labellers(slug, TEAM)), _race(self.accounts(project, TEAM))
        counts = self.demur.labels_by_item(slug), self.studio.labels_by_item(project)
        over = [sum(count > label_studio.OVERLAP for count in each) for each in counts]
        figures = (
            f"{rate:.1f} labels/s, {errors} errors, {excess} of {len(each):,} items over overlap"
            for (rate, errors), excess, each in zip(races, over, counts, strict=True)
        )
        ratio = races[0][0] / races[1][0]
        is_met = ratio >= 25 and not over[0] and not races[0][1]
        yield Row(f"{TEAM} annotators with no pause", figures, f"{ratio:.0f}×", is_met)

    def export(self) -> Iterator[Row]:
        project, loading = self.studio.load(10_000, self.accounts(0, 2))
        slug, own_loading = self.demur.load(10_000, labelled=True)
        yield _three_times(
            "Import 10,000 items with two labels each", own_loading.seconds, loading.seconds
        )
        listings = (
            partial(download, self.demur.lead, self.demur.page(slug, "items")),
            partial(self.studio.owner.call, "GET", f"/api/tasks?page_size=50&project={project}"),
        )
        own, listing = (statistics.median(timed(each) for _ in range(9)) for each in listings)
        yield _three_times("A page of 50 of those items", own, listing)
        theirs = {
            kind: timed(partial(self.studio.export, project, kind)) for kind in ("JSON", "CSV")
        }
        faster = min(theirs, key=theirs.__getitem__)  # it has no XLSX
        for format, kind, wanted in (
            ("jsonl", "JSON", 15),
            ("csv", "CSV", 15),
            ("xlsx", faster, 4),
        ):
            # A campaign each, so that every export freezes a release.
            slug = self.demur.load(10_000, labelled=True)[0]
            own = timed(partial(self.demur.export, slug, format))
            figures, ratio = (
                (duration(own), f"{duration(theirs[kind])} as {kind}"),
                theirs[kind] / own,
            )
            yield Row(f"Export 10,000 items, {format}", figures, f"{ratio:.1f}×", ratio >= wanted)

    def agreement(self) -> Iterator[Row]:
        plain = _plain_bootstrap(100_000)
        for items in (100_000, MILLION):
            slug = self.demur.load(items, labelled=True)[0]
            with measured(self.demur.server.pid) as cost:
                download(self.demur.lead, self.demur.page(slug, "agreement"))
            if items == MILLION:
                result, is_met = "", cost.seconds <= 15 and cost.megabytes <= 1000
            else:
                result = f"{plain / cost.seconds:.0f}× a plain bootstrap ({duration(plain)})"
                is_met = plain >= 50 * cost.seconds
            yield Row(f"Agreement page, {items:,} items", [cost], result, is_met)

    def million(self) -> Iterator[Row]:
        demur = self.demur
        small, (slug, cost) = demur.load(1000)[0], demur.load(MILLION)
        yield Row(f"Import {MILLION:,} items", [cost])
        ahead, team = demur.far_ahead(slug, 200_000), demur.labellers(slug, 2)
        teams = {
            "1,000 items": demur.labellers(small, 2),
            f"{MILLION:,} items": team,
            f"{MILLION:,} items, 200,000 ahead": [ahead],
        }
        times = _medians(teams)
        (name, least), *others = times.items()
        yield Row(f"Label and next, {name}", [duration(least)])
        for name, seconds in others:
            result = f"{seconds / least:.2f} of its time at 1,000"
            yield Row(
                f"Label and next, {name}", [duration(seconds)], result, seconds <= 1.3 * least
            )
        silent = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        importing = demur.site.start("import", demur.create(), demur.file_of(MILLION), **silent)
        during: list[float] = []
        while importing.poll() is None:
            during.append(team[len(during) % 2].label(OUTCOMES[0]))
            time.sleep(0.05)
        ratio = statistics.median(during) / times[f"{MILLION:,} items"]
        result, is_met = f"{ratio:.1f} of its usual time", ratio <= 3 and not importing.returncode
        yield Row(
            f"Label and next, while {MILLION:,} are imported", [spread(during)], result, is_met
        )


EVENTS: dict[str, Callable[[Contest], Iterator[Row]]] = {
    name: getattr(Contest, name)
    for name in ("start", "small", "large", "team", "export", "agreement", "million")
}


def run_contest(folder: Path, tools: Path, events: Sequence[str], database: str) -> bool:
    """Prints a Markdown table, and says whether every target is met."""
    print("| Work | Demur | Label Studio | Potato | Result | Target |\n" + "|---" * 6 + "|")
    all_met = True
    with ExitStack() as stack:
        contest = Contest(folder, tools, stack, database)
        for name in events:
            for work, figures, result, is_met in EVENTS[name](contest):
                verdict = "" if is_met is None else "met" if is_met else "MISSED"
                print("", work, *[*figures, "", ""][:3], result, verdict, "", sep=" | ", flush=True)
                all_met &= verdict != "MISSED"
    return all_met
