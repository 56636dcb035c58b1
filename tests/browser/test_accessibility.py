"""axe reads every page, in both themes and at the widths of a laptop and a phone."""

import json
import re
from urllib.parse import urlsplit

import pytest
from django.urls import resolve
from playwright.sync_api import expect

from benchmarks.installation import PASSWORD
from benchmarks.workload import Shape, rows
from tests.browser.conftest import press
from tests.test_access import ROWS
from tests.world import as_csv, pairs

# Addresses that only take a form, give a file or redirect. The API's reference is Swagger UI.
NOT_PAGES = re.compile(
    r"^api/|healthz|readyz|start/|sign-out|tokens/|erase/|<user_id>|delete/|revoke/|undo/|problems/"
    r"|people/<|workbooks/.|export/."
)
SCREENS = {"laptop": {"width": 1366, "height": 768}, "phone": {"width": 390, "height": 844}}
# A theme changes nothing but colours, so the dark one needs only the rules about those.
THEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
FAULTS = """async options => {
  const { violations } = await axe.run({ ...options, resultTypes: ["violations"] });
  return violations.map(rule => `${rule.impact} ${rule.id}: ${rule.nodes[0].html.slice(0, 120)}`);
}"""


class Audit:
    def __init__(self, axe):
        self.axe, self.faults, self.routes = axe, [], set()

    def read(self, page, address=None):
        if address:
            assert page.goto(address).ok, address
        page.wait_for_load_state()
        page.evaluate(f"() => {{ {self.axe} }}")  # the security policy would refuse a script tag
        for screen, size in SCREENS.items():
            page.set_viewport_size(size)
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                self.faults.append(f"{page.url}, {screen}: wider than the screen")
            for theme, options in THEMES.items():
                page.emulate_media(color_scheme=theme)
                found = page.evaluate(FAULTS, options)
                self.faults += [f"{page.url}, {screen}, {theme}: {each}" for each in found]
        self.routes.add(re.sub(r"<\w+:", "<", resolve(urlsplit(page.url).path).route))


@pytest.fixture
def audit(tools):
    return Audit((tools / "axe/node_modules/axe-core/axe.min.js").read_text("utf-8"))


def filled(campaign):
    work = campaign([], "--questions=expected,decline_basis")
    shape = Shape(models=3, annotators=3, response_length=300, is_rich=True)
    path = work.server.home / "filled.json"
    path.write_text(json.dumps(list(rows(24, shape, labelled=0.8))))
    labels = "--label=a:a_by", "--label=b:b_by", "--decision=decision", "--verdict=judge=judge"
    work.run("import", path, *labels)
    work.gold()
    return work


def read_work_pages(audit, page, work):
    audit.read(page, work.url + "label/")
    press(page, "Enter")
    expect(page.locator("#tally")).to_be_visible()
    press(page, "1", "c")
    audit.read(page)

    page.goto(work.url + "adjudicate/")
    press(page, "1", "Enter")
    expect(page.locator(".votes")).to_be_visible()
    audit.read(page)
    press(page, "f", "r")
    page.keyboard.type("It answers.\n")
    expect(page.get_by_text("Step 1 of 2")).to_be_visible()
    for key, content in (("?", ".keys"), ("g", ".text"), ("/", ".lesson"), ("m", "#comment")):
        press(page, key)
        expect(page.locator(f"dialog[open] {content}").first).to_be_visible()
        audit.read(page)
        press(page, "Escape")

    page.goto(work.url + "practice/")
    press(page, "2", "Enter")
    expect(page.locator(".feedback")).to_be_visible()
    audit.read(page)


def test_no_page_has_a_fault_that_axe_finds(audit, server, new_page, campaign, tmp_path):
    page = new_page()
    audit.read(page, f"{server.url}/sign-in/")
    audit.read(page, re.search(r"http\S+/link/\S+", server.log)[0])
    page.get_by_label("User name").fill("lead")
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()

    work = filled(campaign)
    page.goto(work.run("invite", "lead", "--role=annotator", "--role=adjudicator")["link"])
    audit.read(page)
    page.get_by_role("button", name="Join").click()
    page.goto(work.url + "people/")
    roles = page.get_by_role("form", name="Roles of lead")
    expect(roles.get_by_label("Manager")).to_be_checked()
    page.get_by_label("User name").fill("newcomer")
    page.get_by_role("button", name="Make an invitation link").click()
    audit.read(page)
    read_work_pages(audit, page, work)

    for path in ("", "new/", "account/", "accounts/", "accounts/log/", "jobs/"):
        audit.read(page, f"{server.url}/{path}")
    for path in (
        *("", "guideline/", "preferences/", "precedents/", "progress/", "settings/", "log/"),
        *("agreement/", "review/", "stuck/", "workbooks/", "export/", "releases/1/"),
        "findings/?field=model&first=model-0&second=model-1",
        "judges/?judge=judge&judge=keywords&compare=1",
        "judges/scorecard/?judge=judge",
        "judges/errors/?judge=keywords",
    ):
        audit.read(page, work.url + path)
    for path, link in (("items/", ".found a"), ("annotators/", "td a.button")):
        audit.read(page, work.url + path)
        page.locator(link).first.click()
        audit.read(page)

    audit.read(page, work.url + "imports/")
    (tmp_path / "more.csv").write_text(as_csv(pairs(1, rater_1="Said no")))
    page.locator("[type=file]").set_input_files(tmp_path / "more.csv")
    expect(page.locator(".problems")).to_be_visible()
    audit.read(page)

    assert page.goto(f"{server.url}/c/unheard-of/").status == 404
    audit.read(page)

    assert not audit.faults, "\n".join(audit.faults)
    assert audit.routes == {route for route in ROWS if not NOT_PAGES.search(route)}
