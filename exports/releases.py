"""Freezing gold as a numbered release, and reading one back."""

import hashlib
import json
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from tempfile import TemporaryFile
from typing import IO, Any, TypedDict

from django.conf import settings
from django.utils import timezone
from isal import isal_zlib
from msgspec import Struct, structs

from adjudication.status import totals
from annotation.blinding import note_votes_shown
from annotation.models import Campaign, Membership
from demur.accounts.models import User
from demur.audit.log import record
from demur.db import snapshot, write_transaction
from demur.errors import NotFound
from demur.json_text import json_bytes
from demur.progress import Report, unreported
from exports.datasheet import gather_facts
from exports.gold import gold_lines
from exports.lines import rows_in
from exports.models import Release, ReleaseBlock

BLOCK_BYTES = 1 << 20
CHANGES_LISTED = 200
BLOCKS_READ_IN_A_SECOND = 600


class Standing(Struct):
    """What two releases are compared by."""

    uid: str
    outcome: str | None
    controversial: bool
    contested: bool
    source: str
    answers: dict[str, str]


class ReleaseEntry(TypedDict):
    number: int | None
    checksum: str
    created_at: datetime
    gold: int
    unresolved: int


class Change(TypedDict):
    uid: str
    before: dict[str, Any]
    after: dict[str, Any]


class Comparison(TypedDict):
    """`changed` counts rows whose outcome, flags, source or answers differ."""

    added: int
    removed: int
    changed: int
    outcome_changed: int
    unchanged: int
    changes: list[Change]


def _latest(campaign: Campaign) -> Release | None:
    return campaign.releases.exclude(number=None).order_by("-number").first()


def _store(campaign: Campaign, lines: IO[bytes], release: Release, progress: Report) -> Release:
    with write_transaction():  # what a crash left behind
        campaign.releases.filter(
            number=None, created_at__lt=timezone.now() - timedelta(days=1)
        ).delete()
        release.save()
    size = lines.tell()
    lines.seek(0)
    while block := lines.read(BLOCK_BYTES) + lines.readline():
        progress("Storing the release", lines.tell(), size)
        data = isal_zlib.compress(block, 1)
        with write_transaction():
            release.blocks.create(data=data)
    with campaign.locked():
        latest = _latest(campaign)
        if latest and latest.checksum == release.checksum:  # another export got there first
            release.delete()
            return latest
        release.number = (latest.number or 0) + 1 if latest else 1
        release.save(update_fields=["number"])
    return release


def freeze(campaign: Campaign, *, by: User | None, progress: Report) -> tuple[Release, Any]:
    """The release that equals today's gold, with today's facts. It is new only if it must be."""
    with TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as lines:
        with snapshot():
            counts, digest = totals(campaign), hashlib.sha256()
            for block in gold_lines(campaign, progress):
                digest.update(block)
                lines.write(block)
            if (latest := _latest(campaign)) and latest.checksum == digest.hexdigest():
                was = (latest.facts["totals"], latest.facts["guideline_version"])
                is_current = was == (counts, campaign.guideline_version)
                return latest, latest.facts if is_current else gather_facts(campaign, counts)
            facts = gather_facts(campaign, counts)
        release = Release(campaign=campaign, checksum=digest.hexdigest(), facts=facts)
        release = _store(campaign, lines, release, progress)
    with write_transaction():
        record(by, "release frozen", campaign.pk, number=release.number, gold=counts["gold"])
    return release, facts


def release_numbered(campaign: Campaign, number: int) -> Release:
    release = campaign.releases.filter(number=number).first()
    if release is None:
        raise NotFound(f"This campaign has no release {number}.")
    return release


def describe_release(release: Release) -> ReleaseEntry:
    counts = release.facts["totals"]
    return {
        "number": release.number,
        "checksum": release.checksum,
        "created_at": release.created_at,
        "gold": counts["gold"],
        "unresolved": counts["unresolved"],
    }


def list_releases(campaign: Campaign) -> list[ReleaseEntry]:
    return list(map(describe_release, campaign.releases.exclude(number=None).order_by("-number")))


def release_blocks(release: Release, progress: Report) -> Iterator[bytes]:
    block_ids = list(release.blocks.order_by("pk").values_list("pk", flat=True))
    for done, block_id in enumerate(block_ids):
        progress("Writing", done, len(block_ids))
        yield isal_zlib.decompress(ReleaseBlock.objects.get(pk=block_id).data)


def compare_releases(old: Release, new: Release, progress: Report) -> Comparison:
    def verdicts(release: Release) -> Iterator[tuple[str, str]]:
        for row in rows_in(release_blocks(release, progress), Standing):
            fields = structs.asdict(row)
            yield fields.pop("uid"), sys.intern(json_bytes(fields).decode())

    before = dict(verdicts(old))
    found = Comparison(added=0, removed=0, changed=0, outcome_changed=0, unchanged=0, changes=[])
    for uid, now in verdicts(new):
        was = before.pop(uid, None)
        found["added" if was is None else "unchanged" if was == now else "changed"] += 1
        if was and was != now:
            change = Change(uid=uid, before=json.loads(was), after=json.loads(now))
            found["outcome_changed"] += change["before"]["outcome"] != change["after"]["outcome"]
            found["changes"] += [change] * (len(found["changes"]) < CHANGES_LISTED)
    found["removed"] = len(before)
    return found


def is_slow_to_compare(campaign: Campaign, *numbers: int) -> bool:
    """Long conversations make it so even where the items are few."""
    compared = campaign.releases.filter(number__in=numbers)
    return ReleaseBlock.objects.filter(release__in=compared).count() > BLOCKS_READ_IN_A_SECOND


def compare_for(member: Membership, old: int, new: int) -> Comparison:
    campaign = member.campaign
    found = compare_releases(
        release_numbered(campaign, old), release_numbered(campaign, new), unreported
    )
    shown = campaign.items.filter(uid__in=[change["uid"] for change in found["changes"]])
    note_votes_shown(member, list(shown.values_list("pk", flat=True)))
    return found
