from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from adjudication.browser.actions import ACTIONS, act_on, selection
from adjudication.browser.history import item_called, item_history
from adjudication.browser.listing import PAGE_SIZE, list_items
from adjudication.browser.search import FLAGS, GROUPS, Filter
from annotation.models import Membership, Role
from annotation.suggestions import common_values
from annotation.views.base import campaign_view, page
from demur.errors import Invalid
from demur.text import counted
from demur.web import is_htmx, number_in


def _filter(query: QueryDict) -> Filter:
    return Filter(
        votes=query.getlist("votes"), **{name: query.get(name, "") for name in Filter.names()}
    )


def posted_selection(request: HttpRequest, member: Membership) -> list[int]:
    """The ticked items, or all that match the filter in the address."""
    uids = None if request.POST.get("scope") == "all" else request.POST.getlist("uid")
    return selection(member.campaign, uids, _filter(request.GET))


def _act(request: HttpRequest, member: Membership, item_ids: list[int]) -> None:
    action, note = request.POST.get("action", ""), request.POST.get("note", "")
    acted = act_on(member.campaign, action, item_ids, note=note, by=member.user)
    news = f"{ACTIONS[action].title}: {'started' if acted['in_background'] else 'done'} for"
    unfit = acted["selected"] - acted["changed"]
    rest = f" It does not apply to the other {unfit:,}." * bool(unfit)
    messages.success(request, f"{news} {counted(acted['changed'], 'item')}.{rest}")


@campaign_view(Role.MANAGER)
def items(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        try:
            _act(request, member, posted_selection(request, member))
        except Invalid as error:
            messages.error(request, str(error))
        return redirect(request.get_full_path())
    wanted, after = _filter(request.GET), number_in(request.GET, "after") or 0
    most = min(number_in(request.GET, "most") or PAGE_SIZE, PAGE_SIZE)
    found = list_items(member, wanted, after=after, most=most)
    context = {"found": found, "room": most - len(found["results"]), "wanted": wanted}
    if not is_htmx(request):
        context |= {
            "groups": {key: title for key, (title, _) in GROUPS.items()},
            "flags": FLAGS,
            "actions": ACTIONS,
            "common": common_values(member.campaign),
            "annotators": member.campaign.members.filter(label_count__gt=0).order_by("name"),
        }
    return page(request, member, "adjudication/items.html#rows", **context)


@campaign_view(Role.MANAGER)
def item(request: HttpRequest, member: Membership, uid: str) -> HttpResponse:
    found = item_called(member.campaign, uid)
    if request.method == "POST":
        _act(request, member, [found.pk])
        return redirect("item", member.campaign.slug, uid)
    history = item_history(member, found)
    actions = {name: ACTIONS[name].title for name in history["actions"]}
    state = found.get_state_display()
    return page(
        request, member, "adjudication/item.html", history=history, state=state, actions=actions
    )
