"""The benchmark that claims to time everything does reach everything."""

from urllib.parse import urlsplit

from django.urls import resolve

from benchmarks.stopwatch import Stopwatch
from benchmarks.sweep import sweep
from benchmarks.workload import SHAPES
from demur.cli import COMMANDS
from tests.test_access import routes


def test_the_sweep_reaches_every_address_and_command(site):
    reached = set()
    with site.serving():
        lead = site.administrator()
        lead.hooks["response"] = lambda response, **_: reached.add(urlsplit(response.url).path)
        timings = sweep(Stopwatch(site, lead), SHAPES["crowd"]._replace(annotators=4), 600)
    assert set(routes()) - {resolve(path).route for path in reached} == set()
    commands = {name.split()[1] for name in timings if name.startswith("demur ")}
    assert COMMANDS.keys() - commands == {"serve", "demo", "worker"}
    assert "Traceback" not in site.log
