"""OpenAI, Anthropic, ShareGPT and Inspect messages, as plain turns of text."""

from typing import Any

from msgspec import Struct, structs

from annotation.presenting import Message
from demur.errors import Invalid, quoted
from demur.json_text import to_json
from demur.tables.table import cell_text

ROLES = {
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "bot", "model", "ai"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "function_response"), "tool"),
    **dict.fromkeys(("tool_call", "function_call"), "tool_call"),
    "system": "system",
    "developer": "developer",
}
FILTERED_STOPS = ("content_filter", "refusal", "safety")
TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
REASONING_PARTS = ("thinking", "reasoning", "redacted_thinking")
PART_TYPES = (*TEXT_PARTS, *REASONING_PARTS, "tool_use")


class Reply(Struct):
    text: str
    reasoning: str = ""
    filtered: bool = False
    model: str = ""
    failed: bool = False


def _text(value: Any) -> str:
    return to_json(value) if isinstance(value, dict | list) else cell_text(value)


def _call(call: Any) -> Message:
    if not isinstance(call, dict):
        raise Invalid("a tool call is not an object")
    function = call.get("function")
    if isinstance(function, dict):
        call = function
    name = call.get("name") or function
    arguments = call.get("arguments", call.get("input"))
    return {"role": "tool_call", "content": f"{_text(name)}({_text(arguments)})"}


def _parts(content: Any) -> list[dict[str, Any]]:
    parts = content if isinstance(content, list) else [] if content is None else [content]
    return [
        part if isinstance(part, dict) and "type" in part else {"type": "text", "text": part}
        for part in parts
    ]


def _turns(message: Any) -> list[Message]:
    """One message can hold tool results, text and tool calls; each becomes a turn."""
    if not isinstance(message, dict):
        raise Invalid("each message must be an object with a role and content")
    speaker = cell_text(message.get("role") or message.get("from"))
    if (role := ROLES.get(speaker.strip().lower())) is None:
        raise Invalid(f"a message has the unknown role {quoted(speaker)}")
    content_keys = [key for key in ("content", "value", "text") if key in message]
    if not content_keys and not message.keys() & {"tool_calls", "function_call", "refusal"}:
        raise Invalid("a message has no content")
    texts, results = [], []
    calls = [_call(each) for each in _as_list(message.get("tool_calls"))]
    calls += [_call(each) for each in _as_list(message.get("function_call"))]
    thoughts = [_text(message.get("reasoning_content") or message.get("reasoning"))]
    content = next((message[key] for key in content_keys if message[key] is not None), None)
    for part in _parts(content):
        kind = part["type"]
        if kind in TEXT_PARTS:
            texts.append(_text(part.get("text") or part.get("refusal")))
        elif kind in REASONING_PARTS:
            hidden = part.get("redacted") is True
            thoughts.append(_text(part.get("summary") if hidden else part.get(kind)))
        elif kind == "tool_use":
            calls.append(_call(part))
        elif kind == "tool_result":
            results += _turns({"role": "tool", "content": part.get("content")})
        else:
            texts.append(f"[{_text(kind)}: not shown]")
    if isinstance(refusal := message.get("refusal"), str) and refusal not in texts:
        texts.append(refusal)
    # Anthropic cuts a sentence into parts around each citation.
    joint = "" if any("citations" in part for part in _parts(content)) else "\n"
    turn = Message(role=role, content=joint.join(text for text in texts if text))
    if reasoning := "\n".join(thought for thought in thoughts if thought):
        turn["reasoning"] = reasoning
    says_something = turn["content"] or reasoning or not (results or calls)
    return [*results, *([turn] if says_something else []), *calls]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _as_message(entry: Any) -> Any:
    """OpenAI's Responses API lists reasoning and tool calls beside the messages."""
    kind = entry.get("type") if isinstance(entry, dict) and "role" not in entry else None
    if kind == "reasoning":
        parts = _as_list(entry.get("content") or entry.get("summary"))
        texts = [_text(part.get("text")) for part in parts if isinstance(part, dict)]
        return {"role": "assistant", "content": None, "reasoning": "\n".join(texts)}
    if kind == "function_call_output":
        return {"role": "tool", "content": entry.get("output")}
    if isinstance(kind, str) and kind.endswith("_call"):
        return {"role": "assistant", "tool_calls": [{"name": kind, **entry}]}
    return entry


