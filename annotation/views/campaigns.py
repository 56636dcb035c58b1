from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.access import campaigns_of
from annotation.campaigns import create_campaign, update_campaign
from annotation.deletion import delete_campaign
from annotation.erasure import erase_person
from annotation.forms import CampaignForm, SettingsForm
from annotation.models import Campaign, Membership, Role
from annotation.views.base import campaign_view, page
from demur.accounts.users import require_admin
from demur.audit.log import read_log
from demur.web import number_in, signed_in


def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    mine = {member.campaign_id: member for member in user.memberships.all()}
    campaigns = [(campaign, mine.get(campaign.pk)) for campaign in campaigns_of(user)]
    archived = [each for each in campaigns if each[0].state == Campaign.State.ARCHIVED]
    context = {
        "campaigns": [each for each in campaigns if each not in archived],
        "archived": archived,
    }
    return render(request, "annotation/home.html", context)


def start(request: HttpRequest) -> HttpResponse:
    """Where a sign-in link leads: straight into the campaign, if there is just one."""
    slugs = campaigns_of(signed_in(request)).values_list("slug", flat=True)[:2]
    return redirect("overview", slugs[0]) if len(slugs) == 1 else redirect("home")


def new_campaign(request: HttpRequest) -> HttpResponse:
    require_admin(signed_in(request))
    form = CampaignForm(request)
    if form.is_valid():
        with form.showing_errors():
            campaign = create_campaign(by=signed_in(request), **form.campaign_settings())
            return redirect("overview", campaign.slug)
    return render(request, "annotation/new_campaign.html", {"form": form})


@campaign_view(Role.MANAGER)
def settings(request: HttpRequest, member: Membership) -> HttpResponse:
    campaign = member.campaign
    form = SettingsForm(request, campaign)
    if form.is_valid():
        with form.showing_errors():
            update_campaign(campaign, by=member.user, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("settings", campaign.slug)
    return page(request, member, "annotation/settings.html", form=form)


@campaign_view(Role.MANAGER)
def log(request: HttpRequest, member: Membership) -> HttpResponse:
    events = read_log(member.campaign_id, after=number_in(request.GET, "after"))
    return page(request, member, "annotation/log.html", log=events)


@require_POST
@campaign_view(Role.MANAGER)
def delete(request: HttpRequest, member: Membership) -> HttpResponse:
    delete_campaign(member.campaign, name=request.POST.get("name", ""), by=member.user)
    messages.success(request, f"{member.campaign.name} is being deleted.")
    return redirect("home")


@require_POST
def erase(request: HttpRequest) -> HttpResponse:
    require_admin(signed_in(request))
    erase_person(request.POST.get("name", ""), by=signed_in(request))
    messages.success(request, "Erased. Their labels stay, under pseudonyms.")
    return redirect("accounts")
