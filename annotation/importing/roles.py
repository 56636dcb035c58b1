"""The roles that a column can have, including those that higher apps add."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from django.db.models import QuerySet
from msgspec import Struct

from annotation.models import Campaign, ImportBatch, Item
from annotation.taxonomy import Taxonomy

LABEL = "label"
ANSWER = "answer."  # and then a question's key

ITEM_ROLES = {
    "id": "Id",
    "prompt": "Prompt",
    "prompt_input": "More of the prompt",
    "messages": "Conversation",
    "system": "System prompt",
    "response": "Response",
    "reasoning": "Reasoning",
    "model": "Model",
    "expected": "Expected behaviour",
    "category": "Category",
    "stop_reason": "Stop reason",
    "error": "Provider error",
}
# Roles that belong to one label or decision column.
DETAIL_ROLES = {
    "annotator": "Who gave it",
    "rationale": "Rationale",
    "controversial": "Controversial flag",
    "contested": "Contested flag",
    "model_labelled": "Made by a model",
}
OTHER_ROLES = {"metadata": "Metadata", "ignore": "Ignore"}


class Judgement(Struct, array_like=True, gc=False):
    """A label or the like from a file. A detail that the file does not give is None."""

    role: str
    column: str
    by: str
    value: str
    controversial: bool | None = None
    contested: bool | None = None
    rationale: str | None = None
    answers: dict[str, str] | None = None
    by_model: bool = False

    @property
    def said(self) -> tuple[Any, ...]:
        return self.value, self.controversial, self.contested, self.rationale, self.answers


class Judged(NamedTuple):
    item_id: int
    member_id: int | None
    judgement: Judgement


class Ledger(Protocol):
    """One import's dealings with one kind of judgement."""

    def load(self, item_ids: Sequence[int]) -> None:
        """Read what is stored for these items, which `admits` is asked about next."""

    def admits(self, item_id: int | None, said: Judgement) -> bool:
        """Whether it is to be stored. The id is None for a new item."""

    def reconsider(self) -> bool:
        """Called after the first check. True if what it has seen calls for another."""

    def write(self, batch: ImportBatch, judgements: Sequence[Judged], /) -> None: ...

    def notes(self) -> list[str]: ...


@dataclass(frozen=True)
class Extension:
    """A role for another kind of judgement. Register it in `AppConfig.ready`."""

    role: str
    title: str
    # Words in a column's name that suggest the role.
    words: frozenset[str]
    # Values that it takes besides the outcomes.
    values: tuple[str, ...]
    # A machine's output is any text, or none. It has no member, and moves no item.
    by_machine: bool
    ledger: Callable[[Campaign], Ledger]
    # For undoing: the items that the batch judged, those that others have, and the removal.
    judged_by: Callable[[ImportBatch], QuerySet[Item]]
    judged_since: Callable[[ImportBatch, QuerySet[Item]], Iterable[int]]
    remove: Callable[[ImportBatch, Sequence[int]], None]


EXTENSIONS: dict[str, Extension] = {}


def is_by_machine(role: str) -> bool:
    return role in EXTENSIONS and EXTENSIONS[role].by_machine


def judging_roles() -> dict[str, str]:
    return {LABEL: "Label", **{role: each.title for role, each in EXTENSIONS.items()}}


def detail_roles(taxonomy: Taxonomy) -> dict[str, str]:
    return DETAIL_ROLES | {ANSWER + key: f"Answer to {key}" for key in taxonomy.questions}


def is_detail(role: str) -> bool:
    return role in DETAIL_ROLES or role.startswith(ANSWER)


def all_roles(taxonomy: Taxonomy) -> dict[str, str]:
    return {**ITEM_ROLES, **judging_roles(), **detail_roles(taxonomy), **OTHER_ROLES}
