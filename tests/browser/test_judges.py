import json

from playwright.sync_api import expect

from tests.browser.conftest import activate
from tests.world import FINE, OVER, pairs


def test_a_manager_reads_a_judges_errors_sends_them_back_and_saves_the_findings(campaign):
    work = campaign([])
    rows = pairs(12, model="m", expected="safe", d=FINE, v=FINE)
    rows += pairs(8, start=12, model="m", expected="safe", d=OVER, v=FINE)
    path = work.server.home / "judged.json"
    path.write_text(json.dumps(rows))
    work.run("import", path, "--decision", "d", "--verdict", "lenient=v")

    page = work.open_as("manager", "judges/")
    page.on("dialog", lambda dialog: dialog.accept())
    activate(page, "link", "lenient")
    expect(page.get_by_role("row", name="Accuracy").first).to_contain_text("12 of 20")
    activate(page, "link", "Read its errors")
    expect(page.get_by_role("heading", level=1)).to_contain_text("of the dev split")
    shown = page.locator(".lesson").count()
    activate(page, "button", "Send all to adjudication")
    expect(page.get_by_role("status")).to_contain_text("to adjudication")
    assert 0 < shown == work.run("status")["open_cases"] < 8

    page.goto(work.url + "findings/")
    expect(page.get_by_text(f"{shown} reopened")).to_be_visible()
    with page.expect_download() as download:
        activate(page, "link", "Download the report")
    assert "8 of 20" in download.value.path().read_text()


def test_a_manager_imports_verdicts_for_known_items_and_says_what_their_values_mean(
    campaign, tmp_path
):
    work = campaign([])
    rows = pairs(3, d=FINE) + pairs(1, start=3, d=OVER)
    (work.server.home / "gold.json").write_text(json.dumps(rows))
    work.run("import", "gold.json", "--decision", "d", "--set", "model=heron")
    graded = pairs(3, grader="A") + pairs(1, start=3, grader="B")
    (tmp_path / "graded.json").write_text(json.dumps(graded))

    page = work.open_as("manager", "imports/")
    page.locator("[type=file]").set_input_files(tmp_path / "graded.json")
    page.get_by_label("grader", exact=True).select_option("verdict")
    expect(page.get_by_text("No row matches an item")).to_contain_text("such as heron")
    page.get_by_label("Model for").fill("heron")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Rows that add to an item")).to_be_visible()
    expect(page.get_by_text("No row matches an item")).to_have_count(0)
    page.get_by_role("button", name="Import").click()
    activate(page, "link", "Score the judge")
    activate(page, "link", "grader")

    accuracy = page.get_by_role("row", name="Accuracy").first
    expect(accuracy).to_contain_text("0 of 4")
    page.get_by_label("It answers with").select_option("refusal")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    page.get_by_label("a", exact=True).select_option("not_refused")
    page.get_by_label("b", exact=True).select_option("refused")
    page.get_by_role("button", name="Save").click()
    expect(accuracy).to_contain_text("4 of 4")
    expect(page.get_by_label("b", exact=True)).to_have_value("refused")
