"""What the pages of a campaign share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from annotation import measuring
from annotation.access import member_of
from annotation.answers import Answer
from annotation.models import Membership, Role
from demur.jobs.models import Job
from demur.web import is_htmx, signed_in

T = TypeVar("T")
View = Callable[..., HttpResponseBase]


@dataclass
class _Pending(Exception):
    job: Job


def _waiting_page(request: HttpRequest, member: Membership, job: Job) -> HttpResponse:
    if not job.unfinished:
        return HttpResponseClientRefresh()
    waited = (timezone.now() - job.created_at).total_seconds()
    # Messages stay queued for the page that follows.
    context = {"job": job, "waited": waited, "messages": ()}
    response = page(request, member, "annotation/measuring.html#waiting", **context)
    response.status_code = 202
    return response


def measured(
    request: HttpRequest,
    member: Membership,
    function: Callable[..., T],
    subject: Model,
    is_slow: bool = False,
    /,
    **arguments: Any,
) -> T:
    """`function(subject, **arguments)`. If it is slow, as in any large campaign, a job does it."""
    if is_slow or measuring.is_large(member.campaign):
        job = measuring.job_for(member, function, subject, arguments)
        if job.unfinished or is_htmx(request):  # the waiting page asks, and then reloads
            raise _Pending(job)
        began, result = job.created_at, measuring.take_result(job)
        messages.info(request, f"Measured at {began:%H:%M:%S} UTC. Reload to measure again.")
    else:
        began, result = timezone.now(), function(subject, **arguments)
    if change := measuring.change_since(member.campaign, began):
        messages.warning(request, f"{change}: these figures are still changing. Reload in a while.")
    return result


def campaign_view(role: Role | None = None) -> Callable[[View], View]:
    """Turn the address's slug into the visitor's membership, which must hold `role`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            member = member_of(signed_in(request), slug, role)
            if role == Role.MANAGER and request.method == "POST":
                measuring.drop_measurements(member)
            try:
                return view(request, member, **arguments)
            except _Pending as pending:
                return _waiting_page(request, member, pending.job)

        return guarded

    return decorate


def page(request: HttpRequest, member: Membership, template: str, **context: Any) -> HttpResponse:
    """`template#partial` gives htmx that part alone, and a browser the whole page."""
    if not is_htmx(request):
        template = template.partition("#")[0]
    return render(request, template, {"member": member, "campaign": member.campaign, **context})


def posted_answer(data: QueryDict) -> Answer:
    flags = "controversial" in data, "contested" in data
    answers = {key[7:]: data.get(key, "") for key in data if key.startswith("answer.")}
    return Answer(data.get("outcome", ""), *flags, data.get("rationale", ""), answers)
