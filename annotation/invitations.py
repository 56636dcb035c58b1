"""Invitations.

An account that nobody has claimed holds no role. Roles come with the link that names them, so
a manager who invites a name that another campaign has also invited gains nothing of the other's.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NotRequired, TypedDict

from django.utils import timezone

from annotation.members import grant_roles, valid_roles
from annotation.models import Campaign, Invitation, Membership, Role
from demur.accounts.links import DeadLink, use_up
from demur.accounts.models import User, digest, new_secret
from demur.accounts.tokens import issue_token
from demur.accounts.users import find_or_create_user, hashed_password, store_password
from demur.address import absolute_url
from demur.audit.log import record
from demur.errors import Forbidden, Invalid, NotFound

LIFETIME = timedelta(days=14)


class Invited(TypedDict):
    user: str
    roles: list[str]
    link: str
    has_account: bool
    token: NotRequired[str]


class PendingInvitation(TypedDict):
    id: int
    user: str
    roles: list[str]
    expires_at: datetime


def invite(
    campaign: Campaign,
    username: str,
    roles: Iterable[str],
    *,
    by: User | None,
    with_token: bool = False,
) -> Invited:
    """Only the operator (`by` is None) adds an account's holder without their accepting."""
    asked, secret = valid_roles(roles), new_secret()
    if not asked:
        raise Invalid("Choose at least one role.")
    with campaign.locked():
        user = find_or_create_user(username)
        if not user.is_active:
            raise Invalid(f"The account {user.username} is deactivated.")
        token = issue_token(user, name="from the command line", by=by) if with_token else None
        belongs = campaign.members.filter(Membership.holding(*Role.values), user=user).exists()
        if belongs or (user.claimed and by is None):
            grant_roles(campaign, user, asked, by=by)
        if with_token:
            campaign.members.filter(user=user).update(is_scripted=True)
        campaign.invitations.filter(user=user, used_at=None).delete()
        campaign.invitations.create(
            user=user, roles=asked, digest=digest(secret), expires_at=timezone.now() + LIFETIME
        )
        record(by, "invited", campaign.pk, user=user.username, roles=", ".join(asked))
    link = absolute_url(f"/invite/{secret}/")
    invited = Invited(user=user.username, roles=asked, link=link, has_account=user.claimed)
    if token:
        invited["token"] = token
    return invited


def pending_invitations(campaign: Campaign) -> list[PendingInvitation]:
    joined = campaign.members.filter(Membership.holding(*Role.values)).values("user")
    waiting = campaign.invitations.filter(Invitation.is_live()).exclude(user__in=joined)
    return [
        {
            "id": each.pk,
            "user": each.user.username,
            "roles": each.roles,
            "expires_at": each.expires_at,
        }
        for each in waiting.select_related("user").order_by("id")
    ]


def revoke_invitation(campaign: Campaign, invitation_id: int, *, by: User | None) -> None:
    with campaign.locked():
        invitation = campaign.invitations.filter(pk=invitation_id, used_at=None).first()
        if invitation is None:
            raise NotFound
        invitation.delete()
        record(by, "invitation revoked", campaign.pk, user=invitation.user.username)


def live_invitation(secret: str) -> Invitation:
    found = Invitation.objects.filter(Invitation.is_live(), digest=digest(secret))
    invitation = found.filter(user__is_active=True).select_related("campaign", "user").first()
    if invitation is None:
        raise DeadLink
    return invitation


def accept_as_newcomer(invitation: Invitation, *, password: str) -> User:
    hashed = hashed_password(password)
    with invitation.campaign.locked():
        # Checked in the update itself: the account may have been claimed since the page loaded.
        if not User.objects.filter(pk=invitation.user_id, claimed=False).update(claimed=True):
            raise Forbidden("This account is in use. Sign in to it, then open the link again.")
        store_password(invitation.user, hashed)
        accept(invitation, user=invitation.user)
    return invitation.user


def accept(invitation: Invitation, *, user: User) -> None:
    if user != invitation.user:
        raise Forbidden(f"This invitation is for {invitation.user.username}.")
    with invitation.campaign.locked():
        use_up(Invitation.objects.filter(pk=invitation.pk))
        grant_roles(invitation.campaign, user, invitation.roles, by=user)
