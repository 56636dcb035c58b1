"""Storing what the routing rules say: an item's state, its case and its gold."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import OuterRef, Subquery, TextField, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from adjudication import routing
from adjudication.models import Case, Decision, Gold
from adjudication.routing import NO_ANSWERS, Rules, Ruling, Vote
from annotation.models import Campaign, Exemplar, Item
from annotation.seats import recount_seats, set_state
from annotation.taxonomy import DISCARD, NO_SINGLE_ANSWER
from demur.db import fetch, insert_rows, placeholders, sql_now
from demur.json_text import to_json

State = Item.State
# Routing leaves these as they are, with any case and gold that they have.
SET_ASIDE = (State.IN_REVIEW, State.WITHDRAWN)
# Between these, an item's seats stay as they are.
SAME_SEATS = (State.LABELLING, State.AGREED, State.DISPUTED)


class Ballot(NamedTuple):
    state: str
    uid: str
    prompt_key: int
    votes: list[Vote]


def rules_of(campaign: Campaign) -> Rules:
    return Rules(campaign.overlap, campaign.routing, campaign.taxonomy.severe)


def load_ballots(item_ids: Sequence[int], counted: str = "label.counted") -> dict[int, Ballot]:
    """`counted` is the condition on which a label is a vote."""
    ballots: dict[int, Ballot] = {}
    for item_id, state, uid, prompt_key, outcome, controversial, contested, round, answers in fetch(
        "SELECT item.id, item.state, item.uid, item.prompt_key, label.outcome,"
        " label.controversial, label.contested, label.round, label.answers"
        " FROM annotation_item item"
        f" LEFT JOIN annotation_label label ON label.item_id = item.id AND {counted}"
        f" WHERE item.id IN ({placeholders(item_ids)}) ORDER BY item.id",
        item_ids,
    ):
        if item_id not in ballots:
            ballots[item_id] = Ballot(state, uid, prompt_key, [])
        if outcome is not None:
            given = NO_ANSWERS if answers == "{}" else json.loads(answers)
            vote = Vote(outcome, bool(controversial), bool(contested), round == "first", given)
            ballots[item_id].votes.append(vote)
    return ballots


def _latest_rulings(item_ids: list[int]) -> dict[int, tuple[int, Ruling]]:
    if not item_ids:
        return {}
    decisions = Decision.objects.filter(item__in=item_ids).order_by("pk")
    by_people = set(decisions.filter(batch=None).values_list("item", flat=True))
    fields = ("item", "pk", "outcome", "controversial", "contested", "answers")
    return {
        item_id: (
            pk,
            Ruling(outcome, outcome == DISCARD, edgy, doubted, item_id not in by_people, answers),
        )
        for item_id, pk, outcome, edgy, doubted, answers in decisions.values_list(*fields)
    }


def close_cases(item_ids: Sequence[int], state: str = State.DECIDED) -> None:
    """Call on storing a decision, before the items are routed again."""
    cases = Case.objects.filter(item__in=item_ids, closed_at=None)
    cases.update(closed_at=timezone.now(), holder=None)
    set_state(item_ids, state)


def update_exemplars(item_ids: Sequence[int]) -> None:
    gold = Gold.objects.filter(item=OuterRef("item")).exclude(outcome=NO_SINGLE_ANSWER)
    Exemplar.objects.filter(item__in=item_ids).update(
        outcome=Coalesce(Subquery(gold.values("outcome")), Value("")),
        reason=Coalesce(
            Subquery(gold.values("decision__rationale")), Value(""), output_field=TextField()
        ),
    )


def _is_spot_checked(campaign: Campaign, ballot: Ballot, fate: routing.Settled) -> bool:
    # The uid's last digits are a random draw that the queue's order does not use.
    return (
        fate.source != "majority" and int(ballot.uid[15:], 16) % 100 < campaign.spot_check_percent
    )


def settle(campaign: Campaign, item_ids: Sequence[int], **_: Any) -> None:
    """Receives `items_changed`."""
    ballots = {i: each for i, each in load_ballots(item_ids).items() if each.state not in SET_ASIDE}
    decided = [i for i, each in ballots.items() if each.state not in Item.REVISABLE]
    rulings = _latest_rulings(decided)
    if routed_before := [i for i, each in ballots.items() if each.state not in Item.UNDER_WAY]:
        Gold.objects.filter(item__in=routed_before).delete()
        Case.objects.filter(item__in=routed_before, closed_at=None).delete()  # never claimed

    gold, cases, moves, reseated = [], [], defaultdict(list), []
    rules = rules_of(campaign)
    for item_id, ballot in ballots.items():
        decision_id, ruling = rulings.get(item_id, (None, None))
        match fate := routing.route(ballot.votes, rules, ruling):
            case routing.Settled():
                keys = (item_id, campaign.pk, ballot.prompt_key, decision_id)
                gold.append((*keys, *fate[:-1], to_json(fate.answers) if fate.answers else "{}"))
                state = State.DECIDED if ruling else State.AGREED
                if not ruling and _is_spot_checked(campaign, ballot, fate):
                    cases.append((item_id, "spot_check", 0, fate.outcome))
            case routing.Disputed():
                agreed = fate.contested and len({vote.outcome for vote in ballot.votes}) == 1
                cases.append(
                    (item_id, "contested" if agreed else "disagreement", fate.priority, "")
                )
                state = State.DISPUTED
            case routing.TieBreak():
                state = State.TIE_BREAK
            case routing.Discarded():
                state = State.DISCARDED
            case routing.Incomplete():
                state = State.LABELLING
        if state != ballot.state:
            moves[state.value].append(item_id)
        if state not in SAME_SEATS or ballot.state not in SAME_SEATS:
            reseated.append(item_id)

    insert_rows(
        Gold,
        "item_id, campaign_id, prompt_key, decision_id,"
        " outcome, controversial, contested, source, answers",
        gold,
    )
    now = sql_now()
    columns = "campaign_id, opened_at, item_id, reason, priority, agreed"
    insert_rows(Case, columns, [(campaign.pk, now, *case) for case in cases])
    for moved_to, moved in moves.items():
        set_state(moved, moved_to)
    recount_seats(campaign, reseated)
    if decided:
        update_exemplars(decided)
