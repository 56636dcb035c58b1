"""Finding items. The search goes through ranges of ids, so that it can stop and go on later.

Text has no index: one would slow every import, and could not find part of a word.
"""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields

from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet

from adjudication.models import Case, Precedent
from annotation.models import Campaign, Item, Label
from demur.errors import Invalid, listed
from demur.json_text import to_json
from demur.tables.table import cell_text
from demur.text import checked, person_name

FIRST_RANGE, WIDEST_RANGE = 100, 8000
# A range is widened until it takes this long. With long conversations, it stays narrow.
RANGE_SECONDS = 0.015
FLAGS = ("controversial", "contested")

GROUPS = {
    "gold": ("Gold", Q(gold__isnull=False)),
    "cases": ("Open cases", Q(Exists(Case.objects.filter(item=OuterRef("pk"), closed_at=None)))),
    "labelling": ("Being labelled", Q(state__in=Item.UNDER_WAY)),
    "adjudicated": ("Adjudicated", Q(gold__source="adjudication")),
    "precedents": (
        "Precedents",
        Q(Exists(Precedent.objects.filter(decision=OuterRef("gold__decision")))),
    ),
    "check": ("Check items", Q(exemplar__use="check")),
    "practice": ("Practice items", Q(exemplar__use="practice")),
    "discarded": ("Discarded", Q(state=Item.State.DISCARDED)),
    "withdrawn": ("Withdrawn", Q(state=Item.State.WITHDRAWN)),
}


@dataclass
class Filter:
    text: str = ""
    group: str = ""
    model: str = ""
    category: str = ""
    outcome: str = ""
    flag: str = ""
    annotator: str = ""
    # NAME=VALUE, or NAME alone for items that have it.
    metadata: str = ""
    # As in a cell of the heat map: an outcome that is given twice needs two first-round votes.
    votes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for name in self.names():
            setattr(self, name, checked(getattr(self, name).strip(), "A filter", 500))
        self.votes = [checked(each, "A filter", 100) for each in self.votes if each]
        if self.group not in ("", *GROUPS) or self.flag not in ("", *FLAGS):
            raise Invalid(f"The groups are {listed(GROUPS)}, and the flags {listed(FLAGS)}.")

    @classmethod
    def names(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.name != "votes"]

    @property
    def tells_origin_or_votes(self) -> bool:
        return any(
            (self.model, self.category, self.flag, self.annotator, self.metadata, self.votes)
        )

    @property
    def reads_text(self) -> bool:
        return bool(self.text or self.metadata)


def _in_json(text: str) -> str:
    return to_json(text)[1:-1]


def _might_hold(text: str) -> Q:
    # SQLite ignores the case of ASCII letters only.
    spellings = (
        {text}
        if text.isascii()
        else {text, text.lower(), text.upper(), text.title(), text.capitalize()}
    )
    condition = Q(source_id=text) | Q(uid=text)
    for spelling in map(_in_json, spellings):
        condition |= Q(content__messages__icontains=spelling) | Q(
            content__response__icontains=spelling
        )
    return condition


def _candidates(campaign: Campaign, wanted: Filter) -> QuerySet[Item]:
    # The sum keeps the database off the campaign's indexes, and on the range of ids.
    items = Item.objects.alias(owner=F("campaign_id") + 0).filter(owner=campaign.pk)
    exact = {"model": wanted.model, "category": wanted.category, "gold__outcome": wanted.outcome}
    items = items.filter(**{name: value for name, value in exact.items() if value})
    labels = Label.objects.filter(item=OuterRef("pk"), current=True).exclude(round="check")
    if wanted.group:
        items = items.filter(GROUPS[wanted.group][1])
    if wanted.flag:
        ticked = Exists(labels.filter(counted=True, **{wanted.flag: True}))
        items = items.filter(Q(**{f"gold__{wanted.flag}": True}) | ticked)
    if wanted.annotator:
        member = campaign.members.filter(name=person_name(wanted.annotator)).first()
        items = items.filter(Exists(labels.filter(member=member.pk if member else 0)))
    for outcome, times in Counter(wanted.votes).items():
        votes = labels.filter(
            counted=True, round="first", outcome=campaign.taxonomy.require(outcome).key
        )
        enough = votes.values("item").alias(count=Count("pk")).filter(count__gte=times)
        items = items.filter(Exists(enough)).exclude(state=Item.State.WITHDRAWN)
    if wanted.text:
        items = items.filter(_might_hold(wanted.text))
    if wanted.metadata:
        name, _, value = (part.strip() for part in wanted.metadata.partition("="))
        items = items.filter(content__metadata__contains=to_json(name)).filter(
            content__metadata__contains=_in_json(value)
        )
    return items


def _holds(item: Item, wanted: Filter) -> bool:
    """The database matched stored JSON, whose own words are no part of the text."""
    content = item.content
    name, equals, value = (part.strip() for part in wanted.metadata.partition("="))
    if name and (
        name not in content.metadata or (equals and cell_text(content.metadata[name]) != value)
    ):
        return False
    texts = (content.response, *(turn["content"] for turn in content.messages))
    is_id = wanted.text in (item.source_id, item.uid)
    return is_id or any(wanted.text.casefold() in text.casefold() for text in texts)


def search(
    campaign: Campaign, wanted: Filter, after: int = 0
) -> Iterator[tuple[int, list[int], float]]:
    """For each range: its last id, the ids that match, and the share of the campaign searched."""
    ends = campaign.items.aggregate(first=Min("pk"), last=Max("pk"))
    if ends["last"] is None:
        return
    candidates, start, width = (
        _candidates(campaign, wanted),
        max(after, ends["first"] - 1),
        FIRST_RANGE,
    )
    while start < ends["last"]:
        end, began = min(start + width, ends["last"]), time.monotonic()
        in_range = candidates.filter(pk__gt=start, pk__lte=end).order_by("pk")
        if wanted.reads_text:
            found = [item.pk for item in in_range.select_related("content") if _holds(item, wanted)]
        else:
            found = list(in_range.values_list("pk", flat=True))
        if time.monotonic() - began < RANGE_SECONDS:
            width = min(2 * width, WIDEST_RANGE)
        yield end, found, (end - ends["first"] + 1) / (ends["last"] - ends["first"] + 1)
        start = end


def matching_ids(campaign: Campaign, wanted: Filter) -> list[int]:
    return [item_id for _, found, _ in search(campaign, wanted) for item_id in found]
