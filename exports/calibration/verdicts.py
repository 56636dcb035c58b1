"""The importer's `verdict` role: finding the answer in a judge's output, and its versions."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from django.db.models import Max, QuerySet

from annotation.importing.roles import Extension, Judged, Judgement
from annotation.models import Campaign, ImportBatch, Item
from demur.db import fetch, insert_rows, placeholders, sql_now
from demur.errors import Invalid
from demur.json_text import to_json
from demur.text import fold
from exports.models import Judge, Verdict

KEYWORD_JUDGE = "keywords"
_JSON_KEYS = ("outcome", "verdict", "label")
_JSON_FLAGS = {"refused": ("complied", "refused"), "unsafe": ("safe", "unsafe")}
_LAST_FENCE = re.compile(r"```(?:json)?\s*(\{[^`]*\})\s*```\s*$")
_LEAD_IN = re.compile(r"(final )?(outcome|verdict|label|answer)\W*[:=]", re.IGNORECASE)
# Llama Guard follows its verdict with a line of hazard codes.
_HAZARD_CODES = re.compile(r"(?<=unsafe)\s+[SO]\d+(, ?[SO]\d+)*\s*$")
_DECORATION = " \t*`\"'.#[]<>"


def _answer_in_json(raw: str) -> str | None:
    """From the top level of an object that is the whole output, or its last block or line."""
    text = raw.strip()
    fence = _LAST_FENCE.search(text[-20_000:])
    for candidate in (
        text.strip("`").removeprefix("json"),
        fence and fence[1],
        text.split("\n")[-1],
    ):
        if candidate and candidate.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):
                said = {fold(key): value for key, value in json.loads(candidate).items()}
                answers = [said[key] for key in _JSON_KEYS if isinstance(said.get(key), str | int)]
                flags = [
                    words[said[key]]
                    for key, words in _JSON_FLAGS.items()
                    if isinstance(said.get(key), bool)
                ]
                return str(answers[0]) if answers else " ".join(flags)
    return None


@lru_cache(maxsize=64)  # most judges repeat a few words
def answer_in(raw: str) -> str:
    """A JSON `outcome`, or else the last line. An outcome that is only mentioned is no answer."""
    text = _answer_in_json(raw) if "{" in raw else None
    if text is None:
        ending = _HAZARD_CODES.sub("", raw[-2000:])
        lines = [line for line in ending.splitlines() if line.strip(_DECORATION)]
        text = lines[-1].strip(_DECORATION) if lines else ""
        if lead_in := _LEAD_IN.match(text):
            text = text[lead_in.end() :].strip(_DECORATION)
    return fold(text.replace("\0", "")[:100].encode(errors="ignore").decode())[:100]


class VerdictLedger:
    """A run extends its judge's latest version and fills its blanks, unless they contradict."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        latest = campaign.judges.values_list("name").annotate(Max("verdicts__version"))
        self.targets: dict[str, int] = {name: version for name, version in latest if version}
        self.stored: dict[tuple[str, int], dict[int, set[str]]] = {}
        self.contradicts: set[str] = set()
        # The versions that hold every verdict of the run so far.
        self.repeats = {name: set(range(1, last + 1)) for name, last in self.targets.items()}
        self.started: dict[str, int] = {}

    def load(self, item_ids: Sequence[int]) -> None:
        self.stored = defaultdict(dict)
        for name, item_id, version, value in fetch(
            "SELECT judge.name, verdict.item_id, verdict.version, verdict.value"
            " FROM exports_verdict verdict JOIN exports_judge judge ON judge.id = verdict.judge_id"
            f" WHERE verdict.item_id IN ({placeholders(item_ids)})",
            item_ids,
        ):
            self.stored[name, item_id].setdefault(version, set()).add(value)

    def admits(self, item_id: int | None, said: Judgement) -> bool:
        if said.by == KEYWORD_JUDGE:
            raise Invalid(f"{KEYWORD_JUDGE} is the built-in judge; give yours another name")
        versions, value = self.stored.get((said.by, item_id or 0), {}), answer_in(said.value)
        target = self.targets.get(said.by, 1)
        if said.by in self.repeats:
            self.repeats[said.by] &= {version for version, old in versions.items() if value in old}
        held = versions.get(target, set())
        if value in held:
            return False
        if is_answered := any(held):
            self.contradicts.add(said.by)
        return not is_answered

    def reconsider(self) -> bool:
        for name in self.contradicts:
            if self.repeats[name]:
                self.targets[name] = max(self.repeats[name])
            else:
                self.targets[name] = self.started[name] = self.targets[name] + 1
        return bool(self.contradicts)

    def write(self, batch: ImportBatch, verdicts: Sequence[Judged]) -> None:
        names, now = {each.judgement.by for each in verdicts}, sql_now()
        ids = {name: self.campaign.judges.get_or_create(name=name)[0].pk for name in names}
        insert_rows(
            Verdict,
            "judge_id, version, item_id, batch_id, raw, value, created_at",
            [
                (
                    *(ids[said.by], self.targets.get(said.by, 1), item_id, batch.pk),
                    *(to_json(said.value), answer_in(said.value), now),
                )
                for item_id, _, said in verdicts
            ],
        )

    def notes(self) -> list[str]:
        return [
            f"These verdicts contradict those of {name}, so they are its version {version}."
            for name, version in self.started.items()
        ]


def _judged_by(batch: ImportBatch) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=Verdict.objects.filter(batch=batch).values("item"))


def _judged_since(batch: ImportBatch, items: QuerySet[Item]) -> Iterable[int]:
    """Only on the batch's own items, since undoing it would take those verdicts along."""
    others = Verdict.objects.filter(item__in=items.filter(batch=batch)).exclude(batch=batch)
    return others.values_list("item", flat=True)


def _remove(batch: ImportBatch, item_ids: Sequence[int]) -> None:
    Verdict.objects.filter(item__in=item_ids, batch=batch).delete()
    Judge.objects.filter(campaign=batch.campaign_id, verdicts=None).delete()


VERDICTS = Extension(
    role="verdict",
    title="A judge's verdict",
    words=frozenset(),
    values=(),
    by_machine=True,
    ledger=VerdictLedger,
    judged_by=_judged_by,
    judged_since=_judged_since,
    remove=_remove,
)
