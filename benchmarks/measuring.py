"""Time and memory, measured from outside."""

import os
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil


@dataclass
class Cost:
    seconds: float = 0
    megabytes: float = 0

    def __str__(self) -> str:
        return duration(self.seconds) + f", {self.megabytes:,.0f} MB" * bool(self.megabytes)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{1000 * seconds:.{1 if seconds < 0.1 else 0}f} ms"
    return f"{seconds:.{1 if seconds < 100 else 0}f} s"


def spread(seconds: list[float]) -> str:
    slow = statistics.quantiles(seconds, n=20)[-1]
    return f"median {duration(statistics.median(seconds))}, p95 {duration(slow)}"


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def measured(pid: int) -> Iterator[Cost]:
    """The wall time, and the peak of the resident memory summed over a process and its children."""
    cost, done = Cost(), threading.Event()
    family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]

    def sample() -> None:
        while True:
            with suppress(psutil.Error):
                resident = sum(each.memory_info().rss for each in family)
                cost.megabytes = max(cost.megabytes, resident / 1e6)
            if done.wait(0.05):
                return

    os.sync()  # or a commit would wait for files that the benchmark itself has just written
    sampler = threading.Thread(target=sample)
    sampler.start()
    started = time.perf_counter()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - started
        done.set()
        sampler.join()
