"""Values that pages suggest for a field."""

from annotation.models import Campaign


def common_values(campaign: Campaign) -> dict[str, list[str]]:
    """From a random sample: uids are hashes."""
    sample = list(campaign.items.order_by("uid").values_list("model", "category")[:1000])
    return {
        name: sorted({row[n] for row in sample} - {""})
        for n, name in enumerate(("model", "category"))
    }
