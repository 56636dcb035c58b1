"""Erasing a person. It cannot be undone."""

import re
import secrets
import shutil
from typing import Any

from axes.utils import reset as forget_failed_sign_ins
from django.contrib.auth.hashers import make_password
from django.db.models import Q, QuerySet

from annotation.importing.steps import folder_of, forget
from annotation.measuring import measurements
from annotation.models import Campaign, ImportBatch, Invitation, Membership
from annotation.seats import release_leases
from demur.accounts.models import User
from demur.accounts.users import shut_out
from demur.audit.log import record
from demur.audit.models import AuditEvent
from demur.db import write_transaction
from demur.errors import Conflict, Invalid, NotFound, quoted
from demur.jobs.models import Job
from demur.text import checked, person_name

# In stored JSON: keys whose values are Demur's own words, and keys whose own keys people chose.
OWN_WORDS = ("role", "roles", "routing", "format", "layout")
KEYED_BY_PEOPLE = ("models", "judges", "constants", "values", "columns")


def _pattern(name: str) -> str:
    """As a whole word. A file's name may spell a space as a hyphen or an underscore."""
    spelt = r"[\s_-]+".join(map(re.escape, name.split()))
    return rf"(?<![^\W_]){spelt}(?![^\W_])"


class _Scrubber:
    """Takes one name out of stored JSON, and spares other people's names that contain it."""

    def __init__(self, name: str) -> None:
        others = {
            *User.objects.values_list("username", flat=True),
            *Membership.objects.values_list("name", flat=True),
        } - {name}
        spared = [re.escape(each) for each in others if re.search(_pattern(name), each)]
        longer = "|".join(sorted(spared, key=len, reverse=True)) or "(?!)"
        self.found = re.compile(rf"((?:{longer})(?![^\W_]))|{_pattern(name)}", re.I)

    def without(self, value: Any, stand_in: str, under: str = "") -> Any:
        if under in OWN_WORDS:
            return value
        if isinstance(value, dict) and under in KEYED_BY_PEOPLE:
            return dict(self.without([*map(list, value.items())], stand_in))
        if isinstance(value, dict):
            return {key: self.without(each, stand_in, key) for key, each in value.items()}
        if isinstance(value, list):
            return [self.without(each, stand_in) for each in value]
        if isinstance(value, str):
            return self.found.sub(lambda match: match[1] or stand_in, value)
        return value

    def scrub(self, rows: QuerySet[Any], field: str, stand_in: str) -> None:
        for pk, value in list(rows.values_list("pk", field)):
            if (scrubbed := self.without(value, stand_in)) != value:
                rows.filter(pk=pk).update(**{field: scrubbed})


def _scrub_imports(campaign: Campaign, scrubber: _Scrubber, stand_in: str) -> None:
    """Files name people in their own names, their headers and their cells."""
    for batch in campaign.imports.all():
        kept = {each: getattr(batch, each) for each in ("files", "options", "report", "survey")}
        scrubbed = scrubber.without(kept, stand_in)
        if scrubbed == kept:
            continue
        # What is left of the upload names them too, and importing it would bring the name back.
        if batch.has_written:
            shutil.rmtree(folder_of(batch), ignore_errors=True)
            campaign.imports.filter(pk=batch.pk).update(**scrubbed)
        else:
            forget(batch)


def _erase_member(member: Membership, scrubber: _Scrubber) -> None:
    campaign = member.campaign
    with campaign.locked():
        member.name = member.pseudonym
        member.save(update_fields=["name"])
        member.set_roles([])
        member.opt_outs.all().delete()
        release_leases(campaign, member.assignments.all())
        _scrub_imports(campaign, scrubber, member.pseudonym)
        scrubber.scrub(AuditEvent.objects.filter(scope=campaign.pk), "detail", member.pseudonym)


def _erase_account(user: User, scrubber: _Scrubber) -> None:
    name, user.username = user.username, f"erased-{secrets.token_hex(4)}"
    user.password, user.last_login = make_password(None), None
    user.is_active = user.is_admin = False
    user.save()
    shut_out(user)
    Invitation.objects.filter(user=user).delete()
    forget_failed_sign_ins(username=name)
    scrubber.scrub(AuditEvent.objects.all(), "detail", user.username)


def erase_person(name: str, *, by: User | None) -> None:
    """An account, or a name that is known only from files. Their labels stay, under pseudonyms."""
    name = person_name(checked(name, "The name", 200))
    user = User.objects.filter(username=name).first()
    members = list(
        Membership.objects.filter(Q(name=name) | Q(user__username=name)).order_by("campaign")
    )
    if not user and not members:
        raise NotFound(f"Nobody is called {quoted(name)}.")
    if by and user == by:
        raise Invalid("Another administrator must erase your own account.")
    imports = ImportBatch.objects.filter(campaign__in=[each.campaign_id for each in members])
    if busy := imports.filter(job__state__in=Job.UNFINISHED).first():
        raise Conflict(
            f"An import into {busy.campaign.slug} is under way, and may name them."
            " Wait for it, or cancel it on the Jobs page."
        )
    scrubber = _Scrubber(name)
    with write_transaction():
        for member in members:
            _erase_member(member, scrubber)
        if user:
            _erase_account(user, scrubber)
        scrubber.scrub(Job.objects.exclude(error=""), "error", "(erased)")
        measurements().delete()  # their results name people
        record(by, "person erased", campaigns=len(members))
