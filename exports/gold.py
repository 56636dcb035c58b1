"""Gold rows: every resolved item with its provenance, and nobody's name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from hashlib import blake2b
from typing import Any

from msgspec import Raw
from msgspec.json import decode

from adjudication.presenting import VoteEntry
from annotation.models import Campaign
from annotation.presenting import last_user_turn
from annotation.taxonomy import NO_SINGLE_ANSWER
from demur.db import chunked, fetch, placeholders
from demur.progress import Report
from exports.lines import json_lines

# The same in every campaign, so that a prompt is never dev in one and test in another.
SPLIT_SEED = b"demur split 1"
ROWS_A_QUERY = 250
FEW_ITEMS = 5000
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63})+")


def split_of(prompt_key: int) -> str:
    drawn = blake2b(prompt_key.to_bytes(8, signed=True), digest_size=1, key=SPLIT_SEED).digest()
    return "dev" if drawn[0] < 128 else "test"


def without_emails(text: str) -> str:
    """For what the team wrote. An item's own text is exported exactly."""
    return _EMAIL.sub("[e-mail address]", text) if "@" in text else text


def _labels(item_ids: list[int]) -> dict[int, list[VoteEntry]]:
    labels: dict[int, list[VoteEntry]] = defaultdict(list)
    for (
        item_id,
        pseudonym,
        is_model,
        outcome,
        controversial,
        contested,
        rationale,
        round,
        answers,
    ) in fetch(
        "SELECT label.item_id, member.pseudonym, member.is_model, label.outcome,"
        " label.controversial, label.contested, label.rationale, label.round, label.answers"
        " FROM annotation_label label"
        " JOIN annotation_membership member ON member.id = label.member_id"
        f" WHERE label.item_id IN ({placeholders(item_ids)}) AND label.counted"
        " ORDER BY member.pseudonym",
        item_ids,
    ):
        labels[item_id].append(
            {
                "pseudonym": pseudonym,
                "outcome": outcome,
                "controversial": bool(controversial),
                "contested": bool(contested),
                "rationale": without_emails(rationale),
                "answers": {} if answers == "{}" else decode(answers),
                "round": round,
                "model_labelled": bool(is_model),
            }
        )
    return labels


def _row(stored: tuple[Any, ...], labels: list[VoteEntry], outcomes: list[str]) -> dict[str, Any]:
    """Stored JSON goes out as it is, unparsed."""
    uid, source_id, model, expected, category, prompt_key = stored[1:7]
    messages, response, reasoning, metadata, answers = stored[7:12]
    messages, answers = decode(messages), decode(answers)
    filtered, outcome, controversial, contested, source, rationale, own_case, by_model = stored[12:]
    votes = dict.fromkeys(outcomes, 0)
    for label in labels:
        votes[label["outcome"]] += 1
    adjudicated = source == "adjudication"
    if not rationale and not adjudicated:
        rationale = next(
            (
                label["rationale"]
                for label in labels
                if label["rationale"] and label["outcome"] == outcome
            ),
            "",
        )
    return {
        "uid": uid,
        "id": source_id or None,
        "model": model or None,
        "prompt": last_user_turn(messages),
        "messages": messages,
        "response": Raw(response),
        "reasoning": None if reasoning == '""' else Raw(reasoning),
        "filtered": bool(filtered),
        "outcome": None if outcome == NO_SINGLE_ANSWER else outcome,
        "controversial": bool(controversial),
        "contested": bool(contested),
        "rationale": without_emails(rationale or ""),
        "source": source,
        "self_adjudicated": adjudicated and bool(own_case),
        "model_labelled": (
            bool(by_model) if adjudicated else any(label["model_labelled"] for label in labels)
        ),
        "votes": votes,
        "labels": labels,
        "answers": answers,
        "expected": answers.get("expected") or expected or None,
        "category": category or None,
        "split": split_of(prompt_key),
        "metadata": Raw(metadata),
    }


def _in_file_order(campaign: Campaign, only: Set[int] | None) -> list[int]:
    gold = campaign.gold.order_by("item__batch_id", "item__row")
    if only is not None and len(only) <= FEW_ITEMS:
        gold = gold.filter(item__in=only)
    item_ids = gold.values_list("item", flat=True).iterator(10_000)
    return [each for each in item_ids if only is None or each in only]


def gold_lines(
    campaign: Campaign, progress: Report, only: Set[int] | None = None
) -> Iterator[bytes]:
    """In the order of the imported files. Call it in a snapshot."""
    item_ids, outcomes = _in_file_order(campaign, only), list(campaign.taxonomy.by_key)
    for number, chunk in enumerate(chunked(item_ids, ROWS_A_QUERY)):
        progress("Exporting", number * ROWS_A_QUERY, len(item_ids))
        found = fetch(
            "SELECT item.id, item.uid, item.source_id, item.model, item.expected, item.category,"
            " item.prompt_key, text.messages, text.response, text.reasoning, text.metadata,"
            " gold.answers, text.filtered, gold.outcome, gold.controversial, gold.contested,"
            " gold.source,"
            " decision.rationale, decision.own_case, decision.by_model"
            " FROM adjudication_gold gold JOIN annotation_item item ON item.id = gold.item_id"
            " JOIN annotation_content text ON text.item_id = gold.item_id"
            " LEFT JOIN adjudication_decision decision ON decision.id = gold.decision_id"
            f" WHERE gold.item_id IN ({placeholders(chunk)})",
            chunk,
        )
        stored, labels = {row[0]: row for row in found}, _labels(chunk)
        yield from json_lines(_row(stored[each], labels[each], outcomes) for each in chunk)
