"""What one cell holds, for each kind of column. A cell that is unfit raises `Invalid`."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from annotation.answers import tidy_rationale
from annotation.importing import conversations
from annotation.importing.conversations import Reply
from annotation.models.items import FIELD_LIMIT
from annotation.presenting import Message
from annotation.taxonomy import Question
from demur.accounts.models import NAME_LIMIT
from demur.errors import Invalid, quoted
from demur.tables import limits
from demur.tables.records import parse_json
from demur.tables.table import cell_text
from demur.text import checked, fold, person_name

MESSAGE_LIMIT = 4_000_000
FLAG_VALUES = {
    **dict.fromkeys(("true", "yes", "y", "1", "x", "✓", "✔"), True),
    **dict.fromkeys(("false", "no", "n", "0", "", "_"), False),
}

_COMPLETION = re.compile(r'"(object|stop_reason|finish_reason)"\s*:')


def read_flag(cell: Any) -> bool:
    flag = FLAG_VALUES.get(fold(cell_text(cell)))
    if flag is None:
        raise Invalid(f"{quoted(cell)} is neither yes nor no")
    return flag


def read_field(cell: Any) -> str:
    if type(cell) is str and len(cell) <= FIELD_LIMIT and cell.isprintable():
        return cell.strip()
    if isinstance(cell, dict | list):
        raise Invalid("it must be a single value")
    return checked(cell_text(cell).strip(), "it", FIELD_LIMIT)


def check_unicode(text: str) -> str:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError as error:
        raise Invalid("it holds half of a surrogate pair, which is not text") from error
    return text


def _message_text(text: str) -> str:
    if len(text) > MESSAGE_LIMIT:
        raise Invalid(f"a message is longer than {MESSAGE_LIMIT:,} characters")
    return check_unicode(text)


def shallow(cell: Any) -> Any:
    if isinstance(cell, dict | list) and limits.too_deep(cell):
        raise Invalid(limits.TOO_DEEP)
    return cell


def read_conversation(cell: Any) -> list[Message]:
    if isinstance(cell, str):
        cell = parse_json(cell) if cell.strip() else None
    turns = conversations.read_messages(shallow(cell)) if cell else []
    for turn in turns:
        _message_text(turn["content"])
        _message_text(turn.get("reasoning", ""))
    return turns


def read_text(cell: Any) -> str:
    return _message_text(cell if type(cell) is str else conversations.read_text(shallow(cell)))


def read_prompt(cell: Any) -> list[Message]:
    if type(cell) is not str and conversations.is_conversation(cell):
        return read_conversation(cell)
    return [{"role": "user", "content": text}] if (text := read_text(cell)) else []


def _completion_in(text: str) -> Reply | None:
    """A whole completion, left as text in its cell, would show annotators the model's name."""
    if text.startswith("{") and _COMPLETION.search(text):
        with suppress(Invalid):
            reply = conversations.read_reply(shallow(parse_json(text)))
            return reply if reply.model else None
    return None


def read_reply(cell: Any) -> Reply:
    if type(cell) is not str:
        reply = conversations.read_reply(shallow(cell))
    elif (completion := _completion_in(cell)) is None:
        return Reply(_message_text(cell))
    else:
        reply = completion
    _message_text(reply.text)
    _message_text(reply.reasoning)
    checked(reply.model, "the model", FIELD_LIMIT)
    return reply


@lru_cache(maxsize=4096)
def _name(text: str) -> str:
    return checked(person_name(text), "the name", NAME_LIMIT)


def read_name(cell: Any) -> str:
    return _name(read_field(cell))


def read_answer(question: Question, cell: Any) -> str:
    return (text := read_field(cell)) and question.read(text)


def read_output(cell: Any) -> str:
    return read_reply(cell).text


def read_rationale(cell: Any) -> str:
    return tidy_rationale(cell_text(cell))


def is_error(cell: Any) -> bool:
    return bool(cell) and fold(cell_text(cell)) not in ("", "false", "0", "none", "null", "nan")
