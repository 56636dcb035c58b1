from django.http import HttpRequest, HttpResponse

from adjudication.cases import (
    case_in,
    case_on_offer,
    cases_left,
    colleagues_for,
    comment_on,
    pass_case,
)
from adjudication.decisions import Verdict, decide, give_view
from adjudication.models import Decision
from adjudication.presenting import next_case_work, previous_case_work
from annotation.holds import Idle
from annotation.models import Membership, Role
from annotation.presenting import describe_idle
from annotation.taxonomy import Question
from annotation.views.base import campaign_view, page, posted_answer
from annotation.wellbeing import set_preferences
from demur.errors import Invalid
from demur.web import number_in

TEMPLATE = "adjudication/adjudicate.html#bench"
CAUSES = Question("cause", "Why did they differ?", dict(Decision.Cause.choices))


def _act(request: HttpRequest, member: Membership) -> None:
    posted, action = request.POST, request.POST.get("action")
    if action == "accept":
        return set_preferences(member, accept_notice=True)
    case, answer = case_in(member.campaign, number_in(posted, "case")), posted_answer(posted)
    match action:
        case "skip":
            pass_case(member, case)
        case "pass":
            pass_case(member, case, to=posted.get("to", ""), comment=posted.get("comment", ""))
        case "comment":
            comment_on(member, case, posted.get("comment", ""))
        case "view":
            give_view(member, case, answer.outcome)
        case _:
            verdict = Verdict(*answer, cause=posted.get("cause", ""))
            decide(member, case, verdict, revises=number_in(posted, "revises"), pin="pin" in posted)


@campaign_view(Role.ADJUDICATOR)
def adjudicate(request: HttpRequest, member: Membership) -> HttpResponse:
    if "back" in request.GET:
        past = previous_case_work(member, before=number_in(request.GET, "back"))
        if past is None:
            raise Invalid("There is no earlier case.")
        return page(request, member, TEMPLATE, work=past, past=True, causes=CAUSES)
    if "peek" in request.GET:  # a page that nobody is watching must not claim a case
        offered = case_on_offer(member)
        idle = describe_idle(offered) if isinstance(offered, Idle) else {"ready": True}
        return page(request, member, TEMPLATE, work=idle)
    with member.campaign.locked():
        if request.method == "POST":
            _act(request, member)
        work = next_case_work(member)
    colleagues = (
        colleagues_for(member, case_in(member.campaign, work["case"])) if "case" in work else []
    )
    context = {"left": cases_left(member), "colleagues": colleagues, "causes": CAUSES}
    return page(request, member, TEMPLATE, work=work, **context)
