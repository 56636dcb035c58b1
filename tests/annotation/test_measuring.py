"""In a large campaign, a job measures what a statistics page shows."""

import re

import pytest
from django.utils import timezone

from annotation import measuring
from annotation.rerouting import set_excluded
from demur.jobs import starting
from demur.jobs.models import Job
from demur.jobs.running import RESULTS_KEPT, drop_untaken_results
from exports import releases
from tests.world import FINE, OVER, command, pairs, run_jobs

PAGES = [
    "agreement/",
    "annotators/",
    "annotators/{member}/",
    "review/",
    "findings/?by=category",
    "findings/?field=model&first=nobody&second=m",
    "judges/scorecard/?judge=j",
    "judges/errors/?judge=j&split=test",
    "judges/?compare=&judge=j&judge=keywords",
    "releases/2/?against=1",
]


@pytest.fixture
def labelled(world):
    shared = {"model": "m", "category": "c", "expected": "answer", "j": OVER, "ada": FINE}
    options = "--label", "ada", "--label", "b", "--verdict", "j=j"
    for rows in (
        pairs(12, b=FINE, **shared),
        pairs(2, 12, b=OVER, **shared) + pairs(1, 14, b=FINE, **shared),
    ):
        world.load(rows, *options)
        world.export()
    return world


def content(response):
    main = response.text.partition("<main")[2]
    return re.sub(
        r'<p class="notice info".*?</p>|name="csrfmiddlewaretoken" value="\w+"', "", main
    ).split()


@pytest.mark.parametrize("path", PAGES)
def test_the_page_waits_for_a_job_and_then_shows_the_same(labelled, monkeypatch, path):
    member = labelled.campaign.members.get(name="ada").pk
    browser, address = labelled.lead.browser, f"/c/{labelled.slug}/{path.format(member=member)}"
    at_once = browser.get(address)
    assert at_once.status_code == 200

    monkeypatch.setattr(measuring, "LARGE", 14)
    assert browser.get(address).status_code == 202
    assert "Waiting for a worker" in browser.get(address, headers={"HX-Request": "true"}).text
    assert measuring.measurements().count() == 1
    run_jobs()
    assert browser.get(address, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    shown = browser.get(address)
    assert "Measured at" in shown.text
    assert content(shown) == content(at_once)
    assert browser.get(address).status_code == 202, "a later visit is measured anew"


def test_heavy_releases_of_few_items_are_compared_by_a_job(labelled, monkeypatch):
    monkeypatch.setattr(releases, "BLOCKS_READ_IN_A_SECOND", 1)
    assert labelled.lead.page("releases/2/", against=1).status_code == 202
    run_jobs()
    assert labelled.lead.page("releases/2/", against=1).context["comparison"]["added"] == 1


def test_a_result_goes_to_whoever_asked_and_a_refusal_keeps_its_cause(labelled, monkeypatch):
    monkeypatch.setattr(measuring, "LARGE", 0)
    labelled.lead.page("judges/scorecard/", judge="nobody")
    run_jobs()
    other = labelled.person("other", "manager")
    assert other.page("judges/scorecard/", judge="nobody").status_code == 202
    assert "has no judge" in labelled.lead.page("judges/scorecard/", judge="nobody").text


def test_erasing_someone_drops_results_that_name_them(labelled, monkeypatch):
    monkeypatch.setattr(measuring, "LARGE", 0)
    labelled.lead.page("agreement/")
    run_jobs()
    assert '"ada"' in measuring.measurements().get().result
    command("erase", "ada")
    assert not measuring.measurements().exists()


def test_a_change_drops_what_was_measured_before_it(labelled, monkeypatch):
    monkeypatch.setattr(measuring, "LARGE", 0)
    browser, address = labelled.lead.browser, f"/c/{labelled.slug}/annotators/"
    browser.get(address)
    run_jobs()
    ada = labelled.campaign.members.get(name="ada")
    assert browser.post(f"{address}{ada.pk}/", {"excluded": 1}, follow=True).status_code == 202
    run_jobs()
    shown = browser.get(address)
    assert "Done, for ada." in shown.text
    assert [each["name"] for each in shown.context["people"] if each["excluded"]] == ["ada"]


@pytest.mark.parametrize("large", [0, 100])
def test_figures_from_during_an_exclusion_say_so(labelled, monkeypatch, large):
    def warns():
        if labelled.lead.page("agreement/").status_code == 202:
            run_jobs()
        return "Routing items again: these figures" in labelled.lead.page("agreement/").text

    monkeypatch.setattr(measuring, "LARGE", large)
    monkeypatch.setattr(starting, "SMALL", 1)
    set_excluded(labelled.campaign.members.get(name="ada"), True, by=None)
    assert warns()
    run_jobs()
    assert not warns()


def test_a_result_that_nobody_takes_is_dropped(labelled, monkeypatch):
    monkeypatch.setattr(measuring, "LARGE", 0)
    labelled.lead.page("agreement/")
    run_jobs()
    others = Job.objects.count() - 1
    drop_untaken_results()
    assert measuring.measurements().exists()
    Job.objects.update(heartbeat=timezone.now() - RESULTS_KEPT)
    drop_untaken_results()
    assert (measuring.measurements().count(), Job.objects.count()) == (0, others)
