from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation import campaigns
from annotation.access import campaigns_of, member_of
from annotation.agreement import Agreement, measure_agreement
from annotation.api.base import CampaignEndpoint
from annotation.deletion import delete_campaign
from annotation.erasure import erase_person
from annotation.models import Campaign, Role
from demur.accounts.api import AdminView
from demur.accounts.users import require_admin
from demur.api import PageQuery, body, documented, parsed
from demur.audit.log import LogPage, read_log
from demur.web import signed_in

tagged = extend_schema(tags=["campaigns"])


class Settings(serializers.Serializer):
    name = serializers.CharField(required=False)
    overlap = serializers.IntegerField(
        required=False, help_text="A change routes every item again."
    )
    guideline = serializers.CharField(required=False, allow_blank=True, help_text="Markdown.")
    routing = serializers.ChoiceField(Campaign.Routing.values, required=False)
    rationale_required = serializers.ChoiceField(Campaign.Rationale.values, required=False)
    allow_own_cases = serializers.BooleanField(required=False)
    show_reasoning = serializers.BooleanField(required=False)
    state = serializers.ChoiceField(Campaign.State.values, required=False)
    questions = serializers.ListField(child=serializers.CharField(), required=False)
    spot_check_percent = serializers.IntegerField(required=False)
    check_percent = serializers.IntegerField(required=False)
    practice_required = serializers.BooleanField(required=False)
    pass_percent = serializers.IntegerField(required=False)
    daily_cap = serializers.IntegerField(required=False, help_text="0 for none.")
    content_notice = serializers.CharField(required=False, allow_blank=True)
    lease_minutes = serializers.IntegerField(required=False)


class Named(serializers.Serializer):
    name = serializers.CharField()


class NewCampaign(Settings):
    slug = serializers.CharField(required=False, help_text="Made from the name, if not given.")
    taxonomy = serializers.CharField(
        required=False, help_text="`refusal`, `xstest`, or the text of a TOML file."
    )


@tagged
class Campaigns(APIView):
    @documented("list_campaigns", list[campaigns.CampaignEntry])
    def get(self, request: Request) -> Response:
        """The campaigns that you can open."""
        return Response([campaigns.summarise(each) for each in campaigns_of(signed_in(request))])

    @documented("create_campaign", campaigns.CampaignDetail, takes=NewCampaign, statuses=(201,))
    def post(self, request: Request) -> Response:
        """Create a campaign, in which you get every role. For administrators."""
        require_admin(signed_in(request))
        campaign = campaigns.create_campaign(by=signed_in(request), **body(request, NewCampaign))
        return Response(campaigns.describe(campaign), 201)


@tagged
class OneCampaign(CampaignEndpoint):
    role = None

    @documented("get_campaign", campaigns.CampaignDetail)
    def get(self, request: Request, slug: str) -> Response:
        """Its settings, outcomes and guideline."""
        return Response(campaigns.describe(self.campaign, for_manager=self.member.is_manager))

    @documented("update_campaign", campaigns.CampaignDetail, takes=Settings)
    def patch(self, request: Request, slug: str) -> Response:
        """Change its settings. For managers."""
        manager = member_of(signed_in(request), slug, Role.MANAGER)
        campaigns.update_campaign(self.campaign, by=manager.user, **body(request, Settings))
        return Response(campaigns.describe(self.campaign))


@tagged
class DeleteCampaign(CampaignEndpoint):
    @documented("delete_campaign", takes=Named)
    def post(self, request: Request, slug: str) -> Response:
        """Delete it for good, given its name. A large one goes in the background."""
        delete_campaign(self.campaign, by=self.member.user, **body(request, Named))
        return Response(status=204)


class Erase(AdminView):
    @documented("erase_person", takes=Named)
    def post(self, request: Request) -> Response:
        """Remove a person's identity, and keep their labels. For administrators."""
        erase_person(by=signed_in(request), **body(request, Named))
        return Response(status=204)


@tagged
class CampaignAgreement(CampaignEndpoint):
    @documented("measure_agreement", Agreement)
    def get(self, request: Request, slug: str) -> Response:
        """Agreement on first-round labels. `confusion` is in the order of `outcomes`."""
        return Response(measure_agreement(self.campaign))


@tagged
class CampaignLog(CampaignEndpoint):
    @documented("read_campaign_log", LogPage, query=PageQuery)
    def get(self, request: Request, slug: str) -> Response:
        """The audit log, newest first."""
        return Response(read_log(self.campaign.pk, **parsed(PageQuery, request.query_params)))
