import argparse
import compileall
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.installation import Installation
from benchmarks.load import run_load
from benchmarks.side_by_side import EVENTS, run_contest
from benchmarks.sweep import run_sweeps
from benchmarks.workload import SHAPES


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Demur through its command and its server.")
    parser.add_argument("benchmark", nargs="?", default="peers", choices=["peers", "sweep", "load"])
    parser.add_argument("--database", default="", metavar="URL", help="an empty one, on PostgreSQL")
    peers = parser.add_argument_group("peers: beside Label Studio and Potato")
    peers.add_argument("--only", nargs="+", default=list(EVENTS), choices=list(EVENTS))
    peers.add_argument(
        "--tools", type=Path, default=Path(sys.prefix, "tools"), help="where `make` installed them"
    )
    sweep = parser.add_argument_group("sweep: every page, endpoint and command")
    sweep.add_argument("--items", type=int, nargs="+", default=[1_000, 100_000])
    sweep.add_argument("--shape", default="crowd", choices=list(SHAPES))
    options = parser.parse_args()
    # As an installed package is, and as the peers are.
    for package in ("demur", "annotation", "adjudication", "exports"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    with TemporaryDirectory(prefix="demur-benchmark-") as name:
        if options.benchmark == "peers":
            sys.exit(not run_contest(Path(name), options.tools, options.only, options.database))
        site = Installation(Path(name), DEMUR_DATABASE_URL=options.database)
        with site.serving():
            if options.benchmark == "load":
                run_load(site)
            else:
                run_sweeps(site, SHAPES[options.shape], options.items)


if __name__ == "__main__":
    main()
