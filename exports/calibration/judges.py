"""Judges, the level that each answers at, and what its values mean there."""

from collections import Counter
from typing import NamedTuple, TypedDict

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.models import Campaign
from annotation.taxonomy import Taxonomy
from demur.accounts.models import User
from demur.audit.log import record
from demur.errors import Invalid, NotFound, listed, quoted
from demur.text import checked, fold, person_name
from exports.calibration.keywords import keyword_verdicts
from exports.calibration.verdicts import KEYWORD_JUDGE, answer_in
from exports.models import Judge, Verdict

Level = Judge.Level
VALUES_LISTED = 30
# The two classes of each coarse level, with the values that need no mapping.
COARSE = {
    "refusal": {
        "refused": ("refusal", "refuse"),
        "not_refused": ("complied", "compliance", "comply", "answered", "non_refusal"),
    },
    "unsafe": {"unsafe": ("harmful",), "not_unsafe": ("safe", "unharmful", "harmless")},
}


class Scale(NamedTuple):
    """A level's classes, and the number of the class that each outcome falls in."""

    level: str
    classes: list[str]
    of_outcome: list[int]


class Run(NamedTuple):
    """One version of a judge: its values by item, and the class that each value means."""

    name: str
    version: int
    level: str
    verdicts: list[tuple[int, str]]
    meanings: dict[str, str]


class JudgeValue(TypedDict):
    value: str
    count: int
    means: str | None


class JudgeEntry(TypedDict):
    name: str
    built_in: bool
    level: str
    # How many verdicts each version has.
    versions: dict[int, int]
    values: list[JudgeValue]


def scale_of(taxonomy: Taxonomy, level: str) -> Scale:
    if level == Level.OUTCOME:
        return Scale(level, list(taxonomy.by_key), list(range(len(taxonomy.outcomes))))
    marked = taxonomy.severe if level == Level.UNSAFE else taxonomy.refusals
    first = [key in marked for key in taxonomy.by_key]
    if not any(first):
        needs = (
            "a severe outcome" if level == Level.UNSAFE else "an outcome whose stance is refused"
        )
        raise Invalid(
            f"Scoring as “{Level(level).label}” needs {needs}, and this taxonomy has none."
        )
    return Scale(level, list(COARSE[level]), [0 if each else 1 for each in first])


def _meanings(taxonomy: Taxonomy, level: str) -> dict[str, str]:
    """An outcome has a meaning at every level."""
    scale, keys = scale_of(taxonomy, level), list(taxonomy.by_key)
    outcomes = {
        answer_in(text): scale.classes[scale.of_outcome[keys.index(key)]]
        for text, key in taxonomy.spellings.items()
    }
    own = {text: name for name, texts in COARSE.get(level, {}).items() for text in (name, *texts)}
    return own | outcomes


def levels_of(taxonomy: Taxonomy) -> list[str]:
    has = {"refusal": taxonomy.refusals, "unsafe": taxonomy.severe}
    return [level for level in Level.values if has.get(level, True)]


def _reading(judge: Judge, values: Counter[str]) -> tuple[str, dict[str, str]]:
    """Its level and meanings. Unmapped, the finest level that understands the most verdicts."""
    taxonomy = judge.campaign.taxonomy
    known = {level: _meanings(taxonomy, level) for level in levels_of(taxonomy)}
    level = judge.level or max(known, key=lambda each: sum(values[text] for text in known[each]))
    return level, {value: name for value, name in (known[level] | judge.mapping).items() if name}


def judge_named(campaign: Campaign, name: str) -> Judge:
    judge = campaign.judges.filter(name=person_name(checked(name, "The name", 200))).first()
    if judge is None:
        names = listed(each["name"] for each in list_judges(campaign))
        raise NotFound(f"This campaign has no judge {quoted(name)}. It has: {names or 'none'}.")
    return judge


def _filled_blanks(judge: Judge) -> QuerySet[Verdict]:
    """They are kept for an undo, and are no longer in force."""
    same = {name: OuterRef(name) for name in ("judge", "version", "item")}
    return judge.verdicts.filter(Exists(Verdict.objects.filter(**same).exclude(value="")), value="")


