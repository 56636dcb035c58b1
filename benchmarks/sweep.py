"""One campaign's life, through every page, endpoint and command."""

import re
import shutil
import sys
from collections.abc import Callable

from benchmarks.installation import PASSWORD, Installation
from benchmarks.stopwatch import LONG, PAGE, STATISTICS, Stopwatch, Timing
from benchmarks.workload import OUTCOMES, RATIONALE, Shape, rows, write_rows

BUDGETED_ITEMS = 100_000
DONE_AT_ONCE = 3000
LABELLED = 0.9
FIRST, SECOND = OUTCOMES[:2]


def _importing(watch: Stopwatch) -> None:
    watch.send("POST /api/v1/campaigns/", slug=watch.known["slug"])
    watch.command(
        "import {slug} items.jsonl --label=a:a_by --label=b:b_by --decision=decision",
        "import {slug} verdicts.csv --verdict=judge=judge",
    )
    few = {"files": ("few.csv", "id,prompt,response\nextra,Hello,Hi\nbad,,")}
    watch.known["batch"] = watch.send("POST api/imports/", few, dry_run=True)["id"]
    watch.await_jobs()
    watch.get("imports/", "imports/{batch}/", "imports/{batch}/problems/")
    watch.get("api/imports/", "api/imports/{batch}/", "api/imports/{batch}/problems/")
    watch.send("POST api/imports/{batch}/")  # it fails, for its bad row
    watch.await_jobs()
    watch.known["job"] = watch.send("GET /api/v1/jobs/")[0]["id"]
    watch.send("POST /api/v1/jobs/{job}/", action="retry")
    watch.await_jobs()
    watch.send("DELETE api/imports/{batch}/")
    watch.known["batch"] = watch.send("POST imports/", few).headers["Location"].split("/")[-2]
    watch.send("POST imports/{batch}/undo/")
    watch.command("imports {slug}")


def _people(watch: Stopwatch) -> None:
    known = watch.known
    for path in ("api/invitations/{invitation}/", "invitations/{invitation}/revoke/"):
        known["secret"] = watch.send("POST api/invitations/", user="guest")["link"].split("/")[-2]
        watch.get("/invite/{secret}/", "api/invitations/", "people/")
        known["invitation"] = watch.send("GET api/invitations/")[0]["id"]
        watch.send(f"{'DELETE' if 'api/' in path else 'POST'} {path}")
    known["secret"] = watch.send("POST api/invitations/", user="lead")["link"].split("/")[-2]
    watch.send("POST /api/v1/invitations/{secret}/accept/")
    watch.send("POST people/", username="guest", roles="annotator")
    watch.command(
        "invite {slug} rater-0 --token", "invite {slug} rater-1 --token", "members {slug}"
    )
    known["member"] = next(
        m["id"] for m in watch.send("GET api/members/") if m["name"] == "rater-0"
    )
    watch.send("POST people/{member}/", roles=["annotator", "adjudicator"])
    watch.send("PUT api/members/{member}/", roles=["annotator"])
    watch.send("PUT api/members/{member}/practice/", passed=True)


def _labelling(watch: Stopwatch) -> None:
    watch.get("preferences/", "api/preferences/", "guideline/", "api/guideline/")
    watch.send("POST preferences/", accept=1)
    watch.send("PATCH api/preferences/", blur=False)
    watch.get("practice/", "label/")
    exercise = watch.send("POST api/practice/next/")["key"]
    watch.send("POST api/practice/answer/", key=exercise, outcome=FIRST)
    for step, answer in (("label", {"outcome": FIRST}), ("skip", {})):
        watch.known["assignment"] = watch.send("POST api/next/")["assignment"]
        watch.send(f"POST /api/v1/assignments/{{assignment}}/{step}/", **answer)
    watch.send("POST label/", assignment=watch.send("POST api/next/")["assignment"], outcome=FIRST)
    watch.get("label/?back=", "api/previous/", "/api/v1/assignments/{assignment}/")
    watch.get("progress/", "api/progress/")


def _workbooks(watch: Stopwatch) -> None:
    watch.command("workbook {slug} --for=lead --items=5 --output=book.xlsx", "workbook {slug}")
    watch.send("POST workbooks/", annotator=watch.known["member"], items=5, days=1)
    watch.known["book"] = watch.send("POST api/workbooks/", annotator="lead")["id"]
    watch.get("workbooks/", "api/workbooks/")
    watch.get("workbooks/{book}/", "api/workbooks/{book}/", budget=STATISTICS)
    book = {"file": ("book.xlsx", watch.session.get(watch.address("workbooks/{book}/")).content)}
    watch.send("POST workbooks/return/", book)
    watch.send("POST api/workbooks/return/", book)
    watch.send("DELETE api/workbooks/{book}/")
    watch.send("POST workbooks/{book}/release/")


