from typing import Any

from annotation.agreement import FIRM_FROM_ITEMS, PAIRS_SHOWN, Agreement, measure_agreement
from annotation.commands import CampaignCommand
from annotation.models import Campaign
from demur.templatetags.figures import written


class Command(CampaignCommand):
    def run_on(self, campaign: Campaign, **options: Any) -> Agreement:
        return measure_agreement(campaign)

    def show(self, result: Agreement) -> None:
        self.say(result["summary"])
        if not result["items"]:
            return
        self.say(
            f"{result['items']:,} items have two labels or more;"
            f" {result['disagreements']:,} have a disagreement."
        )
        if result["provisional"]:
            self.say(f"Provisional: there are fewer than {FIRM_FROM_ITEMS} such items.")
        if result["model_labelled"]:
            self.say("Some of the labels are model-labelled.")
        measures = {
            "Krippendorff's alpha": result["alpha"],
            "Raw agreement": result["raw_agreement"],
            "Fleiss' kappa": result["fleiss_kappa"],
            "Gwet's AC1": result["ac1"],
            "Alpha on stance": result["stance_alpha"],
        }
        self.table(("", "value (95% interval)"), [(k, written(v)) for k, v in measures.items()])
        self.columns(
            [*result["outcomes"], *result["stances"], *result["flags"]], "name", "count", "alpha"
        )
        self.columns(result["questions"], "key", "items", "alpha")
        if len(result["versions"]) > 1:
            self.columns(result["versions"], "version", "items", "alpha", "change")
        self.columns(result["most_confused"][:5], "outcomes", "items")
        self.columns(result["pairs"][:PAIRS_SHOWN], "annotators", "items", "agreed", "kappa")
        if len(result["pairs"]) > PAIRS_SHOWN:
            self.say(
                f"These pairs share the most items. --json gives all {len(result['pairs']):,}."
            )
