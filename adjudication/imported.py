"""The importer's `decision` role."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from adjudication.models import Decision
from adjudication.settling import close_cases
from annotation.importing.roles import Extension, Judged, Judgement
from annotation.models import Campaign, ImportBatch, Item, Label
from annotation.taxonomy import DISCARD, NO_SINGLE_ANSWER
from demur.db import insert_rows, sql_now
from demur.json_text import to_json
from demur.text import counted


class DecisionLedger:
    def __init__(self, campaign: Campaign) -> None:
        self.given: set[tuple[int, str]] = set()
        self.by_people: set[int] = set()
        self.left_out: set[int | None] = set()

    def load(self, item_ids: Sequence[int]) -> None:
        decisions = Decision.objects.filter(item__in=item_ids).order_by("pk")
        self.given = set(decisions.values_list("item", "outcome"))
        in_force = decisions.filter(item__state__in=(Item.State.DECIDED, Item.State.DISCARDED))
        latest = dict(in_force.values_list("item", "batch"))
        self.by_people = {item_id for item_id, batch in latest.items() if batch is None}

    def admits(self, item_id: int | None, said: Judgement) -> bool:
        """A repeat adds nothing, and a file does not overturn a person."""
        if (item_id, said.value) in self.given:
            return False
        if item_id in self.by_people:
            self.left_out.add(item_id)
        return item_id not in self.by_people

    def reconsider(self) -> bool:
        return False

    def notes(self) -> list[str]:
        return [
            f"Left out {counted(len(self.left_out), 'decision')}: an adjudicator has decided"
            " otherwise in Demur. To replace such a decision, reopen its item first."
        ] * bool(self.left_out)

    def write(self, batch: ImportBatch, decisions: Sequence[Judged]) -> None:
        named = [each.item_id for each in decisions if each.member_id]
        labelled = set(Label.objects.filter(item__in=named).values_list("item", "member"))
        now = sql_now()
        insert_rows(
            Decision,
            "item_id, member_id, batch_id, outcome, controversial, contested, rationale, own_case,"
            " by_model, created_at, answers",
            [
                (
                    *(item_id, member_id, batch.pk, said.value, said.controversial, said.contested),
                    *(said.rationale or "", (item_id, member_id) in labelled, said.by_model, now),
                    to_json(said.answers or {}),
                )
                for item_id, member_id, said in decisions
            ],
        )
        items = Item.objects.filter(pk__in=[each.item_id for each in decisions])
        close_cases(list(items.exclude(state=Item.State.WITHDRAWN).values_list("pk", flat=True)))
        # Whoever brings final labels does not want those items labelled again.
        items.filter(open_seats__gt=0).update(closed=True)


def _decided_by(batch: ImportBatch) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=Decision.objects.filter(batch=batch).values("item"))


def _decided_since(batch: ImportBatch, items: QuerySet[Item]) -> Iterable[int]:
    later = Decision.objects.filter(item__in=items, created_at__gte=batch.created_at)
    return later.exclude(batch=batch).values_list("item", flat=True)


def _remove(batch: ImportBatch, item_ids: Sequence[int]) -> None:
    decisions = Decision.objects.filter(item__in=item_ids, batch=batch)
    Item.objects.filter(pk__in=decisions.values("item")).update(closed=False)
    decisions.delete()


DECISIONS = Extension(
    role="decision",
    title="Decision",
    words=frozenset({"final", "decision", "gold", "adjudicated", "resolved", "consensus"}),
    values=(NO_SINGLE_ANSWER, DISCARD),
    by_machine=False,
    ledger=DecisionLedger,
    judged_by=_decided_by,
    judged_since=_decided_since,
    remove=_remove,
)
