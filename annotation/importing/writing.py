"""Storing a plan, under the campaign's lock. Each call leaves whole, routed items."""

from collections import Counter, defaultdict

from annotation.importing.planning import Plan
from annotation.importing.roles import LABEL, Judged, Ledger, is_by_machine
from annotation.members import member_called
from annotation.models import Assignment, Content, ImportBatch, Item, Label
from annotation.queue import rewind_cursors
from annotation.seats import recount_seats
from annotation.signals import route_again
from demur.db import execute_many, fetch, insert_rows, sql_now
from demur.json_text import to_json

# Puts the rows of an import's later files after those of its earlier ones.
ROWS_A_FILE = 1 << 32


class Writer:
    def __init__(self, batch: ImportBatch, ledgers: dict[str, Ledger]) -> None:
        self.ledgers = ledgers
        self.batch, self.campaign = batch, batch.campaign
        self.member_ids: dict[str, int] = {}

    def write(self, plan: Plan) -> None:
        if not (plan.items or plan.judgements or plan.described):
            return
        if not self.batch.has_written:
            self.batch.has_written = True
            self.batch.save(update_fields=["has_written"])
        ids = plan.known_ids | self._add_items(plan)
        judged: dict[str, list[Judged]] = defaultdict(list)
        for uid, judgement in plan.judgements:
            by_person = judgement.by and not is_by_machine(judgement.role)
            member_id = self._member(judgement.by, judgement.by_model) if by_person else None
            judged[judgement.role].append(Judged(ids[uid], member_id, judgement))
        self._add_labels(judged.pop(LABEL, []), known=set(plan.known_ids.values()))
        for role, judgements in judged.items():
            self.ledgers[role].write(self.batch, judgements)
        execute_many(
            "UPDATE annotation_item SET expected = %s, category = %s WHERE id = %s", plan.described
        )
        moved = (ids[uid] for uid, said in plan.judgements if not is_by_machine(said.role))
        route_again(self.campaign, list(dict.fromkeys(moved)))

    def _member(self, name: str, is_model: bool) -> int:
        if name not in self.member_ids:
            self.member_ids[name] = member_called(self.campaign, name, is_model=is_model).pk
        return self.member_ids[name]

    def _add_items(self, plan: Plan) -> dict[str, int]:
        if not plan.items:
            return {}
        campaign, overlap = self.campaign.pk, self.campaign.overlap
        batch, seats = self.batch.pk, dict.fromkeys((each.uid for each in plan.items), overlap)
        for uid, judgement in plan.judgements:
            if judgement.role == LABEL and seats.get(uid):
                seats[uid] -= 1
        insert_rows(
            Item,
            'campaign_id, batch_id, "row", uid, source_id, model, expected, category,'
            " prompt_key, position, open_seats, state",
            [
                (
                    *(campaign, batch, e.file * ROWS_A_FILE + e.row, e.uid, e.source_id, e.model),
                    *(e.expected, e.category, e.prompt_key, e.position, seats[e.uid], "labelling"),
                )
                for e in plan.items
            ],
        )
        newest = "SELECT uid, id FROM annotation_item WHERE batch_id = %s ORDER BY id DESC LIMIT %s"
        ids = dict(fetch(newest, [batch, len(plan.items)]))
        insert_rows(
            Content,
            "item_id, messages, response, reasoning, filtered, metadata",
            [
                (
                    ids[e.uid],
                    messages.decode(),
                    response.decode(),
                    e.reasoning.decode(),
                    e.filtered,
                    e.metadata,
                )
                for e in plan.items
                if (messages := e.messages) and (response := e.response)
            ],
        )
        rewind_cursors(self.campaign, plan.items[0].position)
        return ids

    def _add_labels(self, labels: list[Judged], known: set[int]) -> None:
        if not labels:
            return
        campaign, now = self.campaign.pk, sql_now()
        excluded = set(self.campaign.members.filter(excluded=True).values_list("pk", flat=True))
        insert_rows(
            Label,
            "campaign_id, item_id, member_id, outcome, controversial, contested, rationale,"
            " answers, counted, batch_id, created_at",
            [
                (
                    *(campaign, item_id, member_id, label.value, bool(label.controversial)),
                    *(
                        bool(label.contested),
                        label.rationale or "",
                        to_json(label.answers) if label.answers else "{}",
                    ),
                    *(member_id not in excluded, self.batch.pk, now),
                )
                for item_id, member_id, label in labels
            ],
        )
        seats = [(campaign, item_id, member_id, "labelled") for item_id, member_id, _ in labels]
        columns = "campaign_id, item_id, member_id, state"
        insert_rows(Assignment, columns, [seat for seat in seats if seat[1] not in known])
        execute_many(
            f"INSERT INTO annotation_assignment ({columns}) VALUES (%s, %s, %s, %s)"
            " ON CONFLICT (item_id, member_id)"  # they may hold it, or have skipped it
            " DO UPDATE SET state = 'labelled', is_check = FALSE",
            [seat for seat in seats if seat[1] in known],
        )
        # A new item's seats were worked out as if every label counted.
        unsure = {
            each.item_id for each in labels if each.item_id in known or each.member_id in excluded
        }
        recount_seats(self.campaign, list(unsure))
        given = Counter(label.member_id for label in labels)
        execute_many(
            "UPDATE annotation_membership SET label_count = label_count + %s WHERE id = %s",
            [(count, member_id) for member_id, count in given.items()],
        )
