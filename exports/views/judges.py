from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.models import Membership, Role
from annotation.suggestions import common_values
from annotation.views.agreement import heat_map
from annotation.views.base import campaign_view, measured, page
from demur.errors import Invalid
from demur.text import counted
from demur.web import number_in
from exports.calibration import judges
from exports.calibration.comparing import compare_judges
from exports.calibration.errors import NO_VERDICT, judged_items, send_back
from exports.calibration.scorecard import score_judge


def _scope(request: HttpRequest) -> dict[str, str]:
    return {name: request.GET.get(name, "") for name in ("split", "model")}


@campaign_view(Role.MANAGER)
def all_judges(request: HttpRequest, member: Membership) -> HttpResponse:
    campaign, chosen, comparison = member.campaign, request.GET.getlist("judge"), None
    if "compare" in request.GET:
        try:
            comparison = measured(
                request, member, compare_judges, campaign, names=chosen, **_scope(request)
            )
        except Invalid as error:
            messages.error(request, str(error))
    listed = judges.list_judges(campaign)
    return page(
        request, member, "exports/judges.html", judges=listed, chosen=chosen, comparison=comparison
    )


@campaign_view(Role.MANAGER)
def scorecard(request: HttpRequest, member: Membership) -> HttpResponse:
    campaign, name = member.campaign, request.GET.get("judge", "")
    if request.method == "POST":
        level, posted = request.POST.get("level", ""), request.POST
        # The choices on the form are those of the level that it was shown with.
        values = dict(zip(posted.getlist("value"), posted.getlist("means"), strict=False))
        judge = judges.judge_named(campaign, posted.get("judge", ""))
        same_level = level == posted.get("shown_level")
        judges.map_values(judge, level=level, values=values if same_level else {}, by=member.user)
        messages.success(request, "Saved. The judge is scored again with these meanings.")
        return redirect(request.get_full_path())
    card = measured(request, member, score_judge, campaign, name=name, **_scope(request))
    stored = campaign.judges.filter(name=card["judge"]).first()
    classes = [each["key"] for each in card["classes"]]
    return page(
        request,
        member,
        "exports/scorecard.html",
        card=card,
        name=name,
        entry=judges.describe_judge(stored) if stored else None,
        levels=[judges.Level(each) for each in judges.levels_of(campaign.taxonomy)],
        classes=classes,
        columns=[*classes, NO_VERDICT],
        heat_map=heat_map(card["confusion"], [*classes, NO_VERDICT]),
        common=common_values(campaign),
    )


@campaign_view(Role.MANAGER)
def errors(request: HttpRequest, member: Membership) -> HttpResponse:
    query, name = request.GET, request.GET.get("judge", "")
    if request.method == "POST":
        acted = send_back(
            member.campaign, name, uids=request.POST.getlist("uid") or None, by=member.user
        )
        messages.success(request, f"Sent {counted(acted['changed'], 'item')} to adjudication.")
        return redirect(request.get_full_path())
    narrowed = {key: query.get(key, "") for key in ("split", "model", "gold", "verdict")}
    after = number_in(query, "after") or 0
    found = measured(request, member, judged_items, member, name=name, after=after, **narrowed)
    return page(request, member, "exports/errors.html", found=found, name=name)
