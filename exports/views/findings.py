from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

from annotation.models import Campaign, Membership, Role
from annotation.suggestions import common_values
from annotation.views.base import campaign_view, measured, page
from demur.errors import Invalid
from exports.findings.pairing import Contrast, contrast
from exports.findings.rates import Findings, find
from exports.findings.reports import write_report
from exports.formats import FORMATS
from exports.item_table import field_names

SLICES_SHOWN = 120


def attachment(blocks: Iterable[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, name)
    return StreamingHttpResponse(blocks, content_type, headers={"Content-Disposition": disposition})


def report_response(
    campaign: Campaign, format: str, found: Findings, paired: Contrast | None
) -> StreamingHttpResponse:
    kind = FORMATS["xlsx"].content_type if format == "xlsx" else "text/html; charset=utf-8"
    return attachment(
        write_report(campaign, format, found, paired), f"{campaign.slug}-findings.{format}", kind
    )


def findings_for(campaign: Campaign, *, by: list[str], **pairing: str) -> dict[str, Any]:
    """A choice that cannot be met gives its cause, and the findings without it."""
    paired = None
    try:
        paired = contrast(campaign, **pairing) if pairing["first"] or pairing["second"] else None
        return {"findings": find(campaign, by), "contrast": paired}
    except Invalid as error:
        return {"findings": find(campaign), "contrast": paired, "refusal": str(error)}


@campaign_view(Role.MANAGER)
def findings(request: HttpRequest, member: Membership) -> HttpResponseBase:
    campaign, query = member.campaign, request.GET
    asked: dict[str, Any] = {
        name: query.get(name, "") for name in ("field", "first", "second", "pair_by")
    }
    asked["by"] = query.getlist("by")
    if format := query.get("download"):
        found = findings_for(campaign, **asked)
        if "refusal" in found:
            raise Invalid(found["refusal"])
        return report_response(campaign, format, found["findings"], found["contrast"])
    found = measured(request, member, findings_for, campaign, **asked)
    if "refusal" in found:
        messages.error(request, found["refusal"])
    slices = found["findings"]["slices"]
    found["findings"]["slices"] = slices[:SLICES_SHOWN]
    context = {"fields": field_names(campaign), "common": common_values(campaign)}
    return page(
        request, member, "exports/findings.html", all_slices=len(slices), **found, **context
    )
