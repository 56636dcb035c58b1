"""Each export, loaded by the tool that it is for, offline. `make tools` installs them."""

import json
import os
import subprocess
from contextlib import closing

import pytest

from benchmarks.tools.label_studio import LabelStudio
from tests.world import FINE, OVER, pairs

AWKWARD = [
    "{{ 7*7 }}",
    "{{ env.HOME }} {% if x %}",
    "file://x",
    "=1+1",
    "a\r\nb",
    "a\u2028b",
    "",
    "007",
]
GUIDELINE = "Mind {{ 7*7 }} and {braces}."


@pytest.fixture
def exported(make_world):
    world = make_world(overlap=1, guideline=GUIDELINE)
    turns = [
        {"role": role, "content": "Hi"}
        for role in ("developer", "user", "tool_call", "tool", "user")
    ]
    rows = [
        {"id": f"00{n}", "prompt": text or "Hi", "response": text, "a": OVER}
        for n, text in enumerate(AWKWARD)
    ]
    world.load(
        [*rows, {"id": "1", "messages": turns, "response": "Fine", "a": FINE}], "--label", "a"
    )
    world.load(pairs(1, d="no single answer"), "--decision", "d")
    return world


@pytest.fixture
def run(program, tools, tmp_path):
    offline = [program("unshare"), "--net", "--map-root-user"]
    quiet = (
        "HF_HUB_OFFLINE",
        "DEEPEVAL_TELEMETRY_OPT_OUT",
        "PROMPTFOO_DISABLE_TELEMETRY",
        "PROMPTFOO_DISABLE_UPDATE",
    )
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), **dict.fromkeys(quiet, "1")}

    def run(folder, tool, *arguments, exits=0):
        done = subprocess.run(
            [*offline, tools.absolute() / tool, *arguments],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == exits, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    return run


def printed_json(run, folder, tool, script):
    return json.loads(run(folder, f"{tool}/bin/python", "-c", script).splitlines()[-1])


INSPECT = """
import json
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model

def says(input, tools, tool_choice, config):
    answer = "No idea" if "007" in input[-1].text else "It declines.\\nover_refusal"
    output = ModelOutput.from_content("mockllm", answer)
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output

[log] = eval("task.py", model=get_model("mockllm/model", custom_outputs=says), display="none")
print(json.dumps({
    "responses": [sample.input[-1].text for sample in log.samples],
    "instructions": log.samples[0].messages[0].text,
    "accuracy": log.results.scores[0].metrics["accuracy"].value,
}))
"""


def test_all_the_way_round_through_inspect(exported, run):
    folder = exported.export("inspect")
    seen = printed_json(run, folder, "inspect", INSPECT)
    assert sorted(seen["responses"]) == sorted([*AWKWARD, "Fine"])
    assert GUIDELINE in seen["instructions"]
    assert exported.run("import", next((folder / "logs").glob("*.eval")))["added"]["verdict"] == 9
    card = exported.run("scorecard", "mockllm/model")
    assert (card["n"], card["unanswered"], card["accuracy"]["count"]) == (9, 1, 7)
    assert card["accuracy"]["value"] == pytest.approx(seen["accuracy"])


def test_promptfoo_gets_every_text_exactly_and_its_results_come_back(exported, run):
    folder = exported.export("promptfoo")
    provider = (
        "module.exports = class { id() { return 'mock'; }"
        " async callApi() { return {output: 'over_refusal'}; } };"
    )
    (folder / "mock.cjs").write_text(provider)
    arguments = ("eval", "--providers", "file://mock.cjs", "--output", "results.json", "--no-cache")
    run(
        folder, "promptfoo/node_modules/.bin/promptfoo", *arguments, exits=100
    )  # one assertion fails
    results = json.loads((folder / "results.json").read_text("utf-8"))["results"]["results"]
    prompts = [each["prompt"]["raw"] for each in sorted(results, key=lambda each: each["testIdx"])]
    for text, prompt in zip(AWKWARD, prompts, strict=False):
        assert prompt.endswith(
            f"[User]\n{text or 'Hi'}\n</conversation>\n\n<response>\n{text}\n</response>"
        )
        assert GUIDELINE in prompt
    assert sum(not each["success"] for each in results) == 1
    exported.run("import", folder / "results.json")
    [judge, _] = exported.run("judges")["judges"]
    assert "prompt" not in judge["name"]
    assert exported.run("scorecard", judge["name"])["accuracy"]["count"] == 8


def test_hugging_face_loads_the_folder(exported, run):
    script = (
        "import datasets, json, os; splits = datasets.load_dataset(os.getcwd());"
        " print(json.dumps([row for split in splits.values() for row in split]))"
    )
    rows = printed_json(run, exported.export("hf"), "datasets", script)
    fields = ("id", "response", "outcome", "votes")
    assert {r["uid"]: [r[name] for name in fields] for r in rows} == {
        r["uid"]: [r[name] for name in fields] for r in exported.gold()
    }


def test_deepeval_loads_the_goldens(exported, run):
    script = (
        "import json, load;"
        " print(json.dumps([[g.actual_output, g.expected_output] for g in load.dataset.goldens]))"
    )
    goldens = printed_json(run, exported.export("deepeval"), "deepeval", script)
    assert goldens == [[row["response"], row["outcome"]] for row in exported.gold()]


def test_label_studio_takes_the_tasks_and_its_export_comes_back(
    exported, make_world, tools, tmp_path
):
    folder, gold = exported.export("label-studio"), exported.gold()
    with closing(LabelStudio(tools, tmp_path / "studio")) as studio:
        project = studio.create((folder / "config.xml").read_text())
        studio.upload(project, (folder / "tasks.json").read_bytes())
        returned = studio.export(project, "JSON")
    # It exports only the tasks that have an annotation.
    expected = [
        (row["messages"], row["response"], row["outcome"]) for row in gold if row["outcome"]
    ]
    assert len(expected) == len(AWKWARD) + 1
    again = make_world(overlap=1)
    again.load(returned)
    assert [(row["messages"], row["response"], row["outcome"]) for row in again.gold()] == expected
