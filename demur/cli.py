"""The `demur` command. It loads Django only once it knows that there is work to do."""

import gc
import os
import sys
from importlib.metadata import version

from demur.home import data_folder

COMMANDS = {
    "serve": "Run the web server and a worker.",
    "demo": "The same, on a sample campaign in a data folder of its own.",
    "worker": "Run a worker alone.",
    "campaign": "Create, list, change and delete campaigns.",
    "invite": "Invite someone to a campaign, or issue their API token.",
    "members": "List a campaign's people, change their roles, or remove one.",
    "import": "Import items, with any labels and decisions, from files.",
    "imports": "List a campaign's imports, or undo one.",
    "workbook": "Hand out items as a workbook, and read it back.",
    "status": "Show a campaign's progress and the next thing to do.",
    "agreement": "Measure agreement between annotators.",
    "unstick": "Apply a remedy to items and cases that nobody may take.",
    "annotators": "Show how each annotator is doing, or exclude one's labels.",
    "items": "Search items, or reopen, withdraw or promote them.",
    "export": "Write a release of gold, or all raw labels.",
    "releases": "List releases, show a datasheet, or compare two.",
    "judges": "List judges, map one's values, or compare several.",
    "scorecard": "Score a judge against gold.",
    "findings": "Show how each model complies and refuses.",
    "audit": "Show the audit log.",
    "backup": "Write everything to one file, even while people label.",
    "restore": "Fill an empty installation from a backup.",
    "erase": "Remove a person's identity, and keep their labels.",
    "reset": "Print a link that sets someone's password.",
}


def usage() -> str:
    commands = "\n".join(f"  {name:<11}{purpose}" for name, purpose in COMMANDS.items())
    return (
        f"usage: demur COMMAND [options]\n\n{commands}\n\n"
        "`demur COMMAND --help` gives a command's options. Django's own commands work too."
    )


def use_demo_folder() -> None:
    """Keep the sample away from real data, whatever the environment points to."""
    os.environ["DEMUR_HOME"] = str(data_folder() / "demo")
    for name in ("DEMUR_DATABASE_URL", "DEMUR_BROKER_URL"):
        os.environ.pop(name, None)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["--help"], ["-h"], ["help"]):
        print(usage())
        return
    if arguments == ["--version"]:
        print(version("demur"))
        return
    if arguments[0] == "demo":
        use_demo_folder()
    os.environ["DJANGO_SETTINGS_MODULE"] = "demur.settings"
    # Demur's arrays are long and thin: a pool of BLAS threads only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.umask(0o077)
    # At the default, the collector takes a fifth of bulk work, which makes rows and few cycles.
    gc.set_threshold(50_000)

    from django.core.management import execute_from_command_line  # noqa: PLC0415

    try:
        execute_from_command_line(["demur", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # its reader, such as `head`, has had enough
        os._exit(141)
