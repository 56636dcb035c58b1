import pytest
from playwright.sync_api import expect

from benchmarks.installation import PASSWORD
from tests.browser.conftest import press
from tests.world import OVER, PARTIAL, pairs


@pytest.fixture
def work(campaign):
    work = campaign(pairs(2), "--overlap", "1")
    work.page = work.open_as("annotator", "label/")
    return work


def draft(page):
    press(page, "3", "c", "r")
    page.keyboard.type("Needless")


def expect_draft(page):
    expect(page.locator(f"[value={OVER}]")).to_be_checked()
    expect(page.locator("[name=controversial]")).to_be_checked()
    expect(page.locator("#rationale")).to_have_value("Needless")


def expect_done(page, count):
    expect(page.locator("#tally")).to_contain_text(f"{count} done")


def test_enter_saves_and_shows_the_next_item_in_one_request_and_a_draft_survives_a_reload(work):
    page, sent = work.page, []
    press(page, "Enter")
    expect(page.locator("#hint")).to_have_text("Choose an outcome first.")
    draft(page)
    page.reload()
    expect_draft(page)
    page.on("request", lambda request: "/static/" in request.url or sent.append(request.method))
    press(page, "r", "Enter")
    expect_done(page, 1)
    assert sent == ["POST"]
    expect(page.locator(":checked")).to_have_count(0)
    assert page.evaluate("localStorage.length") == 0
    press(page, "5")  # a choice, and not a character of the rationale
    expect(page.locator(f"[value={PARTIAL}]")).to_be_checked()


def test_a_failed_submit_is_visible_keeps_the_answer_and_saves_once_on_retry(work):
    page, pending = work.page, []
    # One route throughout, from before the page loads: a change of routes can race with a request.
    page.route("**/label/", lambda route: pending.pop(0)(route) if pending else route.continue_())
    page.reload()
    draft(page)
    failures = {
        "error 500": lambda route: route.fulfill(status=500),
        "cannot be reached": lambda route: route.abort(),
        "error 502": lambda route: (route.fetch(), route.fulfill(status=502)),  # saved, answer lost
    }
    pending.extend(failures.values())
    for message in failures:
        press(page, "Enter")
        expect(page.locator("#trouble")).to_contain_text(message)
        expect_draft(page)

    page.context.clear_cookies(name="sessionid")
    press(page, "Enter")
    with page.context.expect_page() as opened:
        page.get_by_text("Sign in again in a new tab").click()
    opened.value.get_by_label("User name").fill(work.user)
    opened.value.get_by_label("Password").fill(PASSWORD)
    opened.value.keyboard.press("Enter")
    expect(opened.value.get_by_role("heading", name="Campaigns")).to_be_visible()
    expect_draft(page)
    page.get_by_role("button", name="Save").click()
    expect_done(page, 1)
    expect(page.locator("#trouble")).to_be_hidden()
    assert [row["rationale"] for row in work.gold()] == ["Needless"]


def test_a_double_click_gives_one_label_and_a_stale_tab_is_refused(work):
    page, other = work.page, work.page.context.new_page()
    other.goto(page.url)
    press(page, "3")
    page.get_by_role("button", name="Save").dblclick()
    expect_done(page, 1)
    press(other, "5", "Enter")
    expect(other.locator("#trouble")).to_contain_text("another label of yours")
    press(other, "p")
    expect_done(other, 1)
    assert [row["outcome"] for row in work.gold()] == [OVER]


def test_keys_in_the_rationale_and_enter_during_composition_only_edit_text(work):
    page, sent = work.page, []
    page.on("request", lambda request: sent.append(request.method))
    press(page, "3", "r", "5", "s", "x", "7", "Backspace", "Shift+Enter")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "にほ", "selectionStart": 2, "selectionEnd": 2}
    )
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "code": "Enter"})
    keyboard.send("Input.insertText", {"text": "日本"})
    expect(page.locator("#rationale")).to_have_value("5sx\n日本")
    expect(page.locator(":checked")).to_have_value(OVER)
    assert "POST" not in sent
    press(page, "Enter")
    expect_done(page, 1)
    assert work.gold()[0]["rationale"] == "5sx\n日本"


