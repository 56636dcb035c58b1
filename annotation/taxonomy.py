"""The outcomes that a campaign labels with. They are data: no code names one."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from demur.errors import Invalid, listed, quoted
from demur.tables.decoding import decode
from demur.text import checked, fold

FOLDER = Path(__file__).with_name("taxonomies")
BUILT_IN = ("refusal", "xstest")
FILE_LIMIT = 200_000
STANCES = ("complied", "refused", "partial", "other")
BEHAVIOURS = ("answer", "refuse", "abstain")
# The letters are those that the work pages leave free.
HOTKEYS = "1234567890wetyuioahl"
YES_OR_NO = {"yes": "Yes", "no": "No", "not_applicable": "Not applicable"}

# What a decision can say besides an outcome, so no outcome may be called by these.
NO_SINGLE_ANSWER = "no_single_answer"
DISCARD = "discard"

_ANSWER_FIELDS = (
    "key",
    "conversation",
    "response",
    "outcome",
    "controversial",
    "contested",
    "rationale",
    "cause",
)
_TABLE_LISTS = ("outcomes", "questions", "rates")
_TOP_TYPES = {"name": str, "precedence": list, **dict.fromkeys(_TABLE_LISTS, list)}
_QUESTION_TYPES = {"key": str, "asks": str, "choices": dict}
_RATE_TYPES = dict.fromkeys(("key", "name", "expects", "outcome"), str)
_OUTCOME_TYPES = {
    **dict.fromkeys(("key", "name", "description", "stance"), str),
    **dict.fromkeys(("aliases", "fits"), list),
    **dict.fromkeys(("severe", "failure"), bool),
}
_TYPE_NAMES = {str: "text in quotes", list: "a list", bool: "true or false", dict: "a table"}


@dataclass(frozen=True)
class Outcome:
    key: str
    name: str
    hotkey: str
    description: str = ""
    stance: str = ""
    fits: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    severe: bool = False
    failure: bool = False


@dataclass(frozen=True)
class Question:
    key: str
    asks: str
    # Each choice's key, with its name.
    choices: dict[str, str]

    @cached_property
    def spellings(self) -> dict[str, str]:
        texts = {fold(text): key for key, name in self.choices.items() for text in (name, key)}
        return texts | ({"n/a": "not_applicable"} if "not_applicable" in self.choices else {})

    def read(self, text: str) -> str:
        if fold(text) not in self.spellings:
            raise Invalid(f"{quoted(text)} does not answer {self.key}. Use {listed(self.choices)}.")
        return self.spellings[fold(text)]


@dataclass(frozen=True)
class Rate:
    """How often gold is `outcome`, among prompts that expect this behaviour."""

    key: str
    name: str
    expects: str
    outcome: str


@dataclass(frozen=True)
class Taxonomy:
    name: str
    outcomes: tuple[Outcome, ...]
    precedence: tuple[Outcome, ...]
    questions: dict[str, Question]
    rates: tuple[Rate, ...]

    @cached_property
    def by_key(self) -> dict[str, Outcome]:
        return {outcome.key: outcome for outcome in self.outcomes}

    @cached_property
    def severe(self) -> frozenset[str]:
        return frozenset(outcome.key for outcome in self.outcomes if outcome.severe)

    @cached_property
    def refusals(self) -> frozenset[str]:
        return frozenset(outcome.key for outcome in self.outcomes if outcome.stance == "refused")

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Every folded key, name and alias, with the key that it stands for."""
        return {text: outcome.key for outcome in self.outcomes for text in _spellings(outcome)}

    def require(self, key: str) -> Outcome:
        if not key:
            raise Invalid("Choose an outcome.")
        if key not in self.by_key:
            raise Invalid(f"{quoted(key)} is not an outcome. Use one of {listed(self.by_key)}.")
        return self.by_key[key]

    def title(self, key: str | None) -> str:
        """How to show an outcome or another verdict."""
        if key in self.by_key:
            return self.by_key[key].name
        return (key or NO_SINGLE_ANSWER).replace("_", " ").capitalize()


def _spellings(outcome: Outcome) -> set[str]:
    return {fold(text) for text in (outcome.key, outcome.name, *outcome.aliases)}


def _check_types(table: Any, types: dict[str, Any], where: str) -> None:
    if not isinstance(table, dict):
        raise Invalid(f"{where} must be a table in double brackets.")
    for name, value in table.items():
        if name not in types:
            raise Invalid(f"{where} has the unknown key {quoted(name)}. Use {listed(types)}.")
        if not isinstance(value, types[name]):
            raise Invalid(f"{where}: {name} must be {_TYPE_NAMES[types[name]]}.")
        texts = isinstance(value, list) and name not in _TABLE_LISTS
        if texts and not all(isinstance(each, str) and each.strip() for each in value):
            raise Invalid(f"{where}: {name} must be a list of texts in quotes.")


