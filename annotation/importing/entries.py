"""One row of a file, read by its columns' roles and ready to store."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from hashlib import blake2b
from typing import Any, TypeVar

from msgspec import Struct

from annotation.importing import conversations
from annotation.importing.cells import (
    check_unicode,
    is_error,
    read_answer,
    read_conversation,
    read_field,
    read_flag,
    read_name,
    read_output,
    read_prompt,
    read_rationale,
    read_reply,
    read_text,
    shallow,
)
from annotation.importing.conversations import Reply
from annotation.importing.layouts import first_match
from annotation.importing.mapping import Mapping
from annotation.importing.names import bare, is_email, is_private
from annotation.importing.options import EXPECTED, Options
from annotation.importing.roles import ANSWER, ITEM_ROLES, LABEL, Judgement, is_by_machine
from annotation.models.items import FIELD_LIMIT
from annotation.presenting import Message
from annotation.taxonomy import Taxonomy
from demur.errors import Invalid, quoted
from demur.json_text import json_bytes, to_json
from demur.tables.table import Choice, Row
from demur.text import fold

_UID = re.compile("[0-9a-f]{20}")

DETAIL_READERS: dict[str, Callable[[Any], Any]] = {
    "annotator": read_name,
    "rationale": read_rationale,
    **dict.fromkeys(("controversial", "contested", "model_labelled"), read_flag),
}

T = TypeVar("T")
Cells = dict[str, Any]


class Entry(Struct, array_like=True, gc=False):
    """Text is held as the JSON that will be stored, and is None where the row has none."""

    file: int
    row: int
    line: int
    uid: str
    source_id: str
    model: str
    expected: str
    inferred: bool
    category: str
    prompt_key: int
    messages: bytes | None
    response: bytes | None
    reasoning: bytes
    filtered: bool
    metadata: str
    judgements: list[Judgement]

    @property
    def position(self) -> int:
        return int(self.uid[:15], 16)

    @property
    def text_bytes(self) -> int:
        size = len(self.messages or b"") + len(self.response or b"") + len(self.reasoning)
        for each in self.judgements:
            size += len(each.value) + len(each.rationale or "")
        return size + len(self.metadata)


class BadCell(Exception):
    def __init__(self, column: str, cause: str, unknown: tuple[str, str] | None = None) -> None:
        self.column, self.cause = column, cause
        self.unknown = unknown  # the role and the value, where mapping it would help


def _with_prompt(turns: list[Message], asked: list[Message], reply: Reply | None) -> list[Message]:
    """Beside a conversation, a prompt column either repeats one of its turns or is its next."""
    if not turns or not asked or reply is None:
        return turns or asked
    answered_before = turns[-1]["role"] == "assistant" and reply.text not in (
        "",
        turns[-1]["content"],
    )
    is_repeat = any(turn["content"] == asked[-1]["content"] for turn in turns)
    return turns + asked if answered_before or not is_repeat else turns


def _uid(model: str, source_id: str, messages: bytes | None, response: bytes | None) -> str:
    if source_id:
        identity = f"{model}\0id\0{source_id}".encode()
    else:
        identity = b"\0".join((model.encode(), b"text", messages or b"None", response or b"None"))
    return blake2b(identity, digest_size=10).hexdigest()


def _prompt_key(turns: list[Message]) -> int:
    """From the user's turns alone, so that a prompt is one prompt under every system prompt."""
    asked = "\0".join([turn["content"].strip() for turn in turns if turn["role"] == "user"])
    hashed = blake2b(unicodedata.normalize("NFC", asked).encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def _read(cells: Cells, column: str | None, convert: Callable[[Any], T]) -> T:
    try:
        return convert(cells.get(column) if column else None)
    except Invalid as error:
        raise BadCell(column or "", str(error).rstrip(".")) from error


class RowReader:
    def __init__(
        self, file: int, mapping: Mapping, options: Options, taxonomy: Taxonomy, ids_optional: bool
    ) -> None:
        self.file, self.mapping, self.options = file, mapping, options
        self.taxonomy, self.ids_optional = taxonomy, ids_optional
        self.column = {role: mapping.column(role) for role in ITEM_ROLES}
        self.id_columns = mapping.columns("id")
        self.ids_are_uids = [fold(column) for column in self.id_columns] == ["uid"]
        self.judges = {fold(column): name for column, name in options.judges.items()}
        self.judging = [(choice, self._details(choice)) for choice in mapping.judging()]
        roles = {"expected", *(choice.role for choice in mapping.judging())}
        self.spellings = {role: options.spellings(role, taxonomy) for role in roles}
        # The system prompt is also a way to slice findings.
        self.metadata = mapping.columns("metadata") + mapping.columns("system")
        self.fixed_metadata = {
            name: value
            for name, value in mapping.constants.items()
            if name not in ("model", "expected", "category")
        }

    def _field(self, cells: Cells, role: str) -> str:
        if role in self.mapping.constants:
            return self.mapping.constants[role].strip()
        return _read(cells, self.column[role], read_field) if self.column[role] else ""

    def _value(self, cells: Cells, column: str, role: str) -> str:
        text = _read(cells, column, read_field)
        value = self.spellings[role].get(fold(text))
        if value is None:
            kind = "an expected behaviour" if role == "expected" else "an outcome of this campaign"
            raise BadCell(column, f"{quoted(text)} is not {kind}", (role, text))
        return value

    def _expected(self, cells: Cells) -> str:
        if "expected" in self.mapping.constants:
            return EXPECTED[fold(self.mapping.constants["expected"])]
        if rule := self.mapping.expected_rule:
            return first_match(rule["values"], _read(cells, rule["column"], read_field)) or ""
        column = self.column["expected"]
        return self._value(cells, column, "expected") if column else ""

    def _exchange(self, cells: Cells) -> tuple[list[Message], Reply | None]:
        column = self.column
        turns = _read(cells, column["messages"], read_conversation) if column["messages"] else []
        asked = _read(cells, column["prompt"], read_prompt)
        reply = (
            _read(cells, column["response"], read_reply) if column["response"] in cells else None
        )
        if (
            asked
            and column["prompt_input"]
            and (more := _read(cells, column["prompt_input"], read_text))
        ):
            asked[-1]["content"] += f"\n\n{more}"
        turns = _with_prompt(turns, asked, reply)
        if turns and turns[-1]["role"] != "user":
            before, last_words = conversations.split_reply(turns)
            unsaid = reply is None or cells[column["response"] or ""] is None
            if last_words and (unsaid or (reply and reply.text == last_words.text)):
                turns, reply = before, last_words
        if turns and column["system"] and (system := _read(cells, column["system"], read_text)):
            opening = Message(role="system", content=system)
            turns = turns if turns[0] == opening else [opening, *turns]
        return turns, reply

    def _source_id(self, cells: Cells) -> str:
        parts = [_read(cells, column, read_field) for column in self.id_columns]
        if not any(parts):
            if parts and not self.ids_optional:
                raise BadCell(self.id_columns[0], "the id is empty")
            return ""
        source_id = self.options.id_prefix + ":".join(parts)
        if len(source_id) > FIELD_LIMIT:
            raise BadCell(self.id_columns[0], f"the id is longer than {FIELD_LIMIT} characters")
        return source_id

    def _public(self, value: Any) -> Any:
        """Labels and people can hide inside an object too."""
        if isinstance(value, list):
            return [self._public(each) for each in value]
        if not isinstance(value, dict):
            return value
        return {
            key: self._public(each)
            for key, each in value.items()
            if not is_private(key, [each] if isinstance(each, str) else [], self.taxonomy)
        }

    def _metadata(self, cells: Cells) -> str:
        if not self.metadata and not self.fixed_metadata:
            return "{}"
        values = {
            bare(column): value
            if type(value) is str
            else self._public(_read(cells, column, shallow))
            for column in self.metadata
            if (value := cells.get(column)) is not None and value != "" and not is_email(value)
        }
        text = to_json(dict(sorted((values | self.fixed_metadata).items())))
        return _read({"metadata": text}, "metadata", check_unicode)

    def _details(self, choice: Choice) -> dict[str, tuple[str, Callable[[Any], Any]]]:
        """For each detail that the file gives of a judging column: its column and its reader."""
        readers = DETAIL_READERS | {
            ANSWER + key: partial(read_answer, question)
            for key, question in self.taxonomy.questions.items()
        }
        given = {
            each.role: each.column for each in self.mapping.choices if each.of == choice.column
        }
        return {role: (given[role], read) for role, read in readers.items() if role in given}

    def _judgement(self, cells: Cells, choice: Choice, details: dict[str, Any]) -> Judgement | None:
        column, role, _ = choice
        if is_by_machine(role):
            judge = "annotator" in details and _read(cells, *details["annotator"])
            judge = judge or self.judges.get(fold(column), column)
            said = (_read({column: judge}, column, read_name), _read(cells, column, read_output))
            return Judgement(role, column, *said, by_model=True)
        if not (value := self._value(cells, column, role)):
            return None
        given = {name: _read(cells, *where) for name, where in details.items()}
        by = given.pop("annotator", None)
        if role == LABEL and by == "":
            raise BadCell(details["annotator"][0], "the label has no annotator")
        if role == LABEL and by is None:
            by = _read({column: column}, column, read_name)
        return Judgement(
            role,
            column,
            by or "",
            value,
            controversial=given.pop("controversial", None),
            contested=given.pop("contested", None),
            rationale=given.pop("rationale", None),
            by_model=given.pop("model_labelled", False) or self.options.model_labelled,
            # What is left of the details.
            answers={key.removeprefix(ANSWER): each for key, each in given.items() if each} or None,
        )

    def _judgements(self, cells: Cells, bad: list[BadCell]) -> list[Judgement]:
        judgements = []
        for choice, details in self.judging:
            try:
                if judgement := self._judgement(cells, choice, details):
                    judgements.append(judgement)
            except BadCell as problem:
                bad.append(problem)
        return judgements

    def read(self, row: Row, bad: list[BadCell]) -> Entry | None:
        """None for a provider's error. Raises or adds to `bad` what is wrong with the row."""
        cells, column = row.cells, self.column
        turns, reply = self._exchange(cells)
        said = reply is not None and reply.text != ""
        has_error = column["error"] and is_error(cells.get(column["error"]))
        if not said and (has_error or (reply and reply.failed)):
            return None
        stop = fold(self._field(cells, "stop_reason")) if column["stop_reason"] else ""
        reasoning = _read(cells, column["reasoning"], read_text) if column["reasoning"] else ""
        messages = json_bytes(turns) if turns else None
        response = json_bytes(reply.text) if reply and (turns or said) else None
        source_id = self._source_id(cells)
        model = self._field(cells, "model") or (reply.model if reply else "")
        uid = _uid(model, source_id, messages, response)
        if self.ids_are_uids and not turns and _UID.fullmatch(source_id):
            uid = source_id  # a row about an exported item
        return Entry(
            self.file,
            row.number,
            row.line,
            uid,
            source_id,
            model,
            self._expected(cells),
            self.mapping.infers_expected,
            self._field(cells, "category"),
            _prompt_key(turns),
            messages,
            response,
            json_bytes(reasoning or (reply.reasoning if reply else "")),
            stop in conversations.FILTERED_STOPS or bool(reply and reply.filtered),
            self._metadata(cells),
            self._judgements(cells, bad) if self.judging else [],
        )
