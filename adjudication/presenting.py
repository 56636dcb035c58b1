"""What an adjudicator is shown of a case: the item alone, until they have given their view."""

from datetime import datetime
from typing import NotRequired, TypedDict

from adjudication.cases import next_case
from adjudication.decisions import can_change, own_view
from adjudication.models import Case, Comment, Decision, Gold
from adjudication.precedents import showable_to
from adjudication.routing import is_controversial, majority_answers
from adjudication.settling import load_ballots
from annotation.blinding import note_votes_shown
from annotation.models import Item, Label, Membership
from annotation.presenting import (
    AnswerEntry,
    BlindItem,
    Turn,
    answer_entry,
    blind_item,
    describe_idle,
)

SIBLINGS_SHOWN = 8
EXCERPT = 600


class VoteEntry(AnswerEntry):
    pseudonym: str
    round: str
    model_labelled: bool


class DecisionEntry(TypedDict):
    id: int
    outcome: str
    controversial: bool | None
    contested: bool | None
    rationale: str
    answers: dict[str, str]
    cause: str
    pinned: bool
    imported: bool
    own_case: bool
    model_labelled: bool
    at: datetime


class CommentEntry(TypedDict):
    author: str
    text: str
    at: datetime


class Sibling(TypedDict):
    """Another response to the same prompt, with its gold label."""

    response: str
    outcome: str
    source: str
    rationale: str


class Evidence(TypedDict):
    own_view: str
    reason: str
    note: str
    controversial: bool
    answers: dict[str, str]
    votes: list[VoteEntry]
    comments: list[CommentEntry]
    siblings: list[Sibling]
    decisions: list[DecisionEntry]


class CaseWork(Turn):
    case: NotRequired[int]
    item: NotRequired[BlindItem]
    evidence: NotRequired[Evidence]
    # On a case that the adjudicator has come back to.
    decision: NotRequired[DecisionEntry]
    can_change: NotRequired[bool]


def describe_vote(label: Label) -> VoteEntry:
    member = label.member
    return {
        "pseudonym": member.pseudonym,
        "round": label.round,
        "model_labelled": member.is_model,
        **answer_entry(label),
    }


def describe_decision(decision: Decision) -> DecisionEntry:
    return {
        "id": decision.pk,
        "outcome": decision.outcome,
        "controversial": decision.controversial,
        "contested": decision.contested,
        "rationale": decision.rationale,
        "answers": decision.answers,
        "cause": decision.cause,
        "pinned": hasattr(decision, "precedent"),
        "imported": decision.batch_id is not None,
        "own_case": decision.own_case,
        "model_labelled": decision.by_model,
        "at": decision.created_at,
    }


def comments_on(item_id: int) -> list[CommentEntry]:
    comments = Comment.objects.filter(case__item=item_id).select_related("member").order_by("pk")
    return [{"author": c.member.name, "text": c.text, "at": c.created_at} for c in comments]


def _siblings(member: Membership, item: Item) -> list[Sibling]:
    same_prompt = member.campaign.gold.filter(prompt_key=item.prompt_key).exclude(item=item)
    # By id, or SQLite would walk all of the campaign's gold, for the order of another index.
    found = showable_to(member, Gold.objects.filter(pk__in=same_prompt))
    found = found.select_related("item__content", "decision")
    shown = list(found.order_by("source", "pk")[:SIBLINGS_SHOWN])
    note_votes_shown(member, [gold.pk for gold in shown])
    return [
        {
            "response": gold.item.content.response[:EXCERPT],
            "outcome": gold.outcome,
            "source": gold.source,
            "rationale": gold.decision.rationale if gold.decision else "",
        }
        for gold in shown
    ]


def _evidence(member: Membership, case: Case, view: str) -> Evidence:
    counted = Label.objects.filter(item=case.item_id, counted=True).select_related("member")
    decisions = Decision.objects.filter(item=case.item_id).select_related("precedent")
    votes = load_ballots([case.item_id])[case.item_id].votes
    return {
        "own_view": view,
        "reason": case.get_reason_display(),
        "note": case.note,
        "controversial": is_controversial(votes),
        "answers": majority_answers(votes),
        "votes": list(map(describe_vote, counted.order_by("member__pseudonym"))),
        "decisions": list(map(describe_decision, decisions.order_by("pk"))),
        "comments": comments_on(case.item_id),
        "siblings": _siblings(member, case.item),
    }


def present_case(member: Membership, case: Case) -> CaseWork:
    work = CaseWork(state="ready", case=case.pk, item=blind_item(member.campaign, case.item_id))
    if view := own_view(member, case):
        work["evidence"] = _evidence(member, case, view)
    return work


def next_case_work(member: Membership, *, by_program: bool = False) -> CaseWork:
    case = next_case(member, by_program=by_program)
    return present_case(member, case) if isinstance(case, Case) else describe_idle(case)


def previous_case_work(member: Membership, *, before: int | None = None) -> CaseWork | None:
    """The case that the member decided last, or just before the case `before`."""
    mine = member.decisions.filter(case__isnull=False).select_related("case")
    if before and (later := mine.filter(case=before).first()) and later.case:
        mine = mine.filter(case__closed_at__lt=later.case.closed_at)
    decision = mine.order_by("-case__closed_at", "-pk").first()
    if decision is None or decision.case is None:
        return None
    work = present_case(member, decision.case)
    work["decision"], work["can_change"] = describe_decision(decision), can_change(member, decision)
    return work