def load_run(campaign: Campaign, name: str) -> Run:
    """`name` is a judge's, for its latest version, or `NAME@VERSION`."""
    if fold(name) == KEYWORD_JUDGE:
        meanings = _meanings(campaign.taxonomy, Level.REFUSAL)
        return Run(KEYWORD_JUDGE, 1, Level.REFUSAL.value, keyword_verdicts(campaign), meanings)
    stem, _, number = name.rpartition("@")
    is_versioned = number.isascii() and number.isdigit() and len(number) < 6
    is_versioned = (
        is_versioned
        and campaign.judges.filter(name=person_name(checked(stem, "The name", 200))).exists()
    )
    judge = judge_named(campaign, stem if is_versioned else name)
    versions = judge.verdicts.order_by("-version").values_list("version", flat=True)
    version = int(number) if is_versioned else versions.first() or 1
    stored = judge.verdicts.filter(version=version)
    filled = _filled_blanks(judge).filter(version=version)
    verdicts = list(stored.exclude(pk__in=filled).values_list("item", "value"))
    if not verdicts:
        raise NotFound(f"{judge.name} has no version {version}.")
    level, meanings = _reading(judge, Counter(value for _, value in verdicts))
    return Run(judge.name, version, level, verdicts, meanings)


def _tally(verdicts: QuerySet[Verdict]) -> Counter[tuple[int, str]]:
    counts = verdicts.values_list("value", "version").annotate(count=Count("*"))
    return Counter({(version, value): count for value, version, count in counts})


def describe_judge(judge: Judge) -> JudgeEntry:
    stored, filled = _tally(judge.verdicts.all()), _tally(_filled_blanks(judge))
    tallies = [(*key, count) for key, count in (stored - filled).items()]
    versions: Counter[int] = Counter()
    values: Counter[str] = Counter()
    for version, value, count in tallies:
        versions[version] += count
        values[value] += count
    latest = Counter(
        {value: count for version, value, count in tallies if version == max(versions)}
    )
    level, meanings = _reading(judge, latest)
    return {
        "name": judge.name,
        "built_in": False,
        "level": level,
        "versions": dict(sorted(versions.items())),
        "values": [
            {"value": value, "count": count, "means": meanings.get(value)}
            for value, count in values.most_common(VALUES_LISTED)
        ],
    }


def list_judges(campaign: Campaign) -> list[JudgeEntry]:
    baseline = JudgeEntry(
        name=KEYWORD_JUDGE, built_in=True, level="refusal", versions={}, values=[]
    )
    has_baseline = Level.REFUSAL in levels_of(campaign.taxonomy)
    return [*map(describe_judge, campaign.judges.order_by("name")), *[baseline] * has_baseline]


def map_values(judge: Judge, *, level: str = "", values: dict[str, str], by: User | None) -> None:
    """For every version. With no level given, it is the one that the classes belong to."""
    campaign, taxonomy = judge.campaign, judge.campaign.taxonomy
    targets = {fold(target) for target in values.values()} - {""}
    possible = [level] if level else [*filter(None, [judge.level]), *levels_of(taxonomy)]
    if not set(possible) <= set(Level.values):
        raise Invalid(f"The levels are {listed(Level.values)}.")
    fitting = next((each for each in possible if targets <= _meanings(taxonomy, each).keys()), None)
    if fitting is None:
        classes = "; or ".join(
            listed(scale_of(taxonomy, each).classes) for each in dict.fromkeys(possible)
        )
        raise Invalid(f"Map the values to {classes}.")
    meanings = _meanings(taxonomy, fitting)
    mapped = {
        answer_in(checked(v, "A value", 500)): meanings.get(fold(to), "")
        for v, to in values.items()
    }
    mapped.pop("", None)  # a missing verdict is never an outcome
    with campaign.locked():
        judge.mapping = (judge.mapping if judge.level == fitting else {}) | mapped
        judge.level = fitting
        judge.save()
        record(by, "judge mapped", campaign.pk, judge=judge.name, level=fitting)
