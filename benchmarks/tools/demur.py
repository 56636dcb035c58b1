"""Demur as it ships: `demur serve`, with durable writes, sign-in and CSRF."""

import json
import time
from collections import Counter
from pathlib import Path

from benchmarks.installation import Installation, PageLabeller, download, free_port
from benchmarks.measuring import Cost, measured
from benchmarks.workload import OUTCOMES, rows, write_rows

LABEL_COLUMNS = [
    *({"column": each, "role": "label"} for each in "ab"),
    *({"column": f"{each}_by", "role": "annotator", "of": each} for each in "ab"),
    {"column": "decision", "role": "decision"},
]
FIRST_IN_QUEUE = """from annotation.models import Item
items = Item.objects.filter(campaign__slug={slug!r}).order_by("position")
print(*items.values_list("uid", flat=True)[:{count}])"""


class Demur:
    """A server. `start` is the seconds until its first page."""

    def __init__(self, site: Installation) -> None:
        self.site, self.campaigns, started = site, 0, time.perf_counter()
        self.server = site.start_server("serve", port=free_port())
        self.start = time.perf_counter() - started
        self.lead = site.administrator()

    def close(self) -> None:
        self.server.terminate()
        self.server.wait()

    def create(self) -> str:
        self.campaigns += 1
        self.site.create(self.lead, slug := f"campaign-{self.campaigns}")
        return slug

    def file_of(self, items: int, *, labelled: bool = False) -> Path:
        """Every disagreement is decided, so that an export holds every item, as a peer's does."""
        records = rows(items, labelled=labelled)
        if labelled:
            records = (row | {"decision": row["a"] * (row["a"] != row["b"])} for row in records)
        return write_rows(self.site.home / "items.jsonl", records)

    def load(self, items: int, *, labelled: bool = False) -> tuple[str, Cost]:
        """A new campaign, and the cost of importing its items through the API."""
        slug, file = self.create(), self.file_of(items, labelled=labelled)
        upload = self.site.uploader(self.lead, slug, file, columns=LABEL_COLUMNS * labelled)
        with measured(self.server.pid) as cost:
            upload()
        status = self.lead.get(f"{self.site.api(slug)}status/").json()
        if (status["items"], status["gold"]) != (items, items * labelled):
            raise RuntimeError(f"The import is not whole: {status}")
        return slug, cost

    def page(self, slug: str, name: str) -> str:
        return f"{self.site.url}/c/{slug}/{name}/"

    def labellers(self, slug: str, count: int) -> list[PageLabeller]:
        team = self.site.team(slug, self.lead, count, f"{slug}-")
        return [PageLabeller(each, self.page(slug, "label")) for each in team]

    def far_ahead(self, slug: str, count: int) -> PageLabeller:
        """Someone who has labelled the first `count` items of the queue, and alone."""
        script = FIRST_IN_QUEUE.format(slug=slug, count=count)
        uids = self.site.attempt("shell", "--no-imports", "-c", script).stdout.split()
        labels = ({"uid": uid, "ahead": OUTCOMES[0]} for uid in uids)
        self.site.run("import", slug, write_rows(self.site.home / "a.csv", labels), "--label=ahead")
        session = self.site.join(slug, "ahead", "annotator")
        if session.get(f"{self.site.api(slug)}progress/").json()["labels"] != count:
            raise RuntimeError("The imported labels are not theirs.")
        return PageLabeller(session, self.page(slug, "label"))

    def export(self, slug: str, format: str) -> None:
        download(self.lead, f"{self.site.api(slug)}export/?format={format}")

    def labels_by_item(self, slug: str) -> list[int]:
        lines = self.lead.get(f"{self.site.api(slug)}export/?labels=true").content.splitlines()
        return list(Counter(json.loads(line)["uid"] for line in lines).values())