def _adjudicating(watch: Stopwatch) -> None:
    watch.get("adjudicate/")
    case = watch.known["case"] = watch.send("POST api/cases/next/")["case"]
    watch.send("POST adjudicate/ (own view)", action="view", case=case, outcome=FIRST)
    watch.send("POST adjudicate/ (decision)", case=case, outcome=FIRST, rationale=RATIONALE)
    watch.known["case"] = watch.send("POST api/cases/next/")["case"]
    watch.send("POST api/cases/{case}/view/", outcome=FIRST)
    watch.send("POST api/cases/{case}/comment/", text=RATIONALE)
    watch.send("POST api/cases/{case}/decide/", outcome=FIRST, rationale=RATIONALE, pin=True)
    watch.known["case"] = watch.send("POST api/cases/next/")["case"]
    watch.send("POST api/cases/{case}/pass/")
    watch.get("adjudicate/?back=", "api/cases/previous/")
    watch.get("precedents/?query=safer", "api/precedents/?query=safer")


def _managing(watch: Stopwatch) -> None:
    watch.get(
        "", "api/", "api/status/", "stuck/", "api/starved/", "settings/", "log/", "api/audit/"
    )
    watch.send("POST stuck/", remedy="offer-again")
    watch.send("POST api/starved/", remedy="offer-again")
    watch.send("PATCH api/", lease_minutes=45)
    filters = ("", "group=cases", "text=nowhere", "metadata=language=xx")
    for query in (*filters, "annotator=rater-1&flag=contested", f"votes={FIRST}&votes={SECOND}"):
        watch.get(f"items/?{query}", f"api/items/?{query}")
    uid = watch.known["uid"] = watch.send("GET api/items/?group=gold")["results"][0]["uid"]
    watch.get("items/{uid}/", "api/items/{uid}/")
    watch.send("POST items/", action="withdraw", uid=uid)
    watch.send("POST api/items/", action="restore", uids=[uid])
    watch.command("status {slug}", "unstick {slug}", "items {slug} --text=nowhere", "audit {slug}")


def _statistics(watch: Stopwatch) -> None:
    verdicts = [{"uid": watch.known["uid"], "verdict": FIRST}]
    watch.send("POST api/judges/verdicts/", judge="posted", verdicts=verdicts)
    watch.send("PATCH api/judges/", judge="posted", values={"maybe": FIRST})
    watch.get("judges/", "api/judges/")
    pair, both = "field=model&first=model-0&second=model-1", "judge=judge&judge=keywords"
    shared = ["agreement/", "annotators/", "review/", "judges/errors/?judge=judge", "findings/"]
    shared += [f"judges/scorecard/?judge={judge}" for judge in ("judge", "keywords")]
    shared += ["findings/?by=category"]
    watch.get(
        *(prefix + path for path in shared for prefix in ("", "api/")),
        *("annotators/{member}/", "api/members/{member}/exclusion/"),
        *(f"judges/?compare=&{both}", f"api/judges/comparison/?{both}"),
        *(f"findings/?{pair}", f"api/findings/comparison/?{pair}"),
        *("api/findings/report/?format=html", "api/findings/report/?format=xlsx"),
        budget=STATISTICS,
    )
    watch.command("agreement {slug}", "annotators {slug}", "findings {slug}", "judges {slug}")
    watch.command("scorecard {slug} judge")


def _exporting(watch: Stopwatch) -> None:
    watch.command("export {slug} --format=jsonl --output=gold")
    watch.send("POST api/items/ (withdraw)", action="withdraw", uids=[watch.known["uid"]])
    watch.get("api/export/", budget=LONG)
    formats = ["csv", "hf", "inspect", "promptfoo", "deepeval", "label-studio"]
    for format in formats + ["xlsx"] * (watch.known["items"] <= BUDGETED_ITEMS):
        watch.get(f"api/export/?release=2&format={format}", budget=LONG)
    watch.get("api/export/?release=2&split=dev", "api/export/?labels=true", budget=LONG)
    watch.send("POST api/export/", budget=STATISTICS, uids=[watch.known["uid"]])
    watch.send("POST export/selection/", budget=STATISTICS, uid=watch.known["uid"], format="csv")
    watch.send("POST export/", format="jsonl", budget=watch.known["starting"])
    watch.work("  its job", watch.await_jobs)
    watch.known["download"] = re.findall(r"/export/(\d+)/", watch.send("GET export/").text)[0]
    watch.get("export/{download}/", budget=LONG)
    watch.get("export/", "releases/2/", "api/releases/", "api/releases/2/")
    watch.get("releases/2/?against=1", "api/releases/2/since/1/", budget=STATISTICS)
    watch.command("releases {slug} --compare 1 2")


