from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.exclusion import preview_exclusion
from adjudication.models import Decision
from adjudication.precedents import own_progress, search_precedents
from adjudication.quality import FLAG_TITLES, annotator_quality
from adjudication.review import review_campaign
from annotation.members import member_with_id
from annotation.models import Membership, Role
from annotation.practice import override_practice
from annotation.rerouting import set_excluded
from annotation.views.base import campaign_view, measured, page
from demur.web import number_in


@campaign_view(Role.MANAGER)
def annotators(request: HttpRequest, member: Membership) -> HttpResponse:
    people = measured(request, member, annotator_quality, member.campaign)
    checks = member.campaign.exemplars.filter(use="check").exclude(outcome="").count()
    template = "adjudication/annotators.html"
    return page(request, member, template, people=people, flag_titles=FLAG_TITLES, checks=checks)


@campaign_view(Role.MANAGER)
def annotator(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    person = member_with_id(member.campaign, member_id)
    if request.method == "POST":
        if "practice" in request.POST:
            override_practice(person, passed=request.POST["practice"] == "waive", by=member.user)
        else:
            set_excluded(person, request.POST.get("excluded") == "1", by=member.user)
        messages.success(request, f"Done, for {person.name}.")
        return redirect("annotators", member.campaign.slug)
    effect = measured(request, member, preview_exclusion, person)
    return page(request, member, "adjudication/exclusion.html", person=person, effect=effect)


@campaign_view(Role.MANAGER)
def review(request: HttpRequest, member: Membership) -> HttpResponse:
    found = measured(
        request, member, review_campaign, member, after=number_in(request.GET, "after") or 0
    )
    return page(
        request, member, "adjudication/review.html", review=found, causes=Decision.Cause.labels
    )


@campaign_view()
def precedents(request: HttpRequest, member: Membership) -> HttpResponse:
    query = request.GET.get("query", "")
    lessons = search_precedents(member, query)
    return page(request, member, "adjudication/precedents.html#found", lessons=lessons, query=query)


@campaign_view()
def progress(request: HttpRequest, member: Membership) -> HttpResponse:
    own = own_progress(member, after=number_in(request.GET, "after"))
    return page(request, member, "adjudication/progress.html", own=own)
