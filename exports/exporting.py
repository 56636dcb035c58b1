"""One export: which rows, in which format, as one file or as a folder."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import compress
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TypedDict

from django.conf import settings

from adjudication.models import Gold
from adjudication.status import Totals, count_gold, totals
from annotation.blinding import note_gold_shown, note_votes_shown
from annotation.campaigns import describe
from annotation.models import Campaign, Membership
from annotation.taxonomy import NO_SINGLE_ANSWER
from demur.audit.log import record
from demur.db import snapshot
from demur.errors import Invalid, listed
from demur.progress import Report, unreported
from demur.tables.table import blocks_of
from exports.datasheet import as_markdown, gather_facts, sections
from exports.formats import FORMATS, Bundle, Files
from exports.gold import gold_lines
from exports.lines import rows_in
from exports.models import Release
from exports.raw_labels import raw_labels
from exports.releases import freeze, release_blocks, release_numbered

FLAGS = ("controversial", "contested", "not-controversial", "not-contested")
CHOICES = {
    "format": tuple(FORMATS),
    "split": ("dev", "test"),
    "flag": FLAGS,
    "source": tuple(Gold.Source.values),
}
FILTERS = ("split", "model", "flag", "source")


class Facets(TypedDict):
    """The fields of a gold row that it is filtered and counted by."""

    split: str
    model: str | None
    source: str
    outcome: str | None
    controversial: bool
    contested: bool


@dataclass
class Order:
    """With no release named, today's gold is frozen as one, unless it is the latest already."""

    format: str = "jsonl"
    release: int | None = None
    split: str = ""
    model: str = ""
    flag: str = ""
    source: str = ""
    # All raw labels, and not gold.
    labels: bool = False
    # Today's gold of these items alone, which is no release.
    item_ids: list[int] | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (getattr(self, name) or name == "format") and getattr(self, name) not in choices:
                raise Invalid(f"{name} must be one of {listed(choices)}.")
        if self.labels and (self.release or self.filters):
            raise Invalid("Raw labels are exported whole, and belong to no release.")

    @property
    def filters(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in FILTERS if getattr(self, name)}

    @property
    def measures(self) -> bool:
        """Whether it goes through the whole campaign, as a datasheet's agreement does."""
        return self.item_ids is None or self.format not in ("jsonl", "csv")

    def keeps(self, row: Any) -> bool:
        return all(
            row[value.removeprefix("not-")] != value.startswith("not-")
            if name == "flag"
            else row[name] == value
            for name, value in self.filters.items()
        )


class Export(NamedTuple):
    stem: str
    format: str
    totals: Totals
    release: Release | None
    files: Files

    @property
    def is_folder(self) -> bool:
        return not FORMATS[self.format].content_type

    @property
    def name(self) -> str:
        """As a download. The count travels in it, since some formats have no place inside."""
        unresolved = f"-{self.totals['unresolved']}-unresolved" * bool(self.totals["unresolved"])
        return f"{self.stem}{unresolved}" + (
            f"-{self.format}.zip" if self.is_folder else f".{self.format}"
        )

    def blocks(self) -> Iterable[bytes]:
        """As one file: a folder is zipped."""
        return _zipped(self.files) if self.is_folder else next(self.files)[1]


def _zipped(files: Files) -> Iterator[bytes]:
    with TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, blocks in files:
                with archive.open(name, "w", force_zip64=True) as member:
                    member.writelines(blocks)
        yield from blocks_of(file)


def _files(format: str, bundle: Bundle) -> Files:
    yield from import_module(f"exports.formats.{format.replace('-', '_')}").files(bundle)
    if not FORMATS[format].content_type and format != "hf":  # its card is the datasheet
        usage = f"In this folder:\n\n    {FORMATS[format].command}\n\n"
        yield "README.md", [(usage + as_markdown(bundle.datasheet)).encode()]


def _of_release(
    campaign: Campaign, order: Order, release: Release, facts: Any, progress: Report
) -> Export:
    def lines() -> Iterator[bytes]:
        for block in release_blocks(release, progress):
            if order.filters:
                block = b"".join(
                    compress(block.splitlines(True), map(order.keeps, rows_in([block], Facets)))
                )
            yield block

    counts = facts["totals"]
    if order.filters:
        kept = (
            (r["source"], r["outcome"] or NO_SINGLE_ANSWER, 1) for r in rows_in(lines(), Facets)
        )
        counts = counts | count_gold(counts["gold_by_outcome"], kept)
    only = ", ".join(f"{name} {value}" for name, value in order.filters.items())
    if only and not counts["gold"]:
        raise Invalid(f"No gold of release {release.number} has {only}.")
    facts = {**facts, "totals": counts}
    bundle = Bundle(facts, sections(facts, release, only), lines)
    stem = f"{campaign.slug}-gold-r{release.number}" + "-part" * bool(only)
    return Export(stem, order.format, counts, release, _files(order.format, bundle))


def _of_selection(campaign: Campaign, order: Order, progress: Report) -> Export:
    chosen = set(order.item_ids or ())
    with snapshot():
        counts, kept = totals(campaign, chosen), list(gold_lines(campaign, progress, chosen))
        facts: Any = gather_facts(campaign, counts) if order.measures else describe(campaign)
    only = "a selection; agreement is the whole campaign's"
    datasheet = sections(facts, None, only) if order.measures else []
    bundle = Bundle(facts, datasheet, lambda: iter(kept))
    return Export(
        f"{campaign.slug}-selection", order.format, counts, None, _files(order.format, bundle)
    )


def _of_labels(campaign: Campaign, order: Order, progress: Report) -> Export:
    with snapshot():
        counts = totals(campaign)
    files = iter([(f"labels.{order.format}", raw_labels(campaign, order.format, progress))])
    return Export(f"{campaign.slug}-labels", order.format, counts, None, files)


def begin_export(
    campaign: Campaign, order: Order, *, by: Membership | None, progress: Report = unreported
) -> Export:
    user = by.user if by else None
    if order.labels:
        export = _of_labels(campaign, order, progress)
    elif order.item_ids is not None:
        export = _of_selection(campaign, order, progress)
    elif order.release is not None:
        release = release_numbered(campaign, order.release)
        export = _of_release(campaign, order, release, release.facts, progress)
    else:
        export = _of_release(
            campaign, order, *freeze(campaign, by=user, progress=progress), progress
        )
    if by and order.labels:
        note_votes_shown(by, list(campaign.labels.values_list("item", flat=True).distinct()))
    elif by:
        note_gold_shown(by)
    with campaign.locked():
        record(user, "exported", campaign.pk, file=export.name)
    return export
