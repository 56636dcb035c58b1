"""A page of items."""

import time
from collections import Counter
from typing import TypedDict

from adjudication.browser.history import GoldEntry, gold_entry
from adjudication.browser.search import Filter, search
from adjudication.settling import load_ballots
from annotation.blinding import note_votes_shown
from annotation.models import Campaign, Item, Membership
from annotation.presenting import last_user_turn

PAGE_SIZE = 50
# A search that has not filled its page by then answers with what it has, and where to go on.
SEARCH_SECONDS = 0.08


class ItemRow(TypedDict):
    """To an annotator, an item that is being labelled is listed without its origin and votes."""

    uid: str
    prompt: str
    state: str
    labels: int
    id: str | None
    model: str | None
    votes: dict[str, int] | None
    gold: GoldEntry | None


class ItemPage(TypedDict):
    """Follow `next` until it is null: a page can be short, or empty, before the end."""

    results: list[ItemRow]
    next: int | None
    searched: float


def _find(
    campaign: Campaign, wanted: Filter, after: int, most: int
) -> tuple[list[int], int | None, float]:
    item_ids: list[int] = []
    deadline = time.monotonic() + SEARCH_SECONDS
    for end, found, searched in search(campaign, wanted, after):
        item_ids += found
        if len(item_ids) > most:
            return item_ids[:most], item_ids[most - 1], searched
        if searched < 1 and (len(item_ids) == most or time.monotonic() > deadline):
            return item_ids, end, searched
    return item_ids, None, 1.0


def list_items(
    member: Membership, wanted: Filter, *, after: int = 0, most: int = PAGE_SIZE
) -> ItemPage:
    item_ids, following, searched = _find(member.campaign, wanted, after, most)
    items = list(
        Item.objects.filter(pk__in=item_ids).select_related("content", "gold").order_by("pk")
    )
    keeps_blind = member.is_annotator and not wanted.tells_origin_or_votes
    shown = {item.pk for item in items if not (keeps_blind and item.state in Item.UNDER_WAY)}
    note_votes_shown(member, shown)
    ballots = load_ballots(item_ids)

    def row(item: Item) -> ItemRow:
        votes, is_shown = ballots[item.pk].votes, item.pk in shown
        return {
            "uid": item.uid,
            "prompt": last_user_turn(item.content.messages)[:200],
            "state": item.state,
            "labels": len(votes),
            "id": item.source_id if is_shown else None,
            "model": item.model if is_shown else None,
            "votes": dict(Counter(vote.outcome for vote in votes)) if is_shown else None,
            "gold": gold_entry(item) if is_shown else None,
        }

    return {"results": list(map(row, items)), "next": following, "searched": searched}