def _accounts(watch: Stopwatch) -> None:
    known = watch.known
    watch.get("/", "/start/", "/new/", "/account/", "/accounts/", "/accounts/log/", "/jobs/")
    watch.get("/sign-in/", "/healthz", "/readyz", "/api/v1/docs/", "/api/v1/schema/")
    watch.get(*(f"/api/v1/{name}/" for name in ("me", "campaigns", "users", "audit", "jobs")))
    watch.send("POST /account/tokens/", name="page")
    watch.send("POST /api/v1/me/tokens/", name="api")
    known["token"], known["other"] = (each["id"] for each in watch.send("GET /api/v1/me/tokens/"))
    watch.send("POST /account/tokens/{token}/revoke/")
    watch.send("DELETE /api/v1/me/tokens/{other}/")
    known["user"] = next(u["id"] for u in watch.send("GET /api/v1/users/") if "rater" in str(u))
    watch.send("POST /accounts/{user}/", is_active=1)
    watch.send("PATCH /api/v1/users/{user}/", is_active=True)
    watch.send("DELETE /api/v1/users/{user}/tokens/")
    known["secret"] = watch.send("POST /api/v1/users/{user}/reset-link/")["link"].split("/")[-2]
    watch.get("/link/{secret}/")
    # Hashing a password is slow on purpose.
    watch.send("POST /api/v1/me/password/", budget=LONG, current=PASSWORD, new=PASSWORD)
    for _ in range(2):
        watch.send("POST /sign-out/")
        watch.send("POST /sign-in/", budget=LONG, username="lead", password=PASSWORD)
        watch.session.headers["X-CSRFToken"] = watch.session.cookies["csrftoken"]
    watch.command("--help", "campaign list", "reset rater-0")


def _ending(watch: Stopwatch) -> None:
    """Work on every item. The requests start it, and a job does it."""
    budget = watch.known["starting"]
    watch.send("PUT api/members/{member}/exclusion/", budget=budget, excluded=True)
    watch.work("  routing their items again", watch.await_jobs)
    watch.send("PATCH api/ (overlap)", budget=budget, overlap=3)
    watch.work("  routing every item again", watch.await_jobs)
    watch.get("?overlap=3", "stuck/?overlap=3")
    watch.send("POST /accounts/erase/", name="rater-0")
    watch.send("POST /api/v1/erase/", name="guest")
    watch.command("erase rater-1", "backup backup")
    restored = Installation(watch.site.home / "restored")
    watch.command("restore ../backup", site=restored)
    shutil.rmtree(restored.home)
    watch.send("POST api/delete/", budget=budget, name=watch.known["slug"])
    watch.work("  deleting it", watch.await_jobs)
    watch.send("POST /new/", name="Short", taxonomy="refusal", overlap=2)
    watch.known["slug"] = "short"
    watch.send("POST delete/", name="Short")


STAGES: tuple[Callable[[Stopwatch], None], ...] = (
    *(_importing, _people, _labelling, _workbooks, _adjudicating),
    *(_managing, _statistics, _exporting, _accounts, _ending),
)


def sweep(watch: Stopwatch, shape: Shape, items: int) -> dict[str, Timing]:
    write_rows(watch.site.home / "items.jsonl", rows(items, shape, labelled=LABELLED))
    judged = (row for row in rows(items, shape, labelled=LABELLED) if row["judge"])
    verdicts = ({name: row[name] for name in ("id", "model", "judge")} for row in judged)
    write_rows(watch.site.home / "verdicts.csv", verdicts)
    # In a small campaign, the request that would start a job does the work itself.
    starting = STATISTICS if items <= DONE_AT_ONCE else PAGE
    watch.known |= {"slug": f"sweep-{items}", "items": items, "starting": starting}
    for stage in STAGES:
        print(f"{items:,} items: {stage.__name__.strip('_')}", file=sys.stderr)
        stage(watch)
    return watch.timings


def _cell(timing: Timing | None, items: int) -> str:
    if timing is None:
        return ""
    return f"{timing.cost}" + " !" * (
        items <= BUDGETED_ITEMS and timing.cost.seconds > timing.budget
    )


def run_sweeps(site: Installation, shape: Shape, sizes: list[int]) -> None:
    """Prints a Markdown table. `!` marks a time that is over its budget."""
    lead = site.administrator()
    small = write_rows(site.home / "small.jsonl", rows(50, shape, labelled=1))
    for number in range(shape.neighbours):
        site.create(lead, slug := f"neighbour-{number}")
        labels = [{"column": each, "role": "label"} for each in "ab"]
        site.uploader(lead, slug, small, columns=labels)()
    columns = [sweep(Stopwatch(site, lead), shape, size) for size in sizes]
    print("| Work |", *(f"{size:,} items |" for size in sizes))
    print("|---" * (len(sizes) + 1) + "|")
    for name in columns[0]:
        cells = (
            _cell(timings.get(name), size) for timings, size in zip(columns, sizes, strict=True)
        )
        print("", name, *cells, "", sep=" | ")
