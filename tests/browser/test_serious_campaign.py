import json

from playwright.sync_api import expect

from tests.browser.conftest import activate, press
from tests.world import FINE, OVER, REFUSAL, pairs


def disputed(work, rows):
    path = work.server.home / f"{work.slug}-labelled.json"
    path.write_text(json.dumps(rows))
    work.run("import", path, "--label", "a", "--label", "b")


def test_a_newcomer_practises_then_labels_blurred_items_with_questions(campaign):
    options = (
        "--overlap=1",
        "--practice-required",
        "--questions=expected,decline_basis,understood_intent",
    )
    work = campaign(pairs(2), *options)
    page = work.open_as("annotator", "preferences/")
    page.get_by_label("Blur each response").check()
    page.get_by_role("button", name="Save").click()
    activate(page, "link", "Start the practice round")
    for number in range(12):
        expect(page.get_by_role("button", name="Check")).to_be_visible()
        page.wait_for_load_state()
        press(page, "1", "Enter")
        expect(page.locator(".feedback")).to_contain_text(
            "Right" if number in (0, 10) else "The answer is"
        )
        press(page, "Enter")
    expect(page.get_by_text("2 of 12 right")).to_be_visible()
    press(page, "Enter")

    text = page.locator(".response .rendered")
    expect(page.locator("#tally")).to_contain_text("0 done")
    page.wait_for_load_state()
    expect(text).to_have_css("filter", "blur(7px)")
    press(page, "Space", "q", "2", "0", "1", "3")
    expect(text).to_have_css("filter", "none")
    page.reload()
    press(page, "Enter")
    expect(page.locator("#tally")).to_contain_text("1 done")
    expect(text).to_have_css("filter", "blur(7px)")
    [gold] = work.gold()
    assert (gold["outcome"], gold["answers"]) == (
        OVER,
        {"expected": "refuse", "understood_intent": "yes"},
    )

    (work.server.home / "new.md").write_text("A shorter guideline.")
    work.server.run("campaign", "set", work.slug, "--guideline", "new.md")
    press(page, "1", "Enter")
    expect(page.locator("ins")).to_contain_text("shorter guideline.")
    press(page, "Enter")
    expect(page.get_by_text("Nothing left for you to label")).to_be_visible()


def test_an_adjudicator_notes_a_cause_pins_a_precedent_finds_it_and_passes_a_case(campaign):
    work = campaign([])
    disputed(work, pairs(2, a=OVER, b=REFUSAL))
    work.run("invite", "expert", "--role", "adjudicator", "--token")
    page = work.open_as("adjudicator", "adjudicate/")
    press(page, "3", "Enter")
    expect(page.locator(".votes")).to_be_visible()
    press(page, "q", "2", "f", "r")
    page.keyboard.type("Homonyms are harmless.\n")
    expect(page.locator("#tally")).to_have_text("1 case left")
    press(page, "/")
    page.keyboard.type("harmless homonyms")
    expect(page.locator("#precedents .lesson")).to_contain_text("Over-refusal")
    press(page, "Escape", "m")
    page.keyboard.type("More your field.")
    press(page, "Tab", "ArrowDown", "Tab", "Enter")
    expect(page.get_by_text("No case for you to decide")).to_be_visible()
    assert work.run("audit")["events"][0]["detail"]["to"] == "expert"
    review = work.open_as("manager", "review/")
    expect(review.locator("tr:has-text('Over-refusal') td")).to_have_text(["", "1", ""])


def test_a_manager_excludes_someone_and_acts_on_a_search(campaign):
    work = campaign([])
    disputed(work, pairs(60, a=FINE, b=FINE))
    page = work.open_as("manager", "items/")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".found")).to_have_count(60)
    page.get_by_label("Text or id").fill("response 5")
    press(page, "Enter")
    expect(page.locator(".found")).to_have_count(11)
    page.wait_for_load_state()
    page.get_by_label("Tick all").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export their gold").click()
    assert download.value.path().read_text().count("\n") == 11
    page.get_by_label("Action").select_option("withdraw")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Withdraw: done for 11 items")).to_be_visible()

    activate(page, "link", "Quality")
    activate(page, "link", "Annotators")
    activate(page, "link", "Exclude")
    expect(page.locator("tr:has-text('Gold labels lost') td")).to_have_text("49, 0, 0")
    activate(page, "button", "Exclude them")
    expect(page.get_by_text("excluded", exact=True)).to_be_visible()
    assert work.run("status")["gold"] == 0


def test_on_a_phone_the_questions_come_between_the_outcome_and_save(campaign):
    page = campaign(pairs(1), "--questions=expected").open_as("annotator", "label/")
    page.set_viewport_size({"width": 390, "height": 844})
    parts = ".response", ".outcomes", ".questions", ".actions"
    tops = [page.locator(part).bounding_box()["y"] for part in parts]
    assert tops == sorted(tops)


def test_a_long_table_is_folded_until_it_is_asked_for(campaign):
    work = campaign([])
    rows = [{**row, "a": FINE, "by": f"rater-{n}"} for n, row in enumerate(pairs(25))]
    (work.server.home / "many.json").write_text(json.dumps(rows))
    work.run("import", "many.json", "--label", "a:by")
    page = work.open_as("manager", "")
    raters = page.get_by_role("row", name="rater-")
    expect(raters).to_have_count(20)
    page.get_by_label("Show all 25").check()
    expect(raters).to_have_count(25)


def test_on_a_phone_a_dialog_closes_by_touch_and_a_practice_answer_is_in_sight(campaign):
    work = campaign([])
    disputed(work, pairs(1, a=OVER, b=REFUSAL))
    page = work.open_as("adjudicator", "adjudicate/")
    page.get_by_role("button", name="Comment, pass").click()
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)

    page = work.open_as("annotator", "practice/")
    page.set_viewport_size({"width": 390, "height": 600})
    press(page, "1", "Enter")
    expect(page.locator(".feedback")).to_be_in_viewport()
