"""The guided import's form: an import's options as fields, and the fields as options."""

import json
from typing import Any

from django.http import QueryDict

from annotation.importing.mapping import resolve
from annotation.importing.options import EXPECTED, Options
from annotation.importing.roles import (
    EXTENSIONS,
    ITEM_ROLES,
    LABEL,
    OTHER_ROLES,
    detail_roles,
    is_by_machine,
    judging_roles,
)
from annotation.models import ImportBatch
from annotation.suggestions import common_values
from annotation.taxonomy import Taxonomy
from demur.errors import Invalid
from demur.tables.table import Choice

BEHAVIOURS = [each for each in dict.fromkeys(EXPECTED.values()) if each]
UNMAPPED = "?"


def _role_value(role: str, of: str = "") -> str:
    return f"{role}:{of}" if of else role


def _role_groups(judging: list[str], taxonomy: Taxonomy) -> list[tuple[str, list[tuple[str, str]]]]:
    details = [
        (
            f"For {of}",
            [
                (_role_value(r, of), f"{title} ({of})")
                for r, title in detail_roles(taxonomy).items()
            ],
        )
        for of in judging
    ]
    groups = {"The item": ITEM_ROLES, "Judgements": judging_roles(), "Other": OTHER_ROLES}
    return [(title, list(roles.items())) for title, roles in groups.items()] + details


def _targets(role: str, taxonomy: Taxonomy) -> list[tuple[str, str]]:
    if role == "expected":
        return [(each, each.capitalize()) for each in BEHAVIOURS]
    extras = EXTENSIONS[role].values if role in EXTENSIONS else ()
    return [(key, taxonomy.title(key)) for key in (*taxonomy.by_key, *extras)]


def _value_rows(batch: ImportBatch, options: Options) -> list[dict[str, Any]]:
    taxonomy = batch.campaign.taxonomy
    rows = {}
    for value, target in options.values.items():
        roles = ["expected"] if target in BEHAVIOURS else list(judging_roles())
        targets = dict(each for role in roles for each in _targets(role, taxonomy))
        rows[value] = {"value": value, "target": target, "targets": targets.items()}
    for each in batch.report["unknown_values"] if batch.report else []:
        rows[each["value"]] = {
            **each,
            "target": UNMAPPED,
            "targets": _targets(each["role"], taxonomy),
        }
    return [rows[value] for value in sorted(rows)]


def form_context(batch: ImportBatch) -> dict[str, Any]:
    options, surveys = Options.from_json(batch.options), batch.survey or []
    columns: dict[str, dict[str, Any]] = {}
    judging: dict[str, None] = {}
    files = []
    for survey in surveys:
        mapping = resolve(survey, options, batch.campaign.taxonomy)
        roles = {each.column: _role_value(each.role, each.of) for each in reversed(mapping.choices)}
        for name, values in survey["columns"].items():
            # JSON keeps a name's line breaks and spaces safe on the way through a form.
            row = {
                "name": name,
                "key": json.dumps([name, roles[name]]),
                "values": values[:3],
                "role": roles[name],
            }
            columns.setdefault(name, row)
        judging |= dict.fromkeys(each.column for each in mapping.judging())
        files.append(
            {
                **survey,
                "model": mapping.constants.get("model", ""),
                "has_model": bool(mapping.column("model")),
            }
        )
    return {
        "options": options,
        "files": files,
        "sheets": list(dict.fromkeys(name for survey in surveys for name in survey["sheets"])),
        "columns": list(columns.values()),
        "role_groups": _role_groups(list(judging), batch.campaign.taxonomy),
        "value_rows": _value_rows(batch, options),
        "behaviours": BEHAVIOURS,
        "known_models": common_values(batch.campaign)["model"],
    }


def _pairs(data: QueryDict, keys: str, values: str) -> list[tuple[str, str]]:
    return list(zip(data.getlist(keys), data.getlist(values), strict=False))


def _chosen_roles(data: QueryDict, before: list[Choice]) -> list[Choice]:
    """Only what the user has changed: a suggestion can differ from file to file."""
    try:
        shown = [(str(column), role) for column, role in map(json.loads, data.getlist("column"))]
    except (ValueError, TypeError) as error:
        raise Invalid("The form is damaged. Load the page again.") from error
    chosen = list(before)
    for (column, was), role in zip(shown, data.getlist("role"), strict=False):
        if role != was:
            new = Choice(column, *role.partition(":")[::2])
            is_sole = new.role not in ("id", LABEL, *OTHER_ROLES) and not is_by_machine(
                new.role
            )  # so it moves from its old column
            chosen = [
                c for c in chosen if c.column != column and not (is_sole and c[1:] == new[1:])
            ]
            chosen.append(new)
    now = [(column, role) for (column, _), role in zip(shown, data.getlist("role"), strict=False)]
    if any(each.role == "id" for each in chosen):  # an id can have several columns
        chosen += [
            Choice(c, "id") for c, role in now if role == "id" and Choice(c, "id") not in chosen
        ]
    judging = {column for column, role in now if role in judging_roles()}
    # A detail keeps its label column's role, or goes with it.
    chosen += [
        Choice(column, role)
        for column, role in now
        if column in judging
        and any(c.of == column for c in chosen)
        and Choice(column, role) not in chosen
    ]
    return [each for each in chosen if each.of in ("", *judging)]


def posted_options(data: QueryDict, before: Options) -> Options:
    options = Options(
        constants={"expected": data.get("expected", "")} if data.get("expected") else {},
        models={name: model for name, model in _pairs(data, "file", "model") if model.strip()},
        model_from_name="model_from_name" in data,
        id_prefix=data.get("id_prefix", ""),
        values={value: to for value, to in _pairs(data, "value", "target") if to != UNMAPPED},
        guess_labels=before.guess_labels,
        model_labelled="model_labelled" in data,
        encoding=data.get("encoding", "").strip(),
        sheet=data.get("sheet", ""),
    )
    if options.reads_like(before):
        options.columns = _chosen_roles(data, before.columns)
    return options
