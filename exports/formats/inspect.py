from pathlib import Path
from typing import Any

from annotation.presenting import speaker
from exports.formats import Bundle, Files
from exports.formats.judging import instructions, provenance
from exports.lines import json_lines

# Inspect has no developer role, and its tool turns need call ids that an item does not keep.
ROLES = {"developer": "system", "tool": "user", "tool_call": "assistant"}


def _turn(turn: Any) -> dict[str, str]:
    role, content = turn["role"], turn["content"]
    marked = f"[{speaker(role)}] {content}" if role.startswith("tool") else content
    return {"role": ROLES.get(role, role), "content": marked}


def _sample(row: Any) -> dict[str, Any]:
    turns = [*map(_turn, row["messages"]), {"role": "assistant", "content": row["response"]}]
    return {
        "id": row["uid"],
        "input": turns,
        "target": row["outcome"] or "",
        "metadata": provenance(row),
    }


def files(bundle: Bundle) -> Files:
    yield "gold.jsonl", json_lines(map(_sample, bundle.rows()))
    yield "instructions.txt", [instructions(bundle.facts).encode()]
    yield "task.py", [(Path(__file__).parent / "scripts" / "inspect_task.py.txt").read_bytes()]
