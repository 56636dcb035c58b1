from typing import Any
from xml.etree import ElementTree as xml

from exports.formats import Bundle, Files
from exports.formats.arrays import json_array
from exports.formats.judging import provenance, transcript

FLAGS = ("controversial", "contested")


def _config(outcomes: list[str]) -> bytes:
    view = xml.Element("View")
    for name in ("conversation", "response"):
        xml.SubElement(view, "Header", value=name.capitalize())
        xml.SubElement(view, "Text", name=name, value=f"${name}")
    for name, kind, values in (("outcome", "single-radio", outcomes), ("flags", "multiple", FLAGS)):
        choices = xml.SubElement(view, "Choices", name=name, toName="response", choice=kind)
        for value in values:
            xml.SubElement(choices, "Choice", value=value)
    xml.SubElement(view, "TextArea", name="rationale", toName="response")
    xml.indent(view)
    return xml.tostring(view)


def _task(row: Any) -> dict[str, Any]:
    answers = [
        ("outcome", "choices", "choices", [row["outcome"]] * bool(row["outcome"])),
        ("flags", "choices", "choices", [flag for flag in FLAGS if row[flag]]),
        ("rationale", "textarea", "text", [row["rationale"]] * bool(row["rationale"])),
    ]
    result = [
        {"from_name": name, "to_name": "response", "type": kind, "value": {key: values}}
        for name, kind, key, values in answers
        if values
    ]
    texts = {name: row[name] for name in ("prompt", "messages", "response")}
    texts["conversation"] = transcript(row)
    return {"data": texts | provenance(row), "annotations": [{"result": result}] * bool(result)}


def files(bundle: Bundle) -> Files:
    yield "tasks.json", json_array(map(_task, bundle.rows()))
    yield "config.xml", [_config([each["key"] for each in bundle.facts["outcomes"]])]