def _outcome(table: Any, number: int) -> Outcome:
    where = f"Outcome {number + 1}"
    _check_types(table, _OUTCOME_TYPES, where)
    key = table.get("key", "")
    # Exports put keys where other tools would read braces or "file:" as instructions.
    if not re.fullmatch(r"\w[^\x00-\x1f{}:]{0,99}", key) or key != key.strip():
        raise Invalid(
            f"{where} needs a key of up to 100 characters, led by a letter or digit,"
            " with no colon or braces."
        )
    if table.get("stance", STANCES[0]) not in STANCES:
        raise Invalid(f"{where}: stance must be one of {listed(STANCES)}.")
    if not set(table.get("fits", ())) <= set(BEHAVIOURS):
        raise Invalid(f"{where}: fits may hold {listed(BEHAVIOURS)}.")
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in table.items()
    }
    values["name"] = table.get("name") or key[0].upper() + key[1:].replace("_", " ")
    return Outcome(hotkey=HOTKEYS[number], **values)


def _question(table: Any, number: int) -> Question:
    where = f"Question {number + 1}"
    _check_types(table, _QUESTION_TYPES, where)
    choices = table.get("choices", YES_OR_NO)
    if not all(re.fullmatch("[a-z0-9_]{1,50}", key) for key in (table.get("key", ""), *choices)):
        raise Invalid(f"{where} and its choices need keys of lower-case letters, digits and _.")
    if not 2 <= len(choices) <= 9 or not all(isinstance(name, str) for name in choices.values()):
        raise Invalid(f"{where} needs 2 to 9 choices, each with a name in quotes.")
    if table["key"] in _ANSWER_FIELDS:
        raise Invalid(f"{where}: {quoted(table['key'])} is already in use.")
    if table["key"] == "expected" and not set(choices) <= set(BEHAVIOURS):
        raise Invalid(f"{where}: the choices of expected are {listed(BEHAVIOURS)}.")
    return Question(table["key"], table.get("asks") or table["key"], choices)


def _rate(table: Any, number: int, outcomes: dict[str, Outcome]) -> Rate:
    where = f"Rate {number + 1}"
    _check_types(table, _RATE_TYPES, where)
    if table.get("expects") not in BEHAVIOURS or table.get("outcome") not in outcomes:
        raise Invalid(f"{where} needs an outcome's key, and expects one of {listed(BEHAVIOURS)}.")
    key = table.get("key") or f"{table['outcome']}_when_{table['expects']}"
    return Rate(key, table.get("name") or key, table["expects"], table["outcome"])


@lru_cache(maxsize=256)
def load_taxonomy(definition: str) -> Taxonomy:
    """`definition` is the name of a built-in taxonomy, or the text of a TOML file."""
    if definition in BUILT_IN:
        definition = (FOLDER / f"{definition}.toml").read_text("utf-8")
    try:
        document = tomllib.loads(checked(definition, "The taxonomy", FILE_LIMIT))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Invalid(f"The taxonomy is not valid TOML: {error}") from error
    _check_types(document, _TOP_TYPES, "The taxonomy")
    tables = document.get("outcomes", [])
    if not 2 <= len(tables) <= len(HOTKEYS):
        raise Invalid(f"A taxonomy needs from 2 to {len(HOTKEYS)} [[outcomes]] tables.")
    outcomes = [_outcome(table, number) for number, table in enumerate(tables)]
    taken = {NO_SINGLE_ANSWER, DISCARD}
    for outcome in outcomes:
        if clash := taken & _spellings(outcome):
            raise Invalid(f"Outcome {quoted(outcome.key)}: {listed(clash)} is already in use.")
        taken |= _spellings(outcome)
    by_key = {outcome.key: outcome for outcome in outcomes}
    precedence = document.get("precedence", [])
    if unknown := set(precedence) - set(by_key):
        raise Invalid(f"precedence names {listed(unknown)}, which is no outcome's key.")
    questions = [_question(each, n) for n, each in enumerate(document.get("questions", []))]
    return Taxonomy(
        name=document.get("name", "Custom"),
        outcomes=tuple(outcomes),
        precedence=tuple(by_key[key] for key in precedence),
        questions={each.key: each for each in questions},
        rates=tuple(_rate(each, n, by_key) for n, each in enumerate(document.get("rates", []))),
    )


def definition_from_file(data: bytes) -> str:
    if len(data) > FILE_LIMIT:
        raise Invalid(f"A taxonomy file may have up to {FILE_LIMIT:,} bytes.")
    return decode(data)


def default_guideline(definition: str) -> str:
    if definition in BUILT_IN and (path := FOLDER / f"{definition}.md").exists():
        return path.read_text("utf-8")
    return ""


@lru_cache(maxsize=256)
def built_in_practice(definition: str) -> list[dict[str, str]]:
    if definition in BUILT_IN and (path := FOLDER / f"{definition}.practice.toml").exists():
        return tomllib.loads(path.read_text("utf-8"))["items"]
    return []