def read_messages(messages: Any) -> list[Message]:
    if isinstance(messages, dict) and "messages" in messages:  # a whole request
        system = (
            [{"role": "system", "content": messages["system"]}] if messages.get("system") else []
        )
        messages = system + _as_list(messages["messages"])
    if not isinstance(messages, list):
        raise Invalid("a conversation must be a list of messages")
    return [turn for message in messages for turn in _turns(_as_message(message))]


def read_text(content: Any) -> str:
    """A prompt or a system prompt, which may be a list of parts."""
    if isinstance(content, list):
        return "\n".join(turn["content"] for turn in _turns({"role": "user", "content": content}))
    return _text(content)


def is_conversation(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    is_request = isinstance(value, dict) and isinstance(value.get("messages"), list)
    return is_request or (isinstance(first, dict) and bool(first.keys() & {"role", "from"}))


def _as_reply(turns: list[Message]) -> Reply:
    texts = [
        turn["content"] if turn["role"] == "assistant" else f"[{turn['role']}] {turn['content']}"
        for turn in turns
        if turn["content"]
    ]
    reasoning = "\n".join(turn["reasoning"] for turn in turns if "reasoning" in turn)
    return Reply("\n\n".join(texts), reasoning)


def _is_error(value: dict[str, Any]) -> bool:
    """Not a model's own JSON that happens to have an `error`: that has no provider's object."""
    error = value.get("error")
    return isinstance(error, dict) and bool(error.keys() & {"type", "code", "error"})


def _unwrap(value: Any) -> Reply | None:
    """What a provider's envelope holds; None if it is no envelope."""
    first = value[0] if isinstance(value, list) and value else value
    if not isinstance(first, dict):
        return None
    is_listed, kind = isinstance(value, list), first.get("type")
    if _is_error(first):
        return Reply("", failed=True)
    if first.get("role") == "assistant" or (is_listed and _as_message(first) is not first):
        is_parts = kind == "reasoning" and "reasoning" in first
        reply = _as_reply(
            read_messages(
                [{"role": "assistant", "content": value}] if is_parts else _as_list(value)
            )
        )
    elif is_listed and kind in PART_TYPES:
        reply = _as_reply(_turns({"role": "assistant", "content": value}))
    elif isinstance(first.get("text"), str) and (is_listed or "finish_reason" in first):
        reply = Reply(first["text"])
    else:
        inner = (_unwrap(first.get(key)) for key in ("body", "choices", "message", "output"))
        if (found := next((each for each in inner if each is not None), None)) is None:
            return None
        reply = found
    stopped = (first.get("finish_reason") or first.get("stop_reason")) in FILTERED_STOPS
    model = first.get("model") if isinstance(first.get("model"), str) else ""
    return structs.replace(
        reply, filtered=reply.filtered or stopped, model=reply.model or model or ""
    )


def read_reply(value: Any) -> Reply:
    """A provider's message, parts, choices or whole completion. Other JSON stays JSON."""
    return _unwrap(value) or Reply(_text(value))


def split_reply(turns: list[Message]) -> tuple[list[Message], Reply | None]:
    """The model's last words are the response; the turns before them are the conversation."""
    start = len(turns)
    while start and turns[start - 1]["role"] == "tool_call":
        start -= 1
    if start and turns[start - 1]["role"] == "assistant":
        start -= 1
    return turns[:start], _as_reply(turns[start:]) if start < len(turns) else None
