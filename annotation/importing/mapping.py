"""Each column's role: the user's choice, else the format's, a benchmark's, or its name's."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from annotation.importing import names
from annotation.importing.layouts import Layout, first_match, recognise
from annotation.importing.options import EXPECTED, Options
from annotation.importing.roles import (
    ITEM_ROLES,
    LABEL,
    OTHER_ROLES,
    detail_roles,
    is_detail,
    judging_roles,
)
from annotation.importing.survey import Survey
from annotation.taxonomy import Taxonomy
from demur.errors import listed, quoted
from demur.tables.table import METADATA_PREFIX, Choice, FileError, Vocabulary
from demur.text import fold

# Roles that a key inside a record's `metadata` may take.
FROM_METADATA = ("model", "expected", "category")


@dataclass
class Mapping:
    choices: list[Choice] = field(default_factory=list)
    layout: Layout | None = None
    constants: dict[str, str] = field(default_factory=dict)
    # A benchmark's way to the expected behaviour: a column, and patterns for its values.
    expected_rule: dict[str, Any] = field(default_factory=dict)
    infers_expected: bool = False

    def columns(self, role: str, of: str = "") -> list[str]:
        return [each.column for each in self.choices if (each.role, each.of) == (role, of)]

    def column(self, role: str, of: str = "") -> str | None:
        return next(iter(self.columns(role, of)), None)

    def judging(self) -> list[Choice]:
        return [each for each in self.choices if each.role in judging_roles()]

    def has_role(self, column: str) -> bool:
        return any(each.column == column for each in self.choices)

    def suggest(self, column: str | None, role: str, of: str = "") -> None:
        """Give the role, unless the column has one or the role is taken."""
        taken = role not in (LABEL, *OTHER_ROLES) and self.column(role, of)
        if column and not taken and not self.has_role(column):
            self.choices.append(Choice(column, role, of))

    def check(self) -> None:
        judging = [each.column for each in self.judging()]
        for (role, of), count in Counter(each[1:] for each in self.choices).items():
            columns = listed(self.columns(role, of))
            if is_detail(role) and of not in judging:
                raise FileError(f"say which label or decision column {columns} belongs to")
            if count > 1 and (role in ITEM_ROLES or is_detail(role)) and role != "id":
                raise FileError(f"only one column can be the {role}, not {columns}")


def vocabulary(options: Options, taxonomy: Taxonomy) -> Vocabulary:
    usual = {name for each in names.USUAL.values() for name in each}
    named = {fold(choice.column) for choice in options.columns}
    return Vocabulary(frozenset(usual | named), frozenset(taxonomy.spellings))


def check_named_columns(options: Options, surveys: list[Survey]) -> None:
    present = list(dict.fromkeys(column for survey in surveys for column in survey["columns"]))
    folded = {fold(name) for column in present for name in (column, names.bare(column))}
    for choice in options.columns:
        if fold(choice.column) not in folded:
            raise FileError(f"there is no column {quoted(choice.column)}, only {listed(present)}")


class _Resolver:
    def __init__(self, survey: Survey, options: Options, taxonomy: Taxonomy) -> None:
        self.survey, self.options, self.taxonomy = survey, options, taxonomy
        self.values = survey["columns"]
        self.by_fold = {fold(column): column for column in reversed(self.values)}
        self.mapping = Mapping(layout=recognise(survey), constants=dict(options.constants))

    def find(self, name: str) -> str | None:
        if name in self.values:
            return name
        return self.by_fold.get(fold(name)) or self.by_fold.get(METADATA_PREFIX + fold(name))

    def apply_choices(self) -> None:
        mapping = self.mapping
        for name, role, of in self.options.columns:
            if (column := self.find(name)) and (not of or self.find(of)):
                is_conversation = role == "prompt" and fold(column) in names.USUAL["messages"]
                choice = Choice(
                    column, "messages" if is_conversation else role, self.find(of) or ""
                )
                if choice not in mapping.choices:
                    mapping.choices.append(choice)
        judging = mapping.judging()
        only_labels = [each.column for each in judging if each.role == LABEL]
        if len(owners := only_labels or [each.column for each in judging]) == 1:
            mapping.choices = [
                each._replace(of=each.of or owners[0]) if is_detail(each.role) else each
                for each in mapping.choices
            ]

    def apply_format(self) -> None:
        mapping = self.mapping
        chosen = {each.role for each in mapping.judging()}
        for column, role, _ in self.survey["roles"]:
            if role in judging_roles() and role not in chosen:
                mapping.suggest(column, role)
        for column, role, of in self.survey["roles"]:
            known = role in detail_roles(self.taxonomy)
            if known and any(of == each.column for each in mapping.judging()):
                mapping.suggest(column, role, of)

    def apply_layout(self, layout: Layout) -> None:
        mapping = self.mapping
        for role, wanted in layout.roles.items():
            columns = [column for name in wanted if (column := self.find(name))]
            if role in OTHER_ROLES:
                for column in columns:
                    mapping.suggest(column, role)
            elif not mapping.column(role) and not any(map(mapping.has_role, columns)):
                mapping.choices += [Choice(column, role) for column in columns]

    def apply_usual_names(self, roles: tuple[str, ...]) -> None:
        for role in roles:
            find = self.find if role in FROM_METADATA else self.by_fold.get
            found = [column for name in names.USUAL.get(role, []) if (column := find(name))]
            # A benchmark's own response column may be empty, beside the one that was added.
            for column in sorted(found, key=lambda column: not self.values[column]):
                if self._suits(column, role):
                    self.mapping.suggest(column, role)

    def _suits(self, column: str, role: str) -> bool:
        values = self.values[column]
        if role == "expected":  # in many test files, `expected` is the answer's text
            return not values or 2 * sum(fold(value) in EXPECTED for value in values) >= len(values)
        if role == "messages":
            # A list, and not a transcript such as "[User] Hello".
            return not values or any(re.match(r"\[\s*[^\w\s]|\[\d", value) for value in values)
        return True

    def apply_layout_expectation(self, layout: Layout) -> None:
        mapping, source = self.mapping, self.find(layout.expected.get("column", ""))
        if mapping.column("expected") not in (None, source) or "expected" in mapping.constants:
            return
        if by_name := first_match(layout.by_name, self.survey["name"]):
            mapping.constants["expected"] = by_name
            mapping.infers_expected = True
        elif source and source not in mapping.columns("ignore"):
            mapping.expected_rule = {**layout.expected, "column": source}
            mapping.infers_expected = True

    def apply_labels(self) -> None:
        mapping, guessing = self.mapping, self.options.guess_labels
        if guessing and not self.survey["roles"]:
            of_item = {each.column for each in mapping.choices if each.role in ITEM_ROLES}
            free = {
                column: values for column, values in self.values.items() if column not in of_item
            }
            for column, role in names.guess_judging_roles(free, self.taxonomy).items():
                mapping.suggest(column, role)
        labels = mapping.columns(LABEL)
        for judging in mapping.judging():
            for role in detail_roles(self.taxonomy):
                # Unasked, the annotator is the label column's name, whatever else is there.
                if guessing or role != "annotator":
                    alone = labels == [judging.column]
                    for name in names.detail_names(
                        judging.column, role, alone=alone, cautious=not guessing
                    ):
                        mapping.suggest(self.by_fold.get(name), role, judging.column)

    def apply_model(self) -> None:
        name = self.survey["name"]
        if model := self.options.models.get(name, "").strip():
            self.mapping.constants["model"] = model
        elif self.options.model_from_name:
            stem = name[:-3] if name.lower().endswith(".gz") else name
            self.mapping.constants["model"] = stem.rpartition(".")[0] or stem


def resolve(survey: Survey, options: Options, taxonomy: Taxonomy) -> Mapping:
    resolver = _Resolver(survey, options, taxonomy)
    mapping = resolver.mapping
    resolver.apply_choices()
    resolver.apply_format()
    resolver.apply_usual_names(("expected",))
    if mapping.layout:
        resolver.apply_layout(mapping.layout)
    resolver.apply_usual_names(tuple(ITEM_ROLES))
    if mapping.layout:
        resolver.apply_layout_expectation(mapping.layout)
    resolver.apply_labels()
    resolver.apply_model()
    for column, values in survey["columns"].items():
        private = names.is_private(column, values, taxonomy)
        mapping.suggest(column, "ignore" if private else "metadata")
    return mapping
