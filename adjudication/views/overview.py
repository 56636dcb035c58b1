from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.cases import cases_left
from adjudication.starvation import able_annotators, apply_remedy, describe_starvation
from adjudication.status import Status, campaign_status
from annotation.holds import hold_on_annotator, hold_on_anyone
from annotation.models import Membership, Role
from annotation.queue import COUNTED_AHEAD, items_left
from annotation.rerouting import is_half_routed
from annotation.views.base import campaign_view, page
from demur.jobs.starting import unfinished_jobs
from demur.text import checked, counted


def _progress_bar(status: Status) -> list[dict[str, Any]]:
    decided = status["gold_by_source"].get("adjudication", 0)
    parts = [
        ("agreed", "Gold by agreement", "gold", status["gold"] - decided),
        ("decided", "Gold by adjudication", "adjudicated", decided),
        ("discarded", "Discarded", "discarded", status["discarded"]),
        ("discarded", "Withdrawn", "withdrawn", status["withdrawn"]),
        ("disputed", "Awaiting a decision", "cases", status["unresolved"] - status["labelling"]),
        ("labelling", "Being labelled", "labelling", status["labelling"]),
    ]
    segments, start = [], 0.0
    for kind, title, group, count in parts:
        width = count / (status["items"] or 1)
        part = {"kind": kind, "title": title, "group": group, "count": count}
        segments.append({**part, "start": start, "width": width})
        start += width
    return segments


def _managed(member: Membership) -> dict[str, Any]:
    campaign, status = member.campaign, campaign_status(member.campaign)
    most = max(status["gold_by_outcome"].values()) or 1
    annotators = set(able_annotators(campaign))
    people = campaign.members.order_by("-label_count", "name")
    return {
        "status": status,
        "jobs": unfinished_jobs(campaign.pk),
        "half_routed": is_half_routed(campaign),
        "segments": _progress_bar(status),
        "outcomes": [(key, n, n / most) for key, n in status["gold_by_outcome"].items()],
        "people": [
            (each, each in annotators, items_left(each) if each in annotators else 0)
            for each in people
            if each.label_count or each in annotators
        ],
    }


@campaign_view()
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    # Only managers see the campaign's counts: in a small one they give away others' labels.
    return page(
        request,
        member,
        "adjudication/overview.html",
        counted_ahead=COUNTED_AHEAD,
        hold=(hold_on_annotator if member.is_annotator else hold_on_anyone)(
            member, by_program=False
        ),
        left=items_left(member) if member.is_annotator else 0,
        cases_left=cases_left(member) if member.is_adjudicator else 0,
        **(_managed(member) if member.is_manager else {}),
    )


@campaign_view(Role.MANAGER)
def stuck(request: HttpRequest, member: Membership) -> HttpResponse:
    campaign = member.campaign
    if request.method == "POST":
        remedy, uid = (
            request.POST.get("remedy", ""),
            checked(request.POST.get("uid", ""), "uid", 99),
        )
        moved = apply_remedy(campaign, remedy, uid=uid, by=member.user)
        messages.success(request, f"Done, for {counted(moved, 'item')}.")
        return redirect("stuck", campaign.slug)
    return page(request, member, "adjudication/stuck.html", stuck=describe_starvation(campaign))
