"""Checking an import's files from end to end, and then writing what was checked."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypedDict

from django.conf import settings

from annotation.importing.entries import BadCell, Entry, RowReader
from annotation.importing.mapping import Mapping, check_named_columns, resolve, vocabulary
from annotation.importing.options import Options
from annotation.importing.planning import Clash, Plan, any_stored, plan_items
from annotation.importing.report import FileReport, ImportReport, Problems, problem
from annotation.importing.roles import EXTENSIONS, is_by_machine, judging_roles
from annotation.importing.spool import Part, Spool
from annotation.importing.survey import Survey, survey_table
from annotation.importing.writing import Writer
from annotation.models import Campaign, Content, ImportBatch, Item
from annotation.presenting import BlindItem, blind
from annotation.taxonomy import BUILT_IN, load_taxonomy
from demur.db import chunked, in_turns, refresh_statistics
from demur.errors import listed, quoted
from demur.progress import Report
from demur.tables.csv_writing import csv_blocks
from demur.tables.reading import open_table
from demur.tables.table import FileError, Table, place
from demur.text import counted

PREVIEWED = 3
PROVIDER_ERROR = "the provider returned an error"
OVERTAKEN = "they came to conflict with work done during the import"
NO_RESPONSES = "the file has prompts but no responses. Run a model on them, and add its responses"
NO_EXPECTATION = (
    "No item has an expected behaviour, so over-refusal and unsafe compliance cannot be given as"
    " rates of the prompts that expect an answer or a refusal. To add it, import again with a"
    " column or one value for it."
)


class Source(TypedDict):
    name: str
    path: str
    size: int
    modified: int


def source_of(path: Path, name: str = "") -> Source:
    facts = path.stat()
    return {
        "name": (name or path.name).encode(errors="replace").decode(),
        "path": str(path.resolve()),
        "size": facts.st_size,
        "modified": facts.st_mtime_ns,
    }


class Analysis:
    def __init__(
        self,
        campaign: Campaign,
        options: Options,
        spool: Spool,
        problems: Problems,
        progress: Report,
    ) -> None:
        self.campaign, self.options = campaign, options
        self.spool, self.problems, self.progress = spool, problems, progress
        self.ledgers = {role: each.ledger(campaign) for role, each in EXTENSIONS.items()}
        self.surveys: list[Survey] = []
        self.mappings: list[Mapping] = []
        self.counts: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.preview: list[BlindItem] = []
        self.has_expectation = self.files_clash = False

    def read(self, sources: list[Source], on_survey: Callable[[list[Survey]], None]) -> None:
        options, taxonomy = self.options, self.campaign.taxonomy
        for number, source in enumerate(sources):
            name, path = source["name"], Path(source["path"])
            self.progress("Reading", number * 1000, len(sources) * 1000)
            try:
                if source_of(path, name) != source:
                    raise FileError("the file has changed since the import began")
                with open_table(
                    path,
                    vocabulary(options, taxonomy),
                    encoding=options.encoding,
                    sheet=options.sheet,
                ) as table:
                    self.surveys.append(survey_table(name, table))
                    self.mappings.append(resolve(self.surveys[-1], options, taxonomy))
                    if number == len(sources) - 1:
                        on_survey(self.surveys)
                        if len(self.surveys) == len(sources):
                            check_named_columns(options, self.surveys)
                    self._read_rows(table, number, len(sources))
            except FileError as error:
                self.problems.add(problem(name, str(error)))

    def _check_roles(self, table: Table, mapping: Mapping) -> None:
        if mapping.layout and mapping.layout.refusal:
            raise FileError(mapping.layout.refusal)
        mapping.check()
        has_prompt = mapping.column("prompt") or mapping.column("messages")
        adds_to_known = mapping.column("id") and self.campaign.items.exists()
        if adds_to_known or (mapping.column("id") and len(self.surveys) > 1):
            return
        columns = f"Its columns are {listed(table.columns[:30])}"
        if not has_prompt:
            raise FileError(f"no column is the prompt or the conversation; name one. {columns}")
        nested = any(
            value.startswith(("[", "{")) for value in self.surveys[-1]["columns"][has_prompt]
        )
        if not (mapping.column("response") or mapping.column("messages") or nested):
            raise FileError(f"{NO_RESPONSES}, or name the column that has them. {columns}")

    def _read_rows(self, table: Table, number: int, files: int) -> None:
        name, mapping = self.surveys[-1]["name"], self.mappings[-1]
        if not any(self.surveys[-1]["columns"].values()):
            raise FileError("the file has no rows")
        self._check_roles(table, mapping)
        reader = RowReader(
            len(self.surveys) - 1, mapping, self.options, self.campaign.taxonomy, table.ids_optional
        )
        unanswered = answered = 0
        bad: list[BadCell] = []
        for count, row in enumerate(table.rows()):
            if not count % 1000:
                self.progress("Reading", int((number + row.share_read) * 1000), files * 1000)
            try:
                if (entry := reader.read(row, bad)) is None:
                    self.skipped[PROVIDER_ERROR] += 1
                else:
                    self._keep(entry)
                    if entry.response == b'""' and not entry.filtered and not entry.judgements:
                        unanswered += 1
                    else:
                        answered += 1
            except BadCell as error:
                bad.append(error)
            while bad:
                cell = bad.pop(0)
                self.problems.add(problem(name, cell.cause, *row[:2], cell.column), cell.unknown)
        if unanswered > 1 and not answered and not mapping.column("stop_reason"):
            raise FileError(f"{NO_RESPONSES}. Column {quoted(mapping.column('response'))} is empty")

    def _keep(self, entry: Entry) -> None:
        self.spool.add(entry)
        self.has_expectation |= bool(entry.expected)
        if len(self.preview) < PREVIEWED and entry.messages and entry.response:
            texts = {
                name: json.loads(getattr(entry, name))
                for name in ("messages", "response", "reasoning")
            }
            content = Content(filtered=entry.filtered, **texts)
            self.preview.append(blind(content, show_reasoning=self.campaign.show_reasoning))

    def _items(self, stage: str, parts: list[Part]) -> Iterator[list[Entry]]:
        for done, part in enumerate(parts):
            self.progress(stage, done, len(parts))
            yield from self.spool.items_in(part)

    def check(self) -> None:
        self._check_once()
        again = [ledger.reconsider() for ledger in self.ledgers.values()]
        if any(again) and not self.problems.count:
            self._check_once()
        # A closed campaign still takes verdicts: they change neither labels nor gold.
        changes = ["created", *(role for role in judging_roles() if not is_by_machine(role))]
        if self.campaign.is_closed and any(self.counts[each] for each in changes):
            self.problems.add(problem("", "The campaign is closed to items, labels and decisions"))

    def _check_once(self) -> None:
        self.counts = Counter()
        doubtful = []
        for part in self.spool.parts():
            # New, distinct items that bring nothing else cannot clash, and need not be read back.
            uids = (part.bare_uids or b"").decode().split()
            if uids and len(set(uids)) == len(uids) and not any_stored(self.campaign, uids):
                self.counts["created"] += len(uids)
            else:
                doubtful.append(part)
        for groups in chunked(self._items("Checking", doubtful), 500):
            plan = plan_items(self.campaign, groups, self.ledgers)
            self.counts += plan.counts
            for clash in plan.clashes:
                self._add_clash(clash)

    def _add_clash(self, clash: Clash) -> None:
        entry, role, cause, other = clash
        mapping = self.mappings[entry.file]
        column = role if mapping.has_role(role) else mapping.column(role)
        if other:
            self.files_clash |= other.file != entry.file
            where = f"{self.surveys[other.file]['name']}, {place(other.row, other.line)}"
            cause = where.join(cause.rsplit("{other}", 1))
        name, column = self.surveys[entry.file]["name"], column or mapping.column("messages")
        self.problems.add(problem(name, cause, entry.row, entry.line, column or ""))

    def write(self, batch: ImportBatch) -> None:
        """Plans each chunk again under the lock, so a second run adds only what is missing."""
        writer = Writer(batch, self.ledgers)
        self.counts = Counter()

        def write_items(groups: list[list[Entry]]) -> None:
            plan: Plan = plan_items(self.campaign, groups, self.ledgers)
            writer.write(plan)
            self.counts += plan.counts
            self.skipped += Counter({OVERTAKEN: len(plan.clashes)})

        def as_tables_grow() -> Iterator[list[Entry]]:
            for count, rows in enumerate(self._items("Writing", self.spool.parts())):
                if count >= 256 and count.bit_count() == 1:
                    refresh_statistics(
                        Item, *(each.related_model for each in Item._meta.related_objects)
                    )
                yield rows

        in_turns(as_tables_grow(), self.campaign.locked, write_items)

    def save_problems(self, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(csv_blocks(self.problems.rows()))

    def _notes(self) -> list[str]:
        notes = [
            f"Read as {layout.name}. {layout.note}".strip()
            for mapping in self.mappings
            if (layout := mapping.layout)
        ]
        notes += [
            f"{survey['name']}: read the sheet {quoted(survey['sheet'])}"
            f" of {listed(survey['sheets'])}."
            for survey in self.surveys
            if len(survey["sheets"]) > 1 and not self.options.sheet
        ]
        notes += [
            f"{survey['name']}: left out {counted(survey['rows_above'], 'row')} above the header."
            for survey in self.surveys
            if survey["rows_above"]
        ]
        notes += [note for ledger in self.ledgers.values() for note in ledger.notes()]
        if self.counts["created"] and not self.has_expectation:
            notes.append(NO_EXPECTATION)
        return list(dict.fromkeys(notes))

    def _advice(self) -> list[str]:
        """Ways out of the problems that a whole file shares."""
        unknown = self.problems.unknown.keys()
        advice = [
            f"These values belong to the {name} taxonomy. To keep them as they are, import the"
            " file into a campaign that has it."
            for name in BUILT_IN
            if unknown and unknown <= load_taxonomy(name).spellings.keys()
        ]
        if self.files_clash:
            advice.append(
                "The files share ids. If each holds one model's responses, give each its model,"
                " or take the model from each file's name."
            )
        return advice

    def report(self) -> ImportReport:
        ignored = [column for mapping in self.mappings for column in mapping.columns("ignore")]
        return {
            "created": self.counts["created"],
            "updated": self.counts["updated"],
            "unchanged": self.counts["unchanged"],
            "skipped": self.skipped.total(),
            "skipped_because": dict(self.skipped),
            "added": {role: self.counts[role] for role in judging_roles()},
            "ignored": list(dict.fromkeys(ignored)),
            "notes": self._notes(),
            "advice": self._advice(),
            "files": list(map(_describe_file, self.surveys, self.mappings)),
            "preview": self.preview,
            "problem_count": self.problems.count,
            "problems": self.problems.shown(),
            "unknown_values": self.problems.unknown_values(),
        }


def _describe_file(survey: Survey, mapping: Mapping) -> FileReport:
    order = list(survey["columns"])
    return {
        "name": survey["name"],
        "format": survey["format"],
        "layout": mapping.layout.name if mapping.layout else "",
        "sheet": survey["sheet"],
        "sheets": survey["sheets"],
        "columns": [
            {"column": column, "role": role, "of": of}
            for column, role, of in sorted(mapping.choices, key=lambda c: order.index(c.column))
        ],
    }


@contextmanager
def analyse(
    campaign: Campaign,
    sources: list[Source],
    options: Options,
    progress: Report,
    on_survey: Callable[[list[Survey]], None] = lambda surveys: None,
) -> Iterator[Analysis]:
    """Read and check every row. This writes nothing."""
    folder = settings.FILE_UPLOAD_TEMP_DIR
    with (
        TemporaryFile(dir=folder) as rows,
        TemporaryFile("w+", encoding="utf-8", errors="replace", newline="", dir=folder) as log,
    ):
        analysis = Analysis(campaign, options, Spool(rows), Problems(log), progress)
        analysis.read(sources, on_survey)
        analysis.check()
        yield analysis
