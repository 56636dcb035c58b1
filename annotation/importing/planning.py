"""What some rows would add to a campaign, and where they contradict it or each other."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import structs

from annotation.importing.entries import Entry
from annotation.importing.roles import LABEL, Judgement, Ledger, is_by_machine
from annotation.models import Campaign, Label
from demur.db import chunked, fetch, placeholders
from demur.errors import Invalid, quoted

ANOTHER_ITEM = "If it is another item, give its model, another id column or an id prefix"


class Stored(NamedTuple):
    uid: str
    id: int
    expected: str
    category: str
    messages: bytes
    response: bytes


class Clash(NamedTuple):
    entry: Entry
    role_or_column: str
    cause: str
    other: Entry | None = None


@dataclass
class Plan:
    items: list[Entry] = field(default_factory=list)
    judgements: list[tuple[str, Judgement]] = field(default_factory=list)
    # Known items with a new expected behaviour or category: (expected, category, item id).
    described: list[tuple[str, str, int]] = field(default_factory=list)
    known_ids: dict[str, int] = field(default_factory=dict)
    clashes: list[Clash] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def any_stored(campaign: Campaign, uids: list[str]) -> bool:
    sql = "SELECT 1 FROM annotation_item WHERE campaign_id = %s AND uid IN"
    return any(
        fetch(f"{sql} ({placeholders(chunk)}) LIMIT 1", [campaign.pk, *chunk])
        for chunk in chunked(uids, 2000)
    )


def _stored_items(campaign: Campaign, groups: list[list[Entry]]) -> dict[str, Stored]:
    """With their text, if the rows have any to compare it with."""
    uids = [rows[0].uid for rows in groups]
    columns, source = "item.uid, item.id, item.expected, item.category", "annotation_item item"
    if any(row.messages or row.response for rows in groups for row in rows):
        columns += ", text.messages, text.response"
        source += " JOIN annotation_content text ON text.item_id = item.id"
    found = fetch(
        f"SELECT {columns} FROM {source}"
        f" WHERE item.campaign_id = %s AND item.uid IN ({placeholders(uids)})",
        [campaign.pk, *uids],
    )
    return {
        row[0]: Stored._make((*row[:4], *map(str.encode, row[4:] or ("", "")))) for row in found
    }


def _agrees(label: Judgement, given: tuple[Any, ...]) -> bool:
    return all(
        new is None or new == (old or type(new)())
        for new, old in zip(label.said, given, strict=True)
    )


class _Planner:
    def __init__(
        self, campaign: Campaign, groups: list[list[Entry]], ledgers: dict[str, Ledger]
    ) -> None:
        self.ledgers = ledgers
        self.stored = _stored_items(campaign, groups)
        self.plan = Plan(known_ids={uid: item.id for uid, item in self.stored.items()})
        # Every revision counts, so that a repeat of an old file neither adds nor undoes anything.
        self.labels: dict[tuple[str, str], list[tuple[Any, ...]]] = defaultdict(list)
        self.in_files: dict[tuple[str, str, str], str] = {}
        self.names: dict[str, str] = {}
        self.people: set[str] = set()
        roles = {each.role for rows in groups for entry in rows for each in entry.judgements}
        if not all(map(is_by_machine, roles)):
            self.names = dict(campaign.members.values_list("pseudonym", "name"))
        if LABEL in roles:
            self._load_labels(campaign)
        for role in roles - {LABEL}:
            ledgers[role].load(list(self.plan.known_ids.values()))

    def _load_labels(self, campaign: Campaign) -> None:
        people = campaign.members.filter(is_model=False, label_count__gt=0)
        self.people = set(people.values_list("name", flat=True))
        uids = {item.id: uid for uid, item in self.stored.items()}
        for item_id, name, *said in Label.objects.filter(item__in=uids).values_list(
            "item", "member__name", "outcome", "controversial", "contested", "rationale", "answers"
        ):
            self.labels[uids[item_id], name].append(tuple(said))

    def add_item(self, rows: list[Entry]) -> None:
        plan, stored = self.plan, self.stored.get(rows[0].uid)
        if stored is None and len(rows) == 1 and rows[0].messages and rows[0].response:
            # Most rows: a new item, with nothing to compare it with.
            plan.items += rows
            plan.counts["created"] += 1
            for each in rows[0].judgements:
                self._add_judgement(rows[0], each)
            return
        source = stored or next((row for row in rows if row.messages and row.response), None)
        if source is None:
            plan.clashes += map(self._without_text, rows)
            return
        if isinstance(source, Entry):
            plan.items.append(source)
        for row in rows:
            if clash := self._other_text(row, source):
                plan.clashes.append(clash)
                continue
            adds = [self._add_judgement(row, each) for each in row.judgements]
            if stored and row is rows[0]:
                adds.append(self._describe(stored, row))
            plan.counts[
                "created" if row is source else "updated" if any(adds) else "unchanged"
            ] += 1

    def _without_text(self, row: Entry) -> Clash:
        if row.messages:
            return Clash(row, "response", "the row has a prompt but no response")
        if row.response or not row.source_id:
            return Clash(row, "prompt", "the prompt is empty")
        model = f"model {quoted(row.model)}" if row.model else "no model"
        cause = f"no item has id {quoted(row.source_id)} and {model}, and the row has no text"
        return Clash(row, "id", cause)

    def _other_text(self, row: Entry, source: Stored | Entry) -> Clash | None:
        if row.messages in (None, source.messages) and row.response in (None, source.response):
            return None
        role = "response" if row.messages in (None, source.messages) else "prompt"
        other = source if isinstance(source, Entry) else None
        where = "{other}" if other else "the campaign"
        cause = f"id {quoted(row.source_id)} has another {role} in {where}. {ANOTHER_ITEM}"
        return Clash(row, role, cause, other)

    def _describe(self, stored: Stored, row: Entry) -> bool:
        """A value in the file replaces the stored one; one that was only inferred fills a gap."""
        expected = (stored.expected or row.expected) if row.inferred else row.expected
        described = (expected or stored.expected, row.category or stored.category)
        if changed := described != (stored.expected, stored.category):
            self.plan.described.append((*described, stored.id))
        return changed

    def _is_new_label(self, row: Entry, label: Judgement) -> bool:
        given, cause = self.labels[row.uid, label.by], ""
        if given and not any(_agrees(label, each) for each in given):
            same = any(each[0] == label.value for each in given)
            what = "with other flags, answers or rationale" if same else "differently"
            cause = f"has already labelled this item {what}"
        elif not given and label.by_model and label.by in self.people:
            cause = "has labels that are not model-labelled. Give the model another name"
        if cause:
            self.plan.clashes.append(Clash(row, label.column, f"{quoted(label.by)} {cause}"))
        given.append(label.said)
        return len(given) == 1

    def _is_new_otherwise(self, row: Entry, said: Judgement) -> bool:
        key = (row.uid, said.role, said.by if is_by_machine(said.role) else "")
        try:
            if key not in self.in_files:
                self.in_files[key] = said.value
                return self.ledgers[said.role].admits(self.plan.known_ids.get(row.uid), said)
            if self.in_files[key] != said.value:
                raise Invalid(
                    f"another row gives this item the {said.role} {quoted(self.in_files[key])}"
                )
        except Invalid as error:
            self.plan.clashes.append(Clash(row, said.column, str(error)))
        return False

    def _add_judgement(self, row: Entry, judgement: Judgement) -> bool:
        if judgement.by in self.names and not is_by_machine(judgement.role):
            judgement = structs.replace(judgement, by=self.names[judgement.by])
        is_new = self._is_new_label if judgement.role == LABEL else self._is_new_otherwise
        if not is_new(row, judgement):
            return False
        self.plan.judgements.append((row.uid, judgement))
        self.plan.counts[judgement.role] += 1
        return True


def plan_items(campaign: Campaign, groups: list[list[Entry]], ledgers: dict[str, Ledger]) -> Plan:
    """`groups` holds each item's rows."""
    planner = _Planner(campaign, groups, ledgers)
    for rows in groups:
        planner.add_item(rows)
    return planner.plan
