"""One-time links that create the administrator, reset a password or open the demo."""

from datetime import timedelta
from typing import TypedDict

from django.db.models import QuerySet
from django.utils import timezone

from demur.accounts.models import AccountLink, SingleUseLink, User, digest, new_secret
from demur.accounts.users import find_or_create_user, hashed_password, shut_out, store_password
from demur.address import absolute_url
from demur.audit.log import record
from demur.db import write_transaction
from demur.errors import Invalid, UserError

LIFETIME = timedelta(days=2)
Purpose = AccountLink.Purpose


class IssuedLink(TypedDict):
    link: str


class DeadLink(UserError):
    status = 410

    def __init__(self) -> None:
        super().__init__("It has been used, replaced or has expired. Ask for a new one.")


def use_up(link: QuerySet) -> None:
    """Of two requests that carry one link, only the first gets past this."""
    if not link.filter(SingleUseLink.is_live()).update(used_at=timezone.now()):
        raise DeadLink


def _issue(purpose: Purpose, user: User | None) -> str:
    secret = new_secret()
    with write_transaction():
        AccountLink.objects.filter(purpose=purpose, user=user).delete()
        AccountLink.objects.create(
            purpose=purpose, user=user, digest=digest(secret), expires_at=timezone.now() + LIFETIME
        )
    return absolute_url(f"/link/{secret}/")


def setup_link() -> str | None:
    return None if User.objects.filter(is_admin=True).exists() else _issue(Purpose.SETUP, None)


def sign_in_link(user: User) -> str:
    return _issue(Purpose.SIGN_IN, user)


def reset_link(user: User, *, by: User | None) -> str:
    if not user.is_active:
        raise Invalid(f"The account {user.username} is deactivated.")
    with write_transaction():
        record(by, "reset link issued", user=user.username)
        return _issue(Purpose.RESET, user)


def live_link(secret: str) -> AccountLink:
    link = AccountLink.objects.filter(AccountLink.is_live(), digest=digest(secret)).first()
    if link is None or (link.user and not link.user.is_active):
        raise DeadLink
    return link


def redeem(link: AccountLink, *, username: str = "", password: str = "") -> User:
    """Use the link up, and return the account that it signs in to."""
    hashed = None if link.purpose == Purpose.SIGN_IN else hashed_password(password)
    with write_transaction():
        use_up(AccountLink.objects.filter(pk=link.pk))
        user = link.user or _create_administrator(username)
        if hashed:
            store_password(user, hashed)
    return user


def _create_administrator(username: str) -> User:
    # The link comes from the operator's console, so it may take a name that `invite` has used.
    user = find_or_create_user(username)
    shut_out(user)  # whoever held the name until now must not become the administrator
    user.is_admin = True
    user.save(update_fields=["is_admin"])
    record(user, "administrator created")
    return user
