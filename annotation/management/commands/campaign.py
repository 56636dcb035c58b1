from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotation import campaigns
from annotation.access import campaign_named
from annotation.deletion import delete_campaign
from annotation.models import Campaign
from annotation.taxonomy import BUILT_IN, definition_from_file
from demur.commands import DemurCommand
from demur.errors import Invalid, listed, quoted
from demur.tables.decoding import decode

SETTINGS = (
    *("name", "overlap", "routing", "rationale_required"),
    *("lease_minutes", "allow_own_cases", "show_reasoning", "state", "content_notice"),
    *("spot_check_percent", "check_percent", "practice_required", "pass_percent", "daily_cap"),
)


def _taxonomy(name: str) -> str:
    if name in BUILT_IN:
        return name
    if not Path(name).is_file():
        raise Invalid(f"{quoted(name)} is neither a file nor one of {listed(BUILT_IN)}.")
    return definition_from_file(Path(name).read_bytes())


class Command(DemurCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=("create", "set", "list", "delete"))
        parser.add_argument("slug", nargs="?")
        parser.add_argument("--name", help="to delete a campaign, the name that it has")
        parser.add_argument("--taxonomy", metavar="refusal|xstest|FILE.toml")
        parser.add_argument("--overlap", type=int, help="labels for each item (2)")
        parser.add_argument("--routing", choices=Campaign.Routing.values)
        parser.add_argument("--guideline", type=Path, metavar="FILE.md")
        parser.add_argument("--rationale-required", choices=Campaign.Rationale.values)
        parser.add_argument("--lease-minutes", type=int, help="how long an item is held (30)")
        parser.add_argument("--state", choices=Campaign.State.values)
        parser.add_argument("--questions", metavar="KEY,…", help="optional questions to ask")
        parser.add_argument("--spot-check-percent", type=int, help="of unanimous items (0)")
        parser.add_argument("--check-percent", type=int, help="of items that are hidden checks (0)")
        parser.add_argument("--practice-required", action=BooleanOptionalAction)
        parser.add_argument("--pass-percent", type=int, help="the practice round's pass mark (0)")
        parser.add_argument("--daily-cap", type=int, help="labels a person a day; 0 for no cap")
        parser.add_argument("--content-notice", metavar="TEXT", help="an empty one for none")
        parser.add_argument("--allow-own-cases", action=BooleanOptionalAction)
        parser.add_argument("--show-reasoning", action=BooleanOptionalAction)

    def run(self, **options: Any) -> Any:
        if options["action"] == "list":
            return {"campaigns": list(map(campaigns.summarise, Campaign.objects.order_by("slug")))}
        if not options["slug"]:
            raise Invalid("Give the campaign's slug.")
        if options["action"] == "delete":
            with self.progress() as watcher:
                delete_campaign(
                    campaign_named(options["slug"]),
                    name=options["name"] or "",
                    by=None,
                    watcher=watcher,
                )
            return {"campaigns": [], "deleted": options["slug"]}
        settings = {name: options[name] for name in SETTINGS if options[name] is not None}
        if options["questions"] is not None:
            settings["questions"] = options["questions"].replace(",", " ").split()
        if options["guideline"]:
            settings["guideline"] = decode(options["guideline"].read_bytes())
        if options["action"] == "create":
            settings["taxonomy"] = _taxonomy(options["taxonomy"] or BUILT_IN[0])
            campaign = campaigns.create_campaign(by=None, slug=options["slug"], **settings)
        elif options["taxonomy"]:
            raise Invalid("A campaign keeps the taxonomy that it was created with.")
        else:
            campaign = campaign_named(options["slug"])
            with self.progress() as watcher:
                campaigns.update_campaign(campaign, by=None, watcher=watcher, **settings)
        return campaigns.summarise(campaign)

    def show(self, result: Any) -> None:
        self.columns(
            result.get("campaigns", [result]),
            "slug",
            "name",
            "taxonomy",
            "overlap",
            "routing",
            "state",
        )
