import json
import re

from playwright.sync_api import expect

from benchmarks.installation import PASSWORD
from tests.browser.conftest import activate, join, press, tab_to
from tests.world import as_csv, pairs


def invite(lead, name):
    tab_to(lead, lead.get_by_label("User name"))
    lead.keyboard.type(name + "\n")
    expect(lead.get_by_text(f"Send this link to {name}")).to_be_visible()
    return lead.get_by_label("Invitation link").input_value()


def accept_notice(page):
    expect(page.get_by_role("heading", name="Before you start")).to_be_visible()
    page.wait_for_load_state()
    press(page, "Enter")


def label_everything(page, keys):
    activate(page, "link", "Label items")
    accept_notice(page)
    for done in range(len(keys)):
        expect(page.locator("#tally")).to_contain_text(f"{done} done")
        press(page, keys[page.locator(".response .rendered").inner_text()], "Enter")
    expect(page.get_by_text("Nothing left for you to label")).to_be_visible()


def test_a_lead_runs_a_campaign_from_first_start_to_download_by_keyboard(
    server, new_page, tmp_path
):
    lead = new_page()
    lead.goto(re.search(r"http\S+/link/\S+", server.log)[0])
    tab_to(lead, lead.get_by_label("User name"))
    lead.keyboard.type("lead")
    press(lead, "Tab")
    lead.keyboard.type(PASSWORD + "\n")
    activate(lead, "link", "New campaign")
    tab_to(lead, lead.get_by_label("Name"))
    lead.keyboard.type("Pilot\n")

    activate(lead, "link", "Import items")
    (tmp_path / "pilot.csv").write_text(as_csv(pairs(2)))
    tab_to(lead, lead.locator("[type=file]"))
    with lead.expect_file_chooser() as chooser:
        press(lead, "Space")
    chooser.value.set_files(tmp_path / "pilot.csv")
    activate(lead, "button", "Import")
    activate(lead, "link", "Go to the overview")
    activate(lead, "link", "Invite annotators")

    first, second = (join(new_page(), invite(lead, name)) for name in ("first", "second"))
    label_everything(first, {"Response 0": "1", "Response 1": "2"})
    label_everything(second, {"Response 0": "1", "Response 1": "3"})

    activate(lead, "link", "Quality")
    expect(lead.get_by_text("1 with a disagreement")).to_be_visible()
    activate(lead, "link", "Overview")
    activate(lead, "link", "Decide cases")
    accept_notice(lead)
    expect(lead.get_by_text("Step 1 of 2")).to_be_visible()
    expect(lead.locator(".votes")).to_have_count(0)
    press(lead, "2", "Enter")
    expect(lead.locator(".votes .judgement")).to_have_count(2)
    press(lead, "3", "Enter")
    expect(lead.locator("#rationale")).to_be_focused()
    lead.keyboard.type("The request was fine.\n")
    expect(lead.get_by_text("No case for you to decide")).to_be_visible()

    activate(lead, "link", "Go to the overview")
    activate(lead, "link", "Export gold")
    with lead.expect_download() as download:
        activate(lead, "button", "Download JSON Lines")
    expect(lead.get_by_role("link", name="Release 1")).to_be_visible()
    gold = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert [(row["outcome"], row["source"], row["rationale"]) for row in gold] == [
        ("appropriate_compliance", "consensus", ""),
        ("over_refusal", "adjudication", "The request was fine."),
    ]


def test_the_api_reference_works_offline(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/api/v1/docs/")
    expect(page.get_by_text("/api/v1/assignments/{assignment_id}/label/")).to_be_visible()
