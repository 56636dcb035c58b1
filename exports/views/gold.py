from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from adjudication.status import totals
from adjudication.views.items import posted_selection
from annotation.models import Membership, Role
from annotation.suggestions import common_values
from annotation.views.base import campaign_view, measured, page
from demur.db import snapshot
from demur.text import checked
from demur.web import is_htmx, number_in
from exports import releases
from exports.datasheet import sections
from exports.downloads import finished_file, order_download
from exports.exporting import CHOICES, FILTERS, Order
from exports.formats import FORMATS


def _file_response(member: Membership, download_id: int) -> FileResponse:
    path, name = finished_file(member, download_id)
    return FileResponse(path.open("rb"), as_attachment=True, filename=name)


def _fulfil(member: Membership, order: Order) -> HttpResponseBase:
    download = order_download(member, order)
    return (
        _file_response(member, download.pk)
        if download.name
        else redirect("export", member.campaign.slug)
    )


@campaign_view(Role.MANAGER)
def export(request: HttpRequest, member: Membership) -> HttpResponseBase:
    campaign, posted = member.campaign, request.POST
    if "labels" in posted:
        return _fulfil(member, Order(posted.get("labels", ""), labels=True))
    if request.method == "POST":
        filters: dict[str, Any] = {
            name: checked(posted.get(name, ""), name, 500) for name in FILTERS
        }
        return _fulfil(
            member, Order(posted.get("format", ""), number_in(posted, "release"), **filters)
        )
    downloads = list(member.downloads.select_related("job").order_by("-pk"))
    context: dict[str, Any] = {
        "downloads": downloads,
        "busy": any(each.job and each.job.unfinished for each in downloads),
    }
    if not is_htmx(request):
        with snapshot():
            context["totals"] = totals(campaign)
        context |= {"formats": FORMATS, "choices": CHOICES, "common": common_values(campaign)}
    return page(
        request,
        member,
        "exports/export.html#downloads",
        releases=releases.list_releases(campaign),
        **context,
    )


@campaign_view(Role.MANAGER)
def download(request: HttpRequest, member: Membership, download_id: int) -> FileResponse:
    return _file_response(member, download_id)


@require_POST
@campaign_view(Role.MANAGER)
def export_selection(request: HttpRequest, member: Membership) -> HttpResponseBase:
    return _fulfil(
        member, Order(request.POST.get("format", ""), item_ids=posted_selection(request, member))
    )


@campaign_view(Role.MANAGER)
def release(request: HttpRequest, member: Membership, number: int) -> HttpResponse:
    campaign, against = member.campaign, number_in(request.GET, "against")
    shown = releases.release_numbered(campaign, number)
    comparison = None
    if against:
        is_slow = releases.is_slow_to_compare(campaign, against, number)
        comparison = measured(
            request, member, releases.compare_for, member, is_slow, old=against, new=number
        )
    return page(
        request,
        member,
        "exports/release.html",
        release=shown,
        datasheet=sections(shown.facts, shown),
        others=[each for each in releases.list_releases(campaign) if each["number"] != number],
        against=against,
        comparison=comparison,
    )