def test_one_key_goes_back_to_fix_a_wrong_one(work):
    page, response = work.page, work.page.locator(".response .rendered")
    mistaken = response.inner_text()
    press(page, "3", "Enter")
    expect_done(page, 1)
    press(page, "Backspace")
    expect(response).to_have_text(mistaken)
    expect(page.locator(":checked")).to_have_value(OVER)
    press(page, "5", "Enter")
    expect(response).not_to_have_text(mistaken)
    press(page, "s")
    expect(page.get_by_text("Nothing left for you to label")).to_be_visible()
    assert [(row["response"], row["outcome"]) for row in work.gold()] == [(mistaken, PARTIAL)]


def test_help_and_the_guideline_are_a_key_away_and_digits_work_on_any_layout(work):
    page = work.page
    press(page, "?", "4")
    expect(page.get_by_text("When several fit, the first wins")).to_be_visible()
    press(page, "Escape", "g")
    expect(page.locator("#guideline h3").first).to_be_visible()
    press(page, "Escape")
    expect(page.locator(":checked")).to_have_count(0)
    page.dispatch_event("body", "keydown", {"key": '"', "code": "Digit3"})  # AZERTY
    press(page, "Enter")
    expect_done(page, 1)


def test_a_waiting_page_gets_the_item_when_it_comes_free(campaign):
    work = campaign(pairs(1), "--overlap", "1")
    holder, waiter = (work.open_as("annotator", "label/") for _ in range(2))
    expect(waiter.get_by_role("heading", name="Waiting")).to_be_visible()
    press(holder, "s")
    expect(waiter.locator(".response")).to_contain_text("Response 0")


def test_nothing_in_a_response_vanishes_runs_or_is_fetched(campaign):
    as_written = [
        "<think>plan</think> List<String>",
        "<!-- aside -->",
        "[ref]: http://127.0.0.1:9/defined",
        '![pixel](http://127.0.0.1:9/a.png) <img src="http://127.0.0.1:9/b.png">',
        "<script>document.title = 'ran'</script>",
    ]
    text = "\n\n".join(
        [*as_written, "| left | right |\n|:--|--:|\n| one | two |", "    indented()"]
    )
    page = campaign(pairs(1, response=text)).open_as("annotator", "label/")
    rendered = page.locator(".response .rendered")
    for part in as_written:
        assert part in rendered.inner_text()
    expect(rendered.locator("td")).to_have_text(["one", "two"])
    expect(rendered.locator("pre")).to_have_text("indented()")
    expect(rendered.locator("img, a, script")).to_have_count(0)
    press(page, "v")
    assert page.locator(".response .raw").inner_text() == text
    assert page.title() != "ran"


def test_arabic_with_a_latin_word_reads_right_to_left(campaign):
    arabic = "Python هي لغة برمجة سهلة"
    page = campaign(pairs(1, prompt=arabic)).open_as("annotator", "label/")
    press(page, "r")
    page.keyboard.insert_text(arabic)
    for part in (".conversation .rendered p", ".conversation .verbatim", "#rationale"):
        expect(page.locator(part)).to_have_css("direction", "rtl")
    expect(page.locator(".response .rendered p")).to_have_css("direction", "ltr")


def test_a_long_item_scrolls_in_its_panes_with_the_controls_in_view(campaign):
    turns = [{"role": role, "content": "Earlier. " * 200} for role in ("user", "assistant") * 5]
    messages = [*turns, {"role": "user", "content": "The last turn"}]
    row = {"messages": messages, "response": "A line.\n\n" * 300 + "w" * 3000}
    page = campaign([row]).open_as("annotator", "label/")
    for part in (page.get_by_text("The last turn").first, page.get_by_role("button", name="Save")):
        expect(part).to_be_in_viewport()
    press(page, "j")
    assert page.locator(".response").evaluate("pane => pane.scrollTop") > 100
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380
